"""The organizers' side. Each sees and changes their own campaigns only."""
