"""Scoring outputs, and the boards, pairs, tables and charts that are made of the results."""
