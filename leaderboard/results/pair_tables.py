"""The tests among some scores, as far as they are known."""

import numpy as np

from scoring.arrays import Array
from scoring.significance.pairs import PAIR, UNTESTED_PAIR, pair_matrix


class PairTable:
    """A triangle of pairs: each score against those with a lower id.

    Two rows of a board have the same score if their lines are the same. That score is then paired
    with itself too.
    """

    def __init__(self, scores: Array) -> None:
        """`scores` has the id of each row's score, or 0 where it has none."""
        self.scores = scores
        self.ids, counts = np.unique(scores[scores > 0], return_counts=True)
        size = len(self.ids)
        self.pairs = np.zeros((size, size), PAIR)
        self.missing = np.tri(size, k=-1, dtype=bool)
        np.fill_diagonal(self.missing, counts > 1)

    @property
    def count_missing(self) -> int:
        return int(np.count_nonzero(self.missing))

    def add(self, score: int, rivals: Array, pairs: Array) -> None:
        """Take one score's pairs with those of the rivals that are in the table."""
        row = np.searchsorted(self.ids, score)
        columns = np.searchsorted(self.ids, rivals).clip(max=len(self.ids) - 1)
        is_here = self.ids[columns] == rivals
        self.pairs[row, columns[is_here]] = pairs[is_here]
        self.missing[row, columns[is_here]] = False

    def add_table(self, other: PairTable) -> None:
        """Take the pairs of the scores that a complete table shares with this one."""
        shared, here, there = np.intersect1d(self.ids, other.ids, return_indices=True)
        for count, score in enumerate(shared.tolist()):
            self.pairs[here[count], here[:count]] = other.pairs[there[count], there[:count]]
            self.missing[here[count], here[:count]] = False
            if other.is_shared(score):
                self.add(score, shared[[count]], other.pairs[there[count], there[[count]]])

    def is_shared(self, score: int) -> bool:
        return bool(np.count_nonzero(self.scores == score) > 1)

    def matrix(self) -> Array:
        """All pairs both ways round, in the order of the board's rows."""
        size = len(self.scores)
        if not len(self.ids):
            return np.full((size, size), UNTESTED_PAIR)
        by_id = pair_matrix([self.pairs[row, :row] for row in range(len(self.ids))])
        np.fill_diagonal(by_id, self.pairs.diagonal())
        places = np.searchsorted(self.ids, self.scores)
        matrix = by_id.take(places, axis=0).take(places, axis=1)
        has_none = self.scores == 0
        matrix[has_none] = matrix[:, has_none] = UNTESTED_PAIR
        np.fill_diagonal(matrix, UNTESTED_PAIR)
        return matrix
