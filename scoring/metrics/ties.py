"""Values sorted once, for metrics in which tied values move together."""

import numpy as np

from scoring.arrays import Array


class Ties:
    """Groups of equal values, in ascending order."""

    def __init__(self, values: Array) -> None:
        self.order = np.argsort(values)
        ordered = values[self.order]
        is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        self.starts = np.flatnonzero(is_first)
        self.group = np.empty(len(values), np.int64)
        self.group[self.order] = is_first.cumsum() - 1

    def totals(self, weights: Array) -> Array:
        """The weight of each group: weightings × groups."""
        ordered = weights.take(self.order, axis=1)
        if len(self.starts) == len(self.order):
            return ordered
        return np.asarray(np.add.reduceat(ordered, self.starts, axis=1))

    def below(self, weights: Array) -> Array:
        """For each item, the weight of the smaller values and half that of the equal ones."""
        totals = self.totals(weights)
        return np.asarray((totals.cumsum(axis=1) - totals / 2).take(self.group, axis=1))
