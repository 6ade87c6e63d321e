"""Resampling, paired tests, corrections and ranks."""
