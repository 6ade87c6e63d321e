"""The independent units of a test set, and the random weights drawn over them.

Draws use PCG64's raw stream, which NumPy promises never to change: resamples stored today must pair
with those of a system scored after an upgrade.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.significance.procedure import Procedure
from scoring.significance.units import ENOUGH_UNITS, Units

# Weights are made this many at a time, which bounds memory and keeps them in the processor's cache.
CELLS_AT_ONCE = 2**19
CELLS_KEPT = 2**24


def choose_unit(unit: str, documents: Sequence[str] | None) -> str:
    if unit == "auto":
        return "document" if len(set(documents or ())) >= ENOUGH_UNITS else "segment"
    if unit == "document" and not documents:
        raise InputError("The unit cannot be the document: the test set names no documents.")
    return unit


def block_count(units: int, segments: int) -> int:
    return min(units, max(10, min(100, segments // 50)))


class Design:
    """A test set, or the subset of it that `rows` selects, under one procedure.

    With the mask `covered`, it is as if the test set had no other segments, and so may be empty.
    """

    def __init__(
        self,
        procedure: Procedure,
        segments: int,
        documents: Sequence[str] | None = None,
        rows: Array | None = None,
        covered: Array | None = None,
    ) -> None:
        if documents is not None and len(documents) != segments:
            raise InputError(f"There are {len(documents)} document ids for {segments} segments.")
        self.procedure = procedure
        in_use = documents
        if covered is not None:
            rows = np.flatnonzero(covered) if rows is None else rows[covered[rows]]
            in_use = documents and list(compress(documents, covered))
        self.unit = choose_unit(procedure.unit, in_use)
        self.rows = slice(None) if rows is None else rows
        self.segments = segments if rows is None else len(rows)
        if self.unit == "document":
            ids = np.array(documents, object)[self.rows].tolist()
            numbers = {document: number for number, document in enumerate(dict.fromkeys(ids))}
            self.units = np.array([numbers[document] for document in ids], int)
        else:
            self.units = np.arange(self.segments)
        self.count = int(self.units.max(initial=-1)) + 1

    @cached_property
    def summary(self) -> Units:
        worth = self.segments**2 / max(1, int((np.bincount(self.units) ** 2).sum()))
        return Units(self.unit, self.count, worth)

    @property
    def replicates(self) -> int:
        """How many times the jackknife leaves a unit out; 0 where it is not used."""
        return self.count if self.summary.are_few_documents and self.summary.are_testable else 0

    def spread_over_segments(self, weights: Array) -> Array:
        return weights.take(self.units, axis=1) if self.count < self.segments else weights

    def draws(self) -> Iterator[Array]:
        """Batches of bootstrap resamples: how many times each unit was drawn."""
        stream = np.random.PCG64([self.procedure.seed, 0])
        for batch in self._batches(self.procedure.resamples):
            drawn = stream.random_raw((batch, self.count))
            drawn >>= np.uint64(32)
            drawn *= np.uint64(self.count)
            drawn >>= np.uint64(32)
            cells = drawn.view(np.int64)
            cells += np.arange(batch)[:, None] * self.count
            counts = np.bincount(cells.ravel(), minlength=cells.size)
            yield counts.reshape(cells.shape).astype(float)

    def omissions(self) -> Iterator[Array]:
        """Batches of the jackknife's replicates: 0 for the unit left out, and 1 for the others."""
        done = 0
        for batch in self._batches(self.replicates):
            yield 1 - np.eye(batch, self.count, done)
            done += batch

    def swaps(self) -> Iterable[Array]:
        """Batches of randomization trials: 1 where the two systems exchange a unit."""
        small = self.procedure.trials * self.count <= CELLS_KEPT
        return self._kept_swaps if small else self._draw_swaps()

    @cached_property
    def _kept_swaps(self) -> list[Array]:
        return list(self._draw_swaps())

    def _draw_swaps(self) -> Iterator[Array]:
        stream = np.random.PCG64([self.procedure.seed, 1])
        for batch in self._batches(self.procedure.trials):
            words = np.asarray(stream.random_raw((batch, -(-self.count // 64))), "<u8")
            yield np.unpackbits(words.view(np.uint8), axis=1, count=self.count)

    def _batches(self, total: int) -> Iterator[int]:
        step = max(1, CELLS_AT_ONCE // self.segments)
        return (min(step, total - done) for done in range(0, total, step))

    @cached_property
    def blocks(self) -> Array:
        """Whole units dealt at random into 10 to 100 blocks of about 50 items or more.

        They stand in for units where a metric such as AUC has no value on one item.
        """
        count = block_count(self.count, self.segments)
        noise = np.random.PCG64([self.procedure.seed, 2]).random_raw(self.count)
        return np.asarray((np.argsort(noise, kind="stable") % count)[self.units])
