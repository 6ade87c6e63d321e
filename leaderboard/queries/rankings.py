"""Ranks from stored scores and pairs. Only the correction depends on who is on the board."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leaderboard.models import Score
from leaderboard.queries.columns import StoredColumn
from scoring.arrays import Array
from scoring.metrics.description import Description
from scoring.significance.pairs import PAIR, pair_matrix
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import Ranking, rank


class Rows(NamedTuple):
    """What is stored under these never changes, so they are a safe key for a cache."""

    version_key: str
    view: str
    runs: tuple[int, ...]
    positions: tuple[int, ...]


@lru_cache(maxsize=256)
def estimates(rows: Rows) -> dict[str, Array]:
    """For each metric, every run's value and interval."""
    places = {run: at for at, run in enumerate(rows.runs)}
    found: dict[str, list[tuple[float | None, ...]]] = {}
    scores = Score.objects.filter(run__in=rows.runs, view=rows.view)
    for run, metric, *figures in scores.values_list("run", "metric", "value", "low", "high"):
        if metric not in found:
            found[metric] = [(None, None, None)] * len(places)
        found[metric][places[run]] = tuple(figures)
    return {metric: np.array(figures, float) for metric, figures in found.items()}


def at_precision(figures: Array, metric: Description, exact: bool) -> Array:
    if exact:
        return figures
    # Python's round, which agrees with how a figure is printed.
    rounded = [round(figure, metric.decimals) for figure in figures.ravel().tolist()]
    return np.array(rounded).reshape(figures.shape)


@lru_cache(maxsize=48)
def stored_ranking(
    rows: Rows, spec: str, metric: Description, procedure: Procedure, exact: bool
) -> Ranking:
    scores = Score.objects.filter(run__in=rows.runs, view=rows.view, metric=spec)
    stored = dict(scores.values_list("run", "pairs"))
    order = np.argsort(rows.positions)
    positions = np.array(rows.positions, int)[order]
    earlier = [
        np.frombuffer(stored[rows.runs[row]], PAIR).take(positions[:at])
        for at, row in enumerate(order)
    ]
    pairs = pair_matrix(earlier)
    if (np.diff(order) < 0).any():
        back = np.argsort(order)
        pairs = pairs.take(back, axis=0).take(back, axis=1)
    figures = estimates(rows).get(spec, np.empty((0, 3)))
    return ranked(metric, figures, pairs, procedure, exact)


def column_figures(column: StoredColumn, systems: list[int | str]) -> Array:
    """NaN for a system that the column lacks."""
    results = column.results
    figures = np.vstack([np.column_stack([results["values"], results["intervals"]]), [np.nan] * 3])
    return np.asarray(figures[[column.places.get(system, -1) for system in systems]])


def column_ranking(
    column: StoredColumn, systems: list[int | str], procedure: Procedure, exact: bool
) -> Ranking:
    places = np.array([column.places.get(system, -1) for system in systems], int)
    pairs = column.results["pairs"].take(places, axis=0).take(places, axis=1)
    pairs[places < 0] = pairs[:, places < 0] = (np.nan, 0, np.nan, 0)
    figures = column_figures(column, systems)
    return ranked(column.description, figures, pairs, procedure, exact, column.facts["method"])


def ranked(
    metric: Description,
    figures: Array,
    pairs: Array,
    procedure: Procedure,
    exact: bool,
    method: str = "",
) -> Ranking:
    figures = at_precision(figures, metric, exact)
    ranking = rank(metric, figures[:, 0], figures[:, 1:], pairs, procedure, method)
    return ranking if exact else ranking.coarsened()
