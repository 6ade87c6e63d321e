"""Criteria and outside metrics, as the worker left them."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from leaderboard.errors import PendingError
from leaderboard.models import ImportedScores, TaskVersion
from leaderboard.models.packing import require_format, unpack
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.subsets import Subset
from scoring.arrays import Array
from scoring.human.outside import outside_metric, outside_score
from scoring.human.scores import HumanScores
from scoring.metrics.description import Description
from scoring.metrics.scorer import Score
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import UNTESTED

HUMAN_PREFIX = "human:"


@dataclass(frozen=True, eq=False)
class StoredColumn:
    """A row of `ImportedScores`, whose arrays are read only when they are used."""

    id: int
    key: str
    metric: str
    is_human: bool
    facts: dict[str, Any]

    @property
    def description(self) -> Description:
        return Description(**self.facts["description"])

    @property
    def is_system_level(self) -> bool:
        return bool(self.facts["method"] == UNTESTED)

    @property
    def is_posted(self) -> bool:
        """Whether its scores come through the API, so that a row without one is still to get it."""
        return "posts" in self.facts

    @property
    def has_current_tests(self) -> bool:
        """False for a column of the first release, until it is rebuilt."""
        return self.is_system_level or "units" in self.facts

    @cached_property
    def places(self) -> dict[int | str, int]:
        """Where in its arrays each submission, or judged name without one, is."""
        return {system: at for at, system in enumerate(self.facts["systems"])}

    @property
    def results(self) -> dict[str, Array]:
        return _arrays(self.id, self.key, "results")

    @property
    def segments(self) -> dict[str, Array]:
        return _arrays(self.id, self.key, "segments")

    def human_scores(self) -> HumanScores:
        names = list(map(str, self.facts["systems"]))
        arrays: dict[str, Any] = {"values": self.results["values"], **self.segments}
        return HumanScores(systems=names, **self.facts["human"], **arrays)

    def outside_scores(self) -> dict[int | str, Score]:
        metric = outside_metric(self.metric, self.description.higher_is_better)
        rows = np.asarray(self.segments["matrix"])
        return {system: outside_score(metric, rows[at]) for system, at in self.places.items()}


def outside_procedure(procedure: Procedure) -> Procedure:
    """The procedure for an outside metric. McNemar's test needs labels, so it is the sign test."""
    return replace(procedure, test="sign") if procedure.test == "mcnemar" else procedure


def outside_rows(loaded: LoadedVersion, subset: Subset, scores: Array) -> Array | None:
    """The subset's rows that an outside metric covers, given one system's segment scores.

    Only those count as units. Where there are none, the metric is undefined on the subset's own.
    """
    rows = np.arange(loaded.test_set.size) if subset.rows is None else subset.rows
    covered = rows[~np.isnan(scores[rows])]
    return covered if len(covered) else subset.rows


@lru_cache(maxsize=32)
def _arrays(column: int, key: str, field: str) -> dict[str, Array]:
    try:
        return unpack(ImportedScores.objects.values_list(field, flat=True).get(pk=column, key=key))
    except ImportedScores.DoesNotExist:
        # A worker has replaced the column since its facts were read.
        raise PendingError from None


def stored_columns(version: TaskVersion, subset: str = "") -> list[StoredColumn]:
    """A version's imported columns on a subset: outside metrics first, then human criteria."""
    rows = version.imported.filter(subset=subset)
    columns = []
    for row in rows.values_list("format", "id", "key", "metric", "is_human", "facts", named=True):
        require_format(row.format)
        columns.append(
            StoredColumn(
                id=row.id, key=row.key, metric=row.metric, is_human=row.is_human, facts=row.facts
            )
        )
    # Posted ones go by name, since each gets a new row whenever it grows.
    return sorted(columns, key=lambda each: (each.is_human, each.metric if each.is_posted else ""))
