"""The columns of scores that were imported: an outside metric's, and a human criterion's."""

from functools import cached_property

import numpy as np

from leaderboard.models import Result
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.cells import Cell
from leaderboard.results.columns.base import Column, Rows, Testing, untested_pairs
from leaderboard.results.imported import StoredColumn, outside_procedure, stored_columns
from scoring.arrays import Array
from scoring.human.ranking import HumanProcedure, testable_pairs
from scoring.metrics.description import Description
from scoring.significance.pairs import UNTESTED_PAIR
from scoring.significance.ranking import SYSTEM_LEVEL, Ranking, rank
from scoring.significance.units import Units

# A submission's id, or a judged name that has none.
System = int | str


def imported_columns(rows: Rows) -> dict[str, Column]:
    """Those that the viewer may see, and that have a score for one of the rows or are to get it."""
    submissions = {entry.submission_id for entry in rows.entries}
    return {
        stored.metric: (HumanColumn if stored.is_human else OutsideColumn)(rows, stored)
        for stored in stored_columns(rows.version, rows.subset.key)
        if (rows.access.sees_human or not stored.is_human)
        and (stored.is_posted or not submissions.isdisjoint(stored.places))
    }


class _ImportedColumn(Column):
    is_on_every_subset = False

    def __init__(self, rows: Rows, stored: StoredColumn) -> None:
        self.rows = rows
        self.stored = stored
        self.key = stored.key
        self.systems: list[System] = [entry.submission_id for entry in rows.entries]

    @property
    def description(self) -> Description:
        return self.stored.description

    @cached_property
    def _subsets(self) -> set[str]:
        same_metric = self.rows.version.imported.filter(metric=self.stored.metric)
        return set(same_metric.values_list("subset", flat=True))

    def is_on(self, subset: str) -> bool:
        return subset in self._subsets

    def segment_scores(self, row: int) -> Array:
        (whole,) = (
            each for each in stored_columns(self.rows.version) if each.metric == self.stored.metric
        )
        return np.asarray(whole.segments["matrix"][whole.places[self.systems[row]]])


class OutsideColumn(_ImportedColumn):
    @cached_property
    def testing(self) -> Testing:
        facts = self.stored.facts
        units = Units(**facts["units"]) if "units" in facts else self.rows.units
        return Testing(
            procedure=outside_procedure(self.rows.procedure),
            units=units,
            blocks=0,
            is_outdated=units.are_few_documents and not self.stored.has_current_tests,
            precision=shown_precision(self.rows.access),
        )

    @property
    def segments(self) -> int:
        return int(self.stored.facts.get("scored_segments", super().segments))

    @property
    def unfinished(self) -> dict[int, Cell]:
        if not self.stored.is_posted:
            return {}
        rows, places = enumerate(self.systems), self.stored.places
        return {row: Cell(Result.Status.WAITING) for row, system in rows if system not in places}

    def figures(self) -> Array:
        figures = self.testing.without_outdated(_figures_of(self.stored, self.systems))
        return self.testing.precision.scores(figures, self.description)

    @cached_property
    def ranking(self) -> Ranking:
        figures = _figures_of(self.stored, self.systems)
        pairs = _pairs_of(self.stored, self.systems, self.stored.results["pairs"])
        if not self.stored.is_system_level:
            return self.testing.rank(self.description, figures, pairs)
        return rank(
            self.description,
            values=figures[:, 0],
            intervals=figures[:, 1:],
            pairs=pairs,
            procedure=self.testing.procedure,
            basis=SYSTEM_LEVEL,
            precision=self.testing.precision,
        )

    def has_segments(self, row: int) -> bool:
        return not self.stored.is_system_level and self.systems[row] in self.stored.places


class HumanColumn(_ImportedColumn):
    """Human scores tell nothing of the reference, and so are never rounded."""

    def figures(self) -> Array:
        return _figures_of(self.stored, self.systems)

    @cached_property
    def ranking(self) -> Ranking:
        return judged_ranking(self.rows.access, self.stored, self.systems)

    @property
    def test_name(self) -> str:
        return str(self.stored.facts["test"]) if self.ranking.basis.is_tested else ""

    def has_segments(self, row: int) -> bool:
        return False


def human_procedure(access: TaskAccess) -> HumanProcedure:
    task = access.task
    return HumanProcedure(task.human_test, task.human_two_sided, task.human_correction, task.alpha)


def judged_ranking(access: TaskAccess, stored: StoredColumn, systems: list[System]) -> Ranking:
    """Rank some systems by a human criterion."""
    facts, pairs = stored.facts, stored.results["pairs"]
    segments = facts.get("units", 0)
    if not stored.has_current_tests:
        # The first release stored p = 1 for a pair that it could not test.
        scores = stored.human_scores()
        pairs = np.where(testable_pairs(scores, facts["test"]), pairs, UNTESTED_PAIR)
        segments = len(scores.items)
    figures = _figures_of(stored, systems)
    procedure = human_procedure(access)
    return rank(
        stored.description,
        values=figures[:, 0],
        intervals=figures[:, 1:],
        pairs=_pairs_of(stored, systems, pairs),
        procedure=procedure.ranks(),
        basis=procedure.basis(facts["test"], facts["two_sided"], segments),
    )


def _figures_of(stored: StoredColumn, systems: list[System]) -> Array:
    """Each system's value and interval; NaN for one that the column lacks."""
    results = stored.results
    figures = np.vstack([np.column_stack([results["values"], results["intervals"]]), [np.nan] * 3])
    return np.asarray(figures[[stored.places.get(system, -1) for system in systems]])


def _pairs_of(stored: StoredColumn, systems: list[System], pairs: Array) -> Array:
    if not stored.places:
        return untested_pairs(len(systems))
    places = np.array([stored.places.get(system, -1) for system in systems], int)
    pairs = pairs.take(places, axis=0).take(places, axis=1)
    pairs[places < 0] = pairs[:, places < 0] = UNTESTED_PAIR
    return pairs
