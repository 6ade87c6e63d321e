"""The pages of boards, pairs and the overall ranking."""
