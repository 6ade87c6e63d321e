"""Which subsets would give away the score of a few segments, alone or by subtraction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from leaderboard.policy.task_access import SMALLEST_PUBLIC_SUBSET
from leaderboard.tasks.subsets import Subset
from scoring.arrays import Array

_ROUNDING = 1e-9


def revealing_subsets(
    subsets: Sequence[Subset], size: int, covered: Array | None = None
) -> set[str]:
    """The keys of the subsets to hide while the references are. The largest subsets are kept.

    If only the segments in the mask `covered` have references, a large subset may hold few of them.
    """
    hidden = _revealing(subsets, size)
    if covered is not None:
        # So that no subset is hidden for its difference from one that is hidden already.
        shown = [subset for subset in subsets if subset.key not in hidden]
        hidden |= _revealing(list(_cut_down(shown, covered)), int(covered.sum()))
    return hidden


def _cut_down(subsets: Sequence[Subset], covered: Array) -> Iterator[Subset]:
    """The subsets of a test set that has the covered segments alone."""
    places = covered.cumsum() - 1
    for subset in subsets:
        if subset.rows is None:
            yield subset
        elif len(rows := subset.rows[covered[subset.rows]]):
            yield replace(subset, rows=places[rows])


def _revealing(subsets: Sequence[Subset], size: int) -> set[str]:
    def rows(subset: Subset) -> Array:
        return np.arange(size) if subset.rows is None else subset.rows

    known = _KnownTotals(size)
    for subset in subsets:
        if not subset.group:
            known.add(rows(subset))
    parts = [subset for subset in subsets if subset.group and not subset.reference]
    hidden = set()
    for subset in sorted(parts, key=lambda subset: -len(rows(subset))):
        if known.would_reveal(rows(subset)):
            hidden.add(subset.key)
        else:
            known.add(rows(subset))
    # The score on all references, less that on the others, would tell of a very short one.
    singles = [subset for subset in subsets if subset.reference]
    if any(len(rows(subset)) < min(size, SMALLEST_PUBLIC_SUBSET) for subset in singles):
        hidden.update(subset.key for subset in singles)
    return hidden


class _KnownTotals:
    """Sets of segments whose totals are shown, and so all their sums and differences too.

    A segment's leverage, as in regression, is the share of its score that those totals determine.
    The total of some segments follows from them only if their leverages add up to 1 or more.
    """

    def __init__(self, size: int) -> None:
        self.leverages = np.zeros(size)
        self.sets: list[Array] = []
        # How many segments each two of the sets share.
        self.overlaps = np.zeros((0, 0))

    def would_reveal(self, rows: Array) -> bool:
        leverages = self.leverages + self._gain(rows)[0]
        few = min(SMALLEST_PUBLIC_SUBSET - 1, len(leverages))
        return bool(np.partition(leverages, -few)[-few:].sum() > 1 - _ROUNDING)

    def add(self, rows: Array) -> None:
        gain, shared = self._gain(rows)
        if gain.any():
            self.leverages += gain
            self.sets.append(rows)
            self.overlaps = np.block([[self.overlaps, shared[:, None]], [shared, len(rows)]])

    def _gain(self, rows: Array) -> tuple[Array, Array]:
        """What one more set adds to each leverage, and its overlap with each known set."""
        residual = np.zeros(len(self.leverages))
        residual[rows] = 1
        shared = np.array([residual[known].sum() for known in self.sets])
        for known, weight in zip(self.sets, np.linalg.solve(self.overlaps, shared), strict=True):
            residual[known] -= weight
        length = residual @ residual
        return (residual**2 / length if length > _ROUNDING else np.zeros_like(residual)), shared
