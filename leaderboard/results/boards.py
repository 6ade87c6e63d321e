"""A task's board, for one viewer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.http import Http404

from leaderboard.errors import ConflictError
from leaderboard.models import Phase, TaskVersion
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import rankings
from leaderboard.results.imported import (
    HUMAN_PREFIX,
    StoredColumn,
    outside_procedure,
    stored_columns,
)
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import Entry, distinct_names, one_for_each_team, scored_entries
from leaderboard.tasks.facts import has_current_tests
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.human.ranking import HumanProcedure
from scoring.metrics.description import Description
from scoring.metrics.registry import look_up
from scoring.significance.classical import ON_UNIT_SCORES
from scoring.significance.comparison import Comparison
from scoring.significance.design import block_count
from scoring.significance.folds import FOLD_COLUMN, rank_across_folds
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import Ranking
from scoring.significance.units import Units


class SubsetFacts(NamedTuple):
    key: str
    title: str
    group: str
    reference: str
    segments: int
    is_revealing: bool
    # The fields of `Units`. A version of the first release has none until it is refreshed.
    units: dict[str, Any] | None = None


def visible_subsets(
    access: TaskAccess, version: TaskVersion | None = None
) -> dict[str, SubsetFacts]:
    subsets = (SubsetFacts(**subset) for subset in (version or access.version).facts["subsets"])
    return {
        subset.key: subset
        for subset in subsets
        if access.sees_subset(subset.key, subset.is_revealing)
    }


def descriptions(version: TaskVersion, reference: str = "") -> dict[str, Description]:
    stored = version.facts["metrics"][reference]
    return {spec: Description(**stored[spec]) for spec in version.spec["metrics"]}


def human_procedure(access: TaskAccess) -> HumanProcedure:
    rules = access.task
    return HumanProcedure(
        rules.human_test, rules.human_two_sided, rules.human_correction, rules.alpha
    )


def column_ranking(access: TaskAccess, column: StoredColumn, systems: list[int | str]) -> Ranking:
    """The ranking by a human criterion."""
    return rankings.judged_ranking(column, systems, human_procedure(access))


def task_procedure(access: TaskAccess, version: TaskVersion) -> Procedure:
    spec, rules = version.spec, access.task
    return Procedure(
        spec["test"], spec["unit"], rules.correction, rules.alpha, spec["samples"], spec["seed"]
    )


@dataclass(eq=False)
class Board(Mapping[str, Ranking]):
    """Maps each metric to its ranking, which is worked out when first asked for."""

    access: TaskAccess
    version: TaskVersion
    selection: Selection
    phase: Phase | None
    subset: SubsetFacts
    entries: list[Entry]
    columns: dict[str, StoredColumn]
    metrics: dict[str, Description]
    # The one that the board is ranked by.
    metric: str
    # Whether a filter by track, or by primary, has anything to take away.
    has_tracks: bool
    has_contrastive: bool

    def __post_init__(self) -> None:
        self._rankings: dict[str, Ranking] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)

    def __getitem__(self, spec: str) -> Ranking:
        if spec not in self._rankings:
            column, testing = self.columns.get(spec), self._testing(spec)
            if column is None:
                ranking = rankings.stored_ranking(self._rows, spec, self.metrics[spec], testing)
            elif column.is_human:
                ranking = column_ranking(self.access, column, self._submissions)
            else:
                ranking = rankings.outside_ranking(column, self._submissions, testing)
            self._rankings[spec] = ranking
        return self._rankings[spec]

    @property
    def procedure(self) -> Procedure:
        return task_procedure(self.access, self.version)

    @cached_property
    def _units(self) -> Units:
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

    def _testing(self, spec: str) -> rankings.Testing:
        procedure, units = self.procedure, self._units
        is_current = has_current_tests(self.version)
        if column := self.columns.get(spec):
            procedure, is_current = outside_procedure(procedure), column.has_current_tests
            if not column.is_human and "units" in column.facts:
                units = Units(**column.facts["units"])
        is_pooled = (
            column is None
            and procedure.test in ON_UNIT_SCORES
            and look_up(spec, self.version.spec["kind"])[0].pooled
        )
        blocks = block_count(units.count, self.subset.segments) if is_pooled else 0
        is_outdated = units.are_few_documents and not is_current
        return rankings.Testing(procedure, units, blocks, is_outdated, shown_precision(self.access))

    @cached_property
    def _submissions(self) -> list[int | str]:
        return [entry.submission_id for entry in self.entries]

    @cached_property
    def _rows(self) -> rankings.Rows:
        jobs = tuple(entry.job_id for entry in self.entries)
        positions = tuple(entry.position for entry in self.entries)
        return rankings.Rows(
            self.version.key, has_current_tests(self.version), self.subset.key, jobs, positions
        )

    @cached_property
    def comparison(self) -> Comparison:
        unit, names = self.version.facts["unit"], distinct_names(self.entries)
        return Comparison(names, self, self.procedure, unit, self.subset.segments)

    def figures(
        self, spec: str, rows: list[int] | slice = slice(None), subset: str | None = None
    ) -> Array:
        """Value and interval of some rows, without ranking them."""
        column = self.columns.get(spec)
        if column:
            figures = rankings.column_figures(column, self._submissions)
        else:
            stored = rankings.estimates(
                self._rows if subset is None else self._rows._replace(subset=subset)
            )
            figures = stored.get(spec, np.empty((0, 3)))
        if column and column.is_human:
            return figures[rows]
        testing = self._testing(spec)
        return testing.precision.scores(testing.shown(figures[rows]), self.metrics[spec])

    def find(self, key: str) -> int:
        for at, entry in enumerate(self.entries):
            if entry.key == key:
                return at
        raise Http404("This board has no such submission.")


def board(access: TaskAccess, selection: Selection, version: TaskVersion | None = None) -> Board:
    """`version` is for organizers, who may preview a draft."""
    version = version or access.version
    subsets = visible_subsets(access, version)
    phases = {phase.slug: phase for phase in access.phases}
    if selection.phase and selection.phase not in phases:
        raise Http404("This task has no such phase.")
    if selection.subset and selection.subset not in subsets:
        raise Http404("This task shows no such subset.")
    if selection.track not in ("", "constrained", "unconstrained"):
        raise Http404("A track is constrained or unconstrained.")
    phase = phases.get(selection.phase, access.board_phase)
    subset = subsets.get(selection.subset) or next(iter(subsets.values()))

    entries = scored_entries(access.in_campaign, version, access.ranked(phase))
    has_tracks = len({entry.constrained for entry in entries}) > 1 or bool(selection.track)
    has_contrastive = any(entry.role == "contrastive" for entry in entries)
    if selection.track:
        entries = [
            each for each in entries if each.constrained == (selection.track == "constrained")
        ]
    if selection.entries != "all":
        entries = one_for_each_team(entries)

    present = {entry.submission_id for entry in entries}
    columns = {
        column.metric: column
        for column in stored_columns(version, subset.key)
        if (access.sees_human or not column.is_human) and not present.isdisjoint(column.places)
    }
    metrics = descriptions(version, subset.reference)
    metrics |= {spec: column.description for spec, column in columns.items()}
    metric = _find_metric(selection.metric or access.task.ranked_by, metrics)
    if selection.metric and not metric:
        raise Http404("This board has no such metric.")
    metric = metric or next(iter(metrics))
    return Board(
        access=access,
        version=version,
        selection=selection,
        phase=phase,
        subset=subset,
        entries=entries,
        columns=columns,
        metrics=metrics,
        metric=metric,
        has_tracks=has_tracks,
        has_contrastive=has_contrastive,
    )


def _find_metric(name: str, metrics: Mapping[str, Description]) -> str:
    wanted = (name.casefold(), HUMAN_PREFIX + name.casefold())
    found = [spec for spec in metrics if spec.casefold() in wanted]
    if name == "human":
        found += [spec for spec in metrics if spec.startswith(HUMAN_PREFIX)]
    return name if name in metrics else next(iter(found), "")


def fold_subsets(access: TaskAccess) -> list[SubsetFacts]:
    """All folds or none, since a mean over some would mislead."""
    every = [
        subset["key"]
        for subset in access.version.facts["subsets"]
        if subset["group"] == FOLD_COLUMN
    ]
    subsets = visible_subsets(access)
    return [subsets[key] for key in every] if len(every) > 1 and set(every) <= set(subsets) else []


def folds(access: TaskAccess, selection: Selection) -> tuple[Board, Array, Comparison]:
    """The board, each system's score on each fold, and the paired t test across folds."""
    whole, subsets = board(access, replace(selection, subset="")), fold_subsets(access)
    if not subsets:
        raise Http404("This task has no folds.")
    if whole.metric in whole.columns:
        whole.metric = next(iter(whole.metrics))
    scores = np.column_stack(
        [whole.figures(whole.metric, subset=subset.key)[:, 0] for subset in subsets]
    )
    procedure = replace(whole.procedure, test="paired-t", samples=None)
    ranking = rank_across_folds(
        whole.metrics[whole.metric], scores, procedure, shown_precision(access)
    )
    names = distinct_names(whole.entries)
    return (
        whole,
        scores,
        Comparison(names, {whole.metric: ranking}, procedure, "fold", len(subsets)),
    )
