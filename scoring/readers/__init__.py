"""Bytes to a test set or an output. Every interface reads files through these."""
