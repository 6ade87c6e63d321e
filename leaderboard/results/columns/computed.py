"""A column of one of the task's own metrics."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from leaderboard.errors import ConflictError
from leaderboard.models import Result, SegmentStatistics
from leaderboard.models.packing import unpack_floats
from leaderboard.policy.precision import shown_precision
from leaderboard.results import pairing
from leaderboard.results.cells import Cell, read_cells
from leaderboard.results.columns.base import Column, Rows, Spans, Testing, untested_pairs
from leaderboard.results.pair_tables import PairTable
from leaderboard.results.testers import BoardKey
from leaderboard.tasks.facts import descriptions, has_current_tests
from leaderboard.tasks.subsets import scored_part
from scoring.arrays import Array
from scoring.metrics.description import Description
from scoring.metrics.registry import look_up
from scoring.neural.verdicts import ErrorSpan
from scoring.significance.classical import ON_UNIT_SCORES
from scoring.significance.design import block_count
from scoring.significance.ranking import Basis, Ranking, rank
from scoring.significance.units import Units

# A board of more rows has megabytes of pairs, so that a process remembers only a few such.
_LARGE_BOARD = 200
_NOT_RANKED_BY = Basis("another column's tests", is_tested=False)
# Some pairs were never tested, and the test set that they need is unsettled.
TESTS_LACKING = Basis(
    "the tests need a new version of the task, from its organizers", is_tested=False
)


@dataclass
class _Memory:
    """What this process last worked out for a board. A new row then costs its own pairs alone."""

    table: PairTable | None = None
    # A ranking, after all that it was made from.
    ranked: tuple[Hashable, Ranking] | None = None


@lru_cache(maxsize=256)
def _memory_of_small(board: Hashable) -> _Memory:
    return _Memory()


@lru_cache(maxsize=12)
def _memory_of_large(board: Hashable) -> _Memory:
    return _Memory()


@dataclass
class _CellMemory:
    """A board's cells, after the outputs that they are of and their task's revision then."""

    read: tuple[Hashable, dict[tuple[int, str], Cell]] | None = None


@lru_cache(maxsize=256)
def _memory_of_cells(board: Hashable) -> _CellMemory:
    return _CellMemory()


def _cells_of(rows: Rows) -> dict[tuple[int, str], Cell]:
    """The rows' cells. Every new result replaces the task's revision, so they are kept under it."""
    memory = _memory_of_cells((rows.version.key, rows.subset.key, rows.choice))
    outputs = frozenset(entry.output_id for entry in rows.entries)
    state, read = (rows.access.task.revision, outputs), memory.read
    if read is None or read[0] != state:
        designs = dict.fromkeys(outputs, rows.subset.design)
        read = memory.read = state, read_cells(designs, rows.subset.reference)
    return read[1]


def forget_boards() -> None:
    """Empty this process's memory of boards."""
    for cached in (_memory_of_small, _memory_of_large, _memory_of_cells):
        cached.cache_clear()


