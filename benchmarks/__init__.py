"""Timings and simulations. Run one with `python -m benchmarks.NAME`."""
