"""Imported judgments and scores, the human ranking, and correlations."""
