"""Read stored scores as a test takes them, and test one against others."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from leaderboard.models import SubsetScore, TaskVersion
from leaderboard.models.packing import unpack_counts, unpack_floats
from leaderboard.tasks.loading import procedure_of
from leaderboard.tasks.subsets import SubsetFacts, scored_part, subset_facts
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.metrics.contract import Metric
from scoring.significance.design import Design
from scoring.significance.pairs import against, bootstrap_against
from scoring.significance.samples import Resampled, Sample
from scoring.significance.units import Units


class BoardKey(NamedTuple):
    """One metric on one subset of a version."""

    version: TaskVersion
    subset: str
    metric: str

    @property
    def test(self) -> str:
        """All that its pairs depend on, beside the two scores."""
        procedure = procedure_of(self.version.spec)
        is_counted = procedure.test == "randomization"
        return f"{procedure.test} {procedure.trials}" if is_counted else procedure.test


class Tester[Score](Protocol):
    """Runs a board's test."""

    def read(self, scores: list[int]) -> dict[int, Score]:
        """The scores with these ids, in the form that `test` takes."""

    def test(self, ours: Score, others: Sequence[Score]) -> Array:
        """A `PAIR` for each of the others."""


def needs_test_set(version: TaskVersion, subset: SubsetFacts) -> bool:
    """Whether testing a subset's pairs reads the version's files.

    The bootstrap on all segments does not, and so works while the file storage is away.
    """
    is_whole = subset.segments == version.facts["segments"]
    return not (version.spec["test"] == "bootstrap" and is_whole and subset.units)


def tester_of(board: BoardKey) -> Tester[Any]:
    """The board's tester. Raises `ConflictError` if it needs a test set that is unsettled."""
    subset = scored_part(board.version, subset_facts(board.version)[board.subset], board.metric)
    if not needs_test_set(board.version, subset):
        assert subset.units is not None
        return _Bootstrap(board, slice(None), Units(**subset.units))
    loaded = load_settled(board.version)
    design = loaded.design_for(loaded.subsets[board.subset], board.metric)
    bootstrap = _Bootstrap(board, design.rows, design.summary)
    if loaded.procedure.test == "bootstrap":
        return bootstrap
    return _OtherTest(bootstrap, loaded.scorer(subset.reference).metrics[board.metric], design)


class _Bootstrap:
    """It needs no statistics, which are the largest part of a result."""

    def __init__(self, board: BoardKey, rows: Array | slice, units: Units) -> None:
        self.procedure = procedure_of(board.version.spec)
        self.rows = rows
        self.units = units
        self._reference = subset_facts(board.version)[board.subset].reference

    def stored(self, scores: list[int], *fields: str) -> Any:
        """The id of each score, and then these of its fields."""
        return SubsetScore.objects.filter(
            pk__in=scores, measurement__statistics__reference=self._reference
        ).values_list("id", *fields)

    def read(self, scores: list[int]) -> dict[int, Resampled]:
        stored = self.stored(scores, "value", "resamples", "measurement__statistics__segments")
        by_id = {}
        for score, value, resampled, segments in stored:
            resamples, replicates = np.split(unpack_floats(resampled), [self.procedure.resamples])
            by_id[score] = Resampled(
                value=np.nan if value is None else value,
                resamples=resamples,
                replicates=replicates,
                segments=unpack_floats(segments)[self.rows],
            )
        return by_id

    def test(self, ours: Resampled, others: Sequence[Resampled]) -> Array:
        return bootstrap_against(ours, others, self.units)


class _OtherTest(NamedTuple):
    bootstrap: _Bootstrap
    metric: Metric
    design: Design

    def read(self, scores: list[int]) -> dict[int, Sample]:
        resampled = self.bootstrap.read(scores)
        return {
            score: Sample(
                **vars(resampled[score]),
                metric=self.metric,
                design=self.design,
                statistics=unpack_counts(rows)[self.design.rows],
            )
            for score, rows in self.bootstrap.stored(scores, "measurement__statistics__rows")
        }

    def test(self, ours: Sample, others: Sequence[Sample]) -> Array:
        return against(ours, others, self.design.procedure.test)
