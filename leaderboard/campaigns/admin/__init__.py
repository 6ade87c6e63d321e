"""Campaigns, teams and the audit log in the admin."""
