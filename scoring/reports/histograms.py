"""Counts of figures in equal bins."""

import numpy as np

from scoring.arrays import Array

# Bins narrower than this share of their place could not be told apart, or drawn.
_NARROWEST = 1e-9


def histogram(values: Array, bins: int) -> tuple[list[int], list[float]]:
    """The counts and the edges, for figures of any size. Undefined ones are left out."""
    values = values[np.isfinite(values)].round(9)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    if high - low <= (least := _NARROWEST * max(abs(low), abs(high))):
        low, high = low - max(0.5, least), high + max(0.5, least)
    counts, edges = np.histogram(values, bins, (low, high))
    return counts.tolist(), edges.tolist()
