"""The front page, and a campaign's and a team's own pages."""
