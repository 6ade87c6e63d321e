"""Test sets, their versions, and what participants download."""
