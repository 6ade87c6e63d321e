"""Judgments to system scores, and how well metrics agree with them."""
