"""Ranks from stored scores and pairs. Only the correction depends on who is on the board."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leaderboard.models import Score
from leaderboard.results.imported import StoredColumn
from scoring.arrays import Array
from scoring.human.ranking import HumanProcedure, testable_pairs
from scoring.metrics.description import Description
from scoring.significance.pairs import PAIR, UNTESTED_PAIR, pair_matrix
from scoring.significance.precision import Precision
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import SYSTEM_LEVEL, Basis, Ranking, rank
from scoring.significance.units import Units

_BEING_REDONE = "the tests on these {} are being redone, after an upgrade of the site"


class Rows(NamedTuple):
    """What is stored under these never changes, so they are a safe key for a cache."""

    version_key: str
    # The one exception: an upgrade rewrites intervals and pairs before it sets this.
    has_current_tests: bool
    subset: str
    jobs: tuple[int, ...]
    positions: tuple[int, ...]


class Testing(NamedTuple):
    """How some stored pairs were tested, and how they are shown."""

    procedure: Procedure
    units: Units
    # As in `Basis.of`.
    blocks: int
    # Whether they are the first release's, on few documents, and so not to be shown.
    is_outdated: bool
    precision: Precision

    def shown(self, figures: Array) -> Array:
        """Values and intervals, less any outdated intervals."""
        return figures * [1, np.nan, np.nan] if self.is_outdated else figures

    def rank(self, metric: Description, figures: Array, pairs: Array) -> Ranking:
        values, intervals = figures[:, 0], self.shown(figures)[:, 1:]
        basis = Basis.of(self.procedure, self.units, values, self.blocks)
        if self.is_outdated:
            pairs = np.full(pairs.shape, UNTESTED_PAIR)
            if basis.is_tested:
                basis = Basis(_BEING_REDONE.format(self.units), is_tested=False, units=self.units)
        return rank(metric, values, intervals, pairs, self.procedure, basis, self.precision)


@lru_cache(maxsize=256)
def estimates(rows: Rows) -> dict[str, Array]:
    """For each metric, every job's value and interval."""
    places = {job: at for at, job in enumerate(rows.jobs)}
    found: dict[str, list[tuple[float | None, ...]]] = {}
    scores = Score.objects.filter(job__in=rows.jobs, subset=rows.subset)
    for job, metric, *figures in scores.values_list("job", "metric", "value", "low", "high"):
        if metric not in found:
            found[metric] = [(None, None, None)] * len(places)
        found[metric][places[job]] = tuple(figures)
    return {metric: np.array(figures, float) for metric, figures in found.items()}


@lru_cache(maxsize=48)
def stored_ranking(rows: Rows, spec: str, metric: Description, testing: Testing) -> Ranking:
    scores = Score.objects.filter(job__in=rows.jobs, subset=rows.subset, metric=spec)
    stored = dict(scores.values_list("job", "pairs"))
    order = np.argsort(rows.positions)
    positions = np.array(rows.positions, int)[order]
    earlier = [
        np.frombuffer(stored[rows.jobs[row]], PAIR).take(positions[:at])
        for at, row in enumerate(order)
    ]
    pairs = pair_matrix(earlier)
    if (np.diff(order) < 0).any():
        back = np.argsort(order)
        pairs = pairs.take(back, axis=0).take(back, axis=1)
    figures = estimates(rows).get(spec, np.empty((0, 3)))
    return testing.rank(metric, figures, pairs)


def column_figures(column: StoredColumn, systems: list[int | str]) -> Array:
    """NaN for a system that the column lacks."""
    results = column.results
    figures = np.vstack([np.column_stack([results["values"], results["intervals"]]), [np.nan] * 3])
    return np.asarray(figures[[column.places.get(system, -1) for system in systems]])


def _column_pairs(column: StoredColumn, systems: list[int | str], pairs: Array) -> Array:
    places = np.array([column.places.get(system, -1) for system in systems], int)
    pairs = pairs.take(places, axis=0).take(places, axis=1)
    pairs[places < 0] = pairs[:, places < 0] = UNTESTED_PAIR
    return pairs


def outside_ranking(column: StoredColumn, systems: list[int | str], testing: Testing) -> Ranking:
    metric, figures = column.description, column_figures(column, systems)
    pairs = _column_pairs(column, systems, column.results["pairs"])
    if not column.is_system_level:
        return testing.rank(metric, figures, pairs)
    values, intervals = figures[:, 0], figures[:, 1:]
    return rank(
        metric, values, intervals, pairs, testing.procedure, SYSTEM_LEVEL, testing.precision
    )


def judged_ranking(
    column: StoredColumn, systems: list[int | str], procedure: HumanProcedure
) -> Ranking:
    """Human scores tell nothing of the reference, and so are never rounded."""
    facts, pairs = column.facts, column.results["pairs"]
    segments = facts.get("units", 0)
    if not column.has_current_tests:
        # The first release stored p = 1 for a pair that it could not test.
        scores = column.human_scores()
        pairs = np.where(testable_pairs(scores, facts["test"]), pairs, UNTESTED_PAIR)
        segments = len(scores.items)
    figures = column_figures(column, systems)
    return rank(
        column.description,
        figures[:, 0],
        figures[:, 1:],
        _column_pairs(column, systems, pairs),
        procedure.ranks(),
        procedure.basis(facts["test"], facts["two_sided"], segments),
    )
