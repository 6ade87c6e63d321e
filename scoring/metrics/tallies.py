"""Statistics for items that have several labels each.

A column for every class would not fit in memory, so an item's row lists only what it holds. The
statistics are an array of `bytes`, each a run of entries: a class, an outcome and how often.
"""

from collections.abc import Callable
from enum import IntEnum
from itertools import pairwise
from typing import Any

import numpy as np

from scoring.arrays import Array

_ENTRY = np.dtype([("key", "<i8"), ("count", "<i4")])
# Totals are made this many at a time, which bounds memory where there are very many classes.
_CELLS_AT_ONCE = 2**20


class Outcome(IntEnum):
    RIGHT = 0
    MISSED = 1
    ADDED = 2
    # Once in each row of a label set, with the task's last class: so rows tell how many there are.
    ITEM = 3


def tally_rows(size: int, by_outcome: dict[Outcome, tuple[Array, Array]]) -> Array:
    """A row for each of `size` items, from the items and the classes of each outcome."""
    items = np.concatenate([at for at, _ in by_outcome.values()])
    keys = np.concatenate(
        [len(Outcome) * classes + how for how, (_, classes) in by_outcome.items()]
    )
    distinct, numbers = np.unique(keys, return_inverse=True)
    cells, counts = np.unique(items * len(distinct) + numbers, return_counts=True)
    entries = np.empty(len(cells), _ENTRY)
    entries["key"], entries["count"] = distinct[cells % len(distinct)], counts
    offsets = np.searchsorted(cells, np.arange(size + 1) * len(distinct))
    return cut_rows(entries.tobytes(), offsets * _ENTRY.itemsize)


def cut_rows(data: bytes, offsets: Array) -> Array:
    """The bytes between each two offsets. Equal rows share their memory."""
    kept: dict[bytes, bytes] = {}
    rows = (data[start:stop] for start, stop in pairwise(offsets.tolist()))
    return np.fromiter((kept.setdefault(row, row) for row in rows), object, len(offsets) - 1)


def _entries(rows: Array) -> tuple[Array, Array]:
    """All entries, and the row of each."""
    listed = rows.tolist()
    lengths = np.fromiter(map(len, listed), np.int64, len(listed)) // _ENTRY.itemsize
    return np.frombuffer(b"".join(listed), _ENTRY), np.repeat(np.arange(len(listed)), lengths)


def item_counts(rows: Array) -> Array:
    """How often each outcome occurs in each item, whatever the class: outcomes × items."""
    entries, items = _entries(rows)
    cells = entries["key"] % len(Outcome) * len(rows) + items
    return np.bincount(cells, entries["count"], len(Outcome) * len(rows)).reshape(len(Outcome), -1)


class Tally:
    """Rows as a sparse matrix of items × (outcome, class). Unknown classes follow the task's."""

    def __init__(self, rows: Array, fewest_classes: int) -> None:
        from scipy.sparse import csr_array

        entries, items = _entries(rows)
        classes, outcomes = np.divmod(entries["key"], len(Outcome))
        known = max(classes.max(initial=0) + 1, fewest_classes)
        unknown = classes < 0
        classes[unknown] = known + np.unique(classes[unknown], return_inverse=True)[1]
        self.known, self.classes = known, max(known, classes.max(initial=0) + 1)
        self.matrix: Any = csr_array(
            (entries["count"].astype(float), (items, outcomes * self.classes + classes)),
            shape=(len(rows), len(Outcome) * self.classes),
        )

    def in_batches(self, score: Callable[[Array], Array], weights: Array) -> Array:
        """Apply `score` to a few weightings at a time, which bounds memory."""
        step = max(1, _CELLS_AT_ONCE // self.matrix.shape[1])
        return np.concatenate(
            [score(weights[at : at + step]) for at in range(0, len(weights), step)]
        )
