"""The metric contract, the registry, and one file for each family of metrics."""
