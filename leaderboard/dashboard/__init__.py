"""The organizer's overview, the review of a version, and a campaign's last steps."""
