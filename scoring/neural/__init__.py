"""The models behind the neural metrics. Only `networks` imports torch."""
