"""Corrections for testing many pairs at once."""

import numpy as np

from scoring.arrays import Array


def adjust(p: Array, correction: str) -> Array:
    """Adjusted p-values. A NaN is no test, and stays as it is."""
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(p[tested])]
    ascending = p[order]
    count = len(order)
    if correction == "bonferroni":
        ascending = ascending * count
    elif correction == "holm":
        ascending = np.maximum.accumulate(ascending * np.arange(count, 0, -1))
    elif correction == "bh":
        ascending = np.minimum.accumulate((ascending * count / np.arange(1, count + 1))[::-1])[::-1]
    adjusted = p.copy()
    adjusted[order] = np.minimum(ascending, 1)
    return adjusted