class ComputedColumn(Column):
    def __init__(self, rows: Rows, spec: str) -> None:
        self.rows = rows
        self.spec = spec
        self.board_key = BoardKey(rows.version, rows.subset.key, spec)
        self._part = scored_part(rows.version, rows.subset, spec)

    @cached_property
    def cells(self) -> list[Cell]:
        cells = _cells_of(self.rows)
        return [cells[entry.output_id, self.spec] for entry in self.rows.entries]

    @property
    def scores(self) -> list[int]:
        """The id of each row's score, or 0."""
        return [cell.score for cell in self.cells]

    @cached_property
    def _as_in_the_version(self) -> Description:
        return descriptions(self.rows.version, self.rows.subset)[self.spec]

    @cached_property
    def description(self) -> Description:
        """It has the signature of most rows, and then each other one with its rows' names."""
        names = defaultdict(list)
        for entry, cell in zip(self.rows.entries, self.cells, strict=True):
            if cell.signature:
                names[cell.signature].append(entry.name)
        if not names:
            return self._as_in_the_version
        commonest, *others = sorted(names, key=lambda signature: -len(names[signature]))
        exceptions = [f"for {', '.join(names[each])}: {each}" for each in others]
        return replace(self._as_in_the_version, signature="; ".join([commonest, *exceptions]))

    @property
    def segments(self) -> int:
        return self._part.segments

    @property
    def signatures(self) -> list[str]:
        return [cell.signature or self._as_in_the_version.signature for cell in self.cells]

    @property
    def unfinished(self) -> dict[int, Cell]:
        cells = enumerate(self.cells)
        return {row: cell for row, cell in cells if cell.status != Result.Status.DONE}

    @cached_property
    def testing(self) -> Testing:
        rows = self.rows
        is_pooled = (
            rows.procedure.test in ON_UNIT_SCORES
            and look_up(self.spec, rows.version.spec["kind"])[0].pooled
        )
        units = Units(**self._part.units) if self._part.units else rows.units
        return Testing(
            procedure=rows.procedure,
            units=units,
            blocks=block_count(units.count, self.segments) if is_pooled else 0,
            is_outdated=units.are_few_documents and not has_current_tests(rows.version),
            precision=shown_precision(rows.access),
        )

    @cached_property
    def _exact_figures(self) -> Array:
        figures = [(cell.value, cell.low, cell.high) for cell in self.cells]
        return np.array(figures, float).reshape(-1, 3)

    def figures(self) -> Array:
        figures = self.testing.without_outdated(self._exact_figures)
        return self.testing.precision.scores(figures, self.description)

    def listing(self) -> Ranking:
        return self._without_tests(_NOT_RANKED_BY)

    def _without_tests(self, why: Basis) -> Ranking:
        figures = self.figures()
        pairs = untested_pairs(len(figures))
        procedure = self.rows.procedure
        return rank(self.description, figures[:, 0], figures[:, 1:], pairs, procedure, why)

    @cached_property
    def ranking(self) -> Ranking:
        rows = self.rows
        memory_of = _memory_of_large if len(rows.entries) > _LARGE_BOARD else _memory_of_small
        memory = memory_of((rows.version.key, rows.subset.key, self.spec, rows.choice))
        inputs = (tuple(self.scores), self.description, self.testing)
        ranked = memory.ranked
        if ranked is None or ranked[0] != inputs:
            try:
                pairs = self._pairs(memory)
            except ConflictError:
                return self._without_tests(TESTS_LACKING)
            ranked = inputs, self.testing.rank(self.description, self._exact_figures, pairs)
            memory.ranked = ranked
        return ranked[1]

    def _pairs(self, memory: _Memory) -> Array:
        if self.testing.is_outdated or not self.segments:
            return untested_pairs(len(self.cells))
        table = PairTable(np.array(self.scores, np.int64))
        if earlier := memory.table:
            table.add_table(earlier)
        pairing.complete(table, self.board_key, self.rows.access.in_campaign.viewer)
        memory.table = table
        return table.matrix()

    def has_segments(self, row: int) -> bool:
        return self.segments > 0 and self.cells[row].status == Result.Status.DONE

    def segment_scores(self, row: int) -> Array:
        stored = SegmentStatistics.objects.filter(
            measurement__scores=self.cells[row].score, reference=self.rows.subset.reference
        )
        return unpack_floats(stored.values_list("segments", flat=True).get())

    def error_spans(self, rows: list[int]) -> list[Spans] | None:
        if not look_up(self.spec)[0].marks_errors:
            return None
        scores = [self.cells[row].score for row in rows]
        statistics = SegmentStatistics.objects.filter(
            measurement__scores__in=scores, reference=self.rows.subset.reference
        )
        stored: dict[int, Any] = dict(statistics.values_list("measurement__scores", "spans"))
        if not all(map(stored.get, scores)):
            return None
        return [[[ErrorSpan(*span) for span in own] for own in stored[each]] for each in scores]
