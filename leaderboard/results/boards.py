"""A task's board, for one viewer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from django.http import Http404

from leaderboard.models import Phase, TaskVersion
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.columns.base import Column, Rows
from leaderboard.results.columns.computed import ComputedColumn
from leaderboard.results.columns.imported import imported_columns
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import Candidates, Entry, distinct_names
from leaderboard.tasks.metric_names import find_metric
from leaderboard.tasks.subsets import (
    SubsetFacts,
    covered_counts,
    notes_on_coverage,
    scored_part,
    visible_subsets,
)
from scoring.metrics.description import Description
from scoring.significance.comparison import Comparison
from scoring.significance.ranking import Ranking

UNSCORED = "This task collects outputs, and has no score to rank them by."


@dataclass(eq=False)
class Board(Mapping[str, Ranking]):
    """Maps each metric to its ranking, which is worked out when first asked for."""

    rows: Rows
    selection: Selection
    phase: Phase | None
    columns: dict[str, Column]
    # The one that the board is ranked by; empty if there is no column, and it only lists its rows.
    metric: str
    # Whether a filter by track, or by primary, has anything to take away.
    has_tracks: bool
    has_contrastive: bool

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, spec: str) -> Ranking:
        return self.columns[spec].ranking

    @property
    def access(self) -> TaskAccess:
        return self.rows.access

    @property
    def version(self) -> TaskVersion:
        return self.rows.version

    @property
    def subset(self) -> SubsetFacts:
        return self.rows.subset

    @property
    def entries(self) -> list[Entry]:
        return self.rows.entries

    @property
    def ranked_column(self) -> Column:
        """Raises `Http404` where there is none, for the pages and tables that need scores."""
        if not self.metric:
            raise Http404(UNSCORED)
        return self.columns[self.metric]

    @property
    def order(self) -> list[int]:
        """The rows, best first or else by name."""
        if self.metric:
            return list(self[self.metric].order.tolist())
        names = [(entry.name.casefold(), entry.key) for entry in self.entries]
        return sorted(range(len(names)), key=names.__getitem__)

    @cached_property
    def metrics(self) -> dict[str, Description]:
        return {spec: column.description for spec, column in self.columns.items()}

    @cached_property
    def comparison(self) -> Comparison:
        return self._comparison_of(self)

    def comparison_on_its_metric(self) -> Comparison:
        """Ranked by one metric, with only the scores of the others, whose pairs stay untested."""
        rankings = {
            spec: column.ranking if spec == self.metric else column.listing()
            for spec, column in self.columns.items()
        }
        return self._comparison_of(rankings)

    def _comparison_of(self, rankings: Mapping[str, Ranking]) -> Comparison:
        if not self.metric:
            raise Http404(UNSCORED)
        first = scored_part(self.version, self.subset, next(iter(self)))
        return Comparison(
            names=distinct_names(self.entries),
            rankings=rankings,
            procedure=self.rows.procedure,
            unit=first.units["name"] if first.units else self.version.facts["unit"],
            segments=self.subset.segments,
            covered=covered_counts(self.version, self.subset, self),
        )

    def notes_on_coverage(self, *specs: str) -> list[str]:
        """A sentence on those metrics, of the given or of all, that stand on fewer segments."""
        metrics = {spec: self.metrics[spec] for spec in specs or self}
        whole = self.subset.segments
        outside = [
            f"{metrics[spec].title} has scores for {count:,} of {whole:,} segments."
            for spec in metrics
            if spec not in self.version.spec["metrics"]
            and (count := self.columns[spec].segments) < whole
        ]
        return notes_on_coverage(self.version, self.subset, metrics) + outside

    def notes_on_unfinished(self) -> list[str]:
        """A sentence for each metric that some rows do not have yet, or failed to get."""
        return [note for column in self.columns.values() for note in column.notes_on_unfinished()]

    def find(self, key: str) -> int:
        """The row of the submission with that key."""
        for row, entry in enumerate(self.entries):
            if entry.key == key:
                return row
        raise Http404("This board has no such submission.")


def board(access: TaskAccess, selection: Selection, version: TaskVersion | None = None) -> Board:
    """The board that a selection names. `version` is for organizers, who may preview a draft."""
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
    candidates = Candidates(version, access.ranked(phase))
    shows_all = selection.entries == "all"
    rows = Rows(
        access=access,
        version=version,
        subset=subsets.get(selection.subset) or next(iter(subsets.values())),
        entries=candidates.entries(access.in_campaign, selection.track, shows_all),
        choice=(phase and phase.pk, selection.track, shows_all, _audience(access, phase)),
    )
    columns: dict[str, Column] = {
        spec: ComputedColumn(rows, spec) for spec in version.spec["metrics"]
    }
    columns |= imported_columns(rows)
    metric = _find_column(selection.metric or access.task.ranked_by, list(columns))
    if selection.metric and not metric:
        raise Http404("This board has no such metric.")
    return Board(
        rows=rows,
        selection=selection,
        phase=phase,
        columns=columns,
        metric=metric or next(iter(columns), ""),
        has_tracks=candidates.has_tracks or bool(selection.track),
        has_contrastive=candidates.has_contrastive,
    )


def _audience(access: TaskAccess, phase: Phase | None) -> object:
    """The same for all viewers who get the same rows, exactly or rounded."""
    in_campaign = access.in_campaign
    if in_campaign.is_organizer:
        return "organizers"
    return "everyone" if access.shows(phase) == Phase.Shows.EVERYTHING else in_campaign.team


def _find_column(name: str, specs: list[str]) -> str:
    """The column that a name means: a metric, a criterion, or "human" for the first criterion."""
    criteria = [spec for spec in specs if spec.startswith(HUMAN_PREFIX)]
    column = find_metric(name, specs) or find_metric(HUMAN_PREFIX + name, criteria)
    return column or (criteria[0] if criteria and name == "human" else "")
