"""What every column of a board can tell, whatever its scores come from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.template.defaultfilters import pluralize

from leaderboard.errors import ConflictError
from leaderboard.models import Result, TaskVersion
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.cells import Cell
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.loading import procedure_of
from leaderboard.tasks.subsets import SubsetFacts
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.metrics.description import Description
from scoring.neural.verdicts import ErrorSpan
from scoring.significance.pairs import UNTESTED_PAIR
from scoring.significance.precision import Precision
from scoring.significance.procedure import Procedure, name_in_use
from scoring.significance.ranking import Basis, Ranking, rank
from scoring.significance.units import Units

# For each segment of the test set.
Spans = list[list[ErrorSpan]]
_BEING_REDONE = "the tests on these {} are being redone, after an upgrade of the site"
_UNFINISHED = {
    Result.Status.WAITING: "is still to come",
    Result.Status.FAILED: "could not be computed",
}


@dataclass(frozen=True, eq=False)
class Rows:
    """What a board's columns are of: some entries on one subset, for one viewer."""

    access: TaskAccess
    version: TaskVersion
    subset: SubsetFacts
    entries: list[Entry]
    # What picked the entries. The same choice gives much the same ones next time.
    choice: Hashable

    @cached_property
    def procedure(self) -> Procedure:
        task = self.access.task
        return replace(
            procedure_of(self.version.spec), correction=task.correction, alpha=task.alpha
        )

    @cached_property
    def units(self) -> Units:
        if self.subset.units:
            return Units(**self.subset.units)
        if self.version.facts["unit"] == "segment":
            return Units("segment", self.subset.segments, self.subset.segments)
        try:
            loaded = load_settled(self.version)
        except ConflictError:
            # Without the test set, only the whole's number of documents is known.
            count = min(self.version.facts["documents"], self.subset.segments)
            return Units("document", count, count)
        return loaded.design(loaded.subsets[self.subset.key]).summary


class Testing(NamedTuple):
    """How a column's pairs are tested, and how its figures are shown."""

    procedure: Procedure
    units: Units
    # As in `Basis.of`.
    blocks: int
    # Whether its intervals and pairs are the first release's, on few documents, and so not shown.
    is_outdated: bool
    precision: Precision

    def without_outdated(self, figures: Array) -> Array:
        """Values and intervals, less any outdated intervals."""
        return figures * [1, np.nan, np.nan] if self.is_outdated else figures

    def rank(self, metric: Description, figures: Array, pairs: Array) -> Ranking:
        values = figures[:, 0]
        intervals = self.without_outdated(figures)[:, 1:]
        basis = Basis.of(self.procedure, self.units, values, self.blocks)
        if self.is_outdated:
            pairs = untested_pairs(len(values))
            if basis.is_tested:
                basis = Basis(_BEING_REDONE.format(self.units), is_tested=False, units=self.units)
        return rank(metric, values, intervals, pairs, self.procedure, basis, self.precision)


def untested_pairs(count: int) -> Array:
    return np.broadcast_to(UNTESTED_PAIR, (count, count))


class Column(ABC):
    """One metric or criterion on some rows. Arrays and lists have an item for each row."""

    rows: Rows
    # Changes whenever its scores do, where the version's key would not.
    key = ""
    # Whether each subset of the test set has it.
    is_on_every_subset = True

    @property
    @abstractmethod
    def description(self) -> Description: ...

    @abstractmethod
    def figures(self) -> Array:
        """The value and the interval's ends, as the viewer may see them. It tests nothing."""

    @property
    @abstractmethod
    def ranking(self) -> Ranking:
        """The rows ranked by it. It may raise `PendingError` while their pairs are tested."""

    def listing(self) -> Ranking:
        """Its scores in a ranking's form, for beside another's ranks. It tests nothing."""
        return self.ranking

    @property
    def segments(self) -> int:
        """How many of the subset's segments it stands on."""
        return self.rows.subset.segments

    @property
    def signatures(self) -> list[str]:
        return [self.description.signature] * len(self.rows.entries)

    @property
    def unfinished(self) -> dict[int, Cell]:
        """The rows whose result is still to come, or has failed."""
        return {}

    def notes_on_unfinished(self) -> list[str]:
        """A sentence on the rows that do not have it yet, and one on those where it failed."""
        counts = Counter(cell.status for cell in self.unfinished.values())
        return [
            f"{self.description.title} {words} for {count:,} system{pluralize(count)}."
            for status, words in _UNFINISHED.items()
            if (count := counts[status])
        ]

    @property
    def test_name(self) -> str:
        """The test behind its ranking, as the glossary calls it; empty if there is none."""
        basis = self.ranking.basis
        return name_in_use(self.ranking.procedure.test, basis.units) if basis.is_tested else ""

    def is_on(self, subset: str) -> bool:
        """Whether the subset with that key has it."""
        return True

    @abstractmethod
    def has_segments(self, row: int) -> bool:
        """Whether the row has a score for each segment, and so a page for each of its pairs."""

    @abstractmethod
    def segment_scores(self, row: int) -> Array:
        """A score for every segment of the test set, if the row `has_segments`."""

    def error_spans(self, rows: list[int]) -> list[Spans] | None:
        """The errors that it marks in each of these rows; None unless it has them for all."""
        return None
