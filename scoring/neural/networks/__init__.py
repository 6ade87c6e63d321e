"""The networks, on torch and transformers. Import these files only when a model is to run."""
