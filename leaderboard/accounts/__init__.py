"""Signing in, API tokens, rate limits and mail."""
