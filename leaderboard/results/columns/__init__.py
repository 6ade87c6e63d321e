"""A board's columns. Computed, imported and human ones all answer the same questions."""
