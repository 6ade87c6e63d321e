"""What the metrics of label sets and of word tags share: scores from tallies of each class."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from scoring.arrays import Array
from scoring.metrics.classification import ConfusionMetric, Counts
from scoring.metrics.contract import Aggregator
from scoring.metrics.tallies import Outcome, Tally, item_counts


class TalliedMetric(ConfusionMetric):
    """A metric of each class's tallies, where an item has several labels.

    Rows: an item's right, missed and added labels, as `tallies` keeps them.
    """

    @abstractmethod
    def negatives(self, totals: Array, known: int) -> Array:
        """For each class, how many items or words do not have it in the gold.

        `totals` is weightings × outcomes × classes, of which the first `known` are the task's.
        """

    def _from_tally(self, tally: Tally, sums: Array) -> Array:
        totals = sums.reshape(len(sums), len(Outcome), tally.classes)
        right = totals[:, Outcome.RIGHT]
        gold, claimed = right + totals[:, Outcome.MISSED], right + totals[:, Outcome.ADDED]
        negatives = self.negatives(totals, tally.known)
        scores = self.from_counts(Counts(right, gold, claimed, negatives))
        return np.where(sums.any(axis=1), scores, np.nan)

    def aggregator(self, statistics: Array) -> Aggregator:
        tally = Tally(statistics, self.fewest_classes())

        def aggregate(weights: Array) -> Array:
            return self._from_tally(tally, weights @ tally.matrix)

        return lambda weights: tally.in_batches(aggregate, weights)

    def swapper(self, ours: Array, theirs: Array, units: Array) -> Callable[[Array], Array]:
        """A function from trials × units, 1 where two systems swap a unit, to their differences."""
        from scipy.sparse import csr_array

        size = len(units)
        tally = Tally(np.concatenate([ours, theirs]), self.fewest_classes())
        first, second = tally.matrix[:size], tally.matrix[size:]
        gains = csr_array((np.ones(size), (units, np.arange(size)))) @ (second - first)
        # Single precision is quicker, and exact for whole numbers of this size.
        gains = gains.astype(np.float32 if abs(gains).sum(axis=0).max() < 2**24 else float)
        our_sums, their_sums = first.sum(axis=0), second.sum(axis=0)

        def differences(swaps: Array) -> Array:
            gained = swaps @ gains
            our_scores = self._from_tally(tally, our_sums + gained)
            return np.asarray(our_scores - self._from_tally(tally, their_sums - gained))

        return lambda swaps: tally.in_batches(differences, swaps)

    def mistakes(self, statistics: Array) -> Array:
        counts = item_counts(statistics)
        return np.asarray(counts[Outcome.MISSED] + counts[Outcome.ADDED])
