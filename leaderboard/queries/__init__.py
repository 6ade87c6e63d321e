"""Reads. What they return is already redacted for the viewer."""
