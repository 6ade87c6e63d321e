"""Checking and accepting uploads, and which of them is the entry that stands."""
