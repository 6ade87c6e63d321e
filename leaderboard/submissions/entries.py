"""The rows of a board: which submissions, under which names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from leaderboard.models import Submission, TaskVersion
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.models.packing import require_format
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess


@dataclass(slots=True)
class Entry:
    """A row of a board, with its names and time as the viewer may know them."""

    submission_id: int
    output_id: int
    team_id: int
    key: str
    name: str
    team: str
    primary: bool
    constrained: bool
    system_type: str
    baseline: bool
    received: datetime
    is_own: bool

    @property
    def role(self) -> str:
        if self.baseline:
            return "baseline"
        return "primary" if self.primary else "contrastive"


def public_names(
    in_campaign: CampaignAccess,
    *,
    key: str,
    name: str,
    team_id: int,
    team: str,
    alias: str,
    baseline: bool,
) -> tuple[str, str]:
    """The system's and the team's name, as the viewer may know them."""
    if in_campaign.sees_names(team_id, baseline):
        return name, team
    return f"System {key}", f"Team {alias[:5]}"


def public_time(
    in_campaign: CampaignAccess, received: datetime, team_id: int, baseline: bool
) -> datetime:
    """When a submission came, as the viewer may know it.

    Under an alias that is only the day, since imported systems come in the order of their names.
    """
    if in_campaign.sees_names(team_id, baseline):
        return received
    return received.astimezone(ANYWHERE_ON_EARTH).replace(hour=0, minute=0, second=0, microsecond=0)


class _Candidate(NamedTuple):
    output: int
    team: int
    baseline: bool
    constrained: bool


class Candidates:
    """Those of some submissions that a version has scored, from which a board's rows are picked.

    Little is read of each, since a board shows one of a team's many.
    """

    def __init__(self, version: TaskVersion, submissions: SubmissionQuerySet) -> None:
        scored = submissions.filter(outputs__version=version).by_precedence()
        rows = scored.values_list("outputs", "team", "baseline", "constrained")
        self._all = list(map(_Candidate._make, rows))
        self._leading = _one_for_each_team(self._all)

    @property
    def has_tracks(self) -> bool:
        return len({candidate.constrained for candidate in self._all}) > 1

    @property
    def has_contrastive(self) -> bool:
        return len(self._leading) < len(self._all)

    def entries(
        self, in_campaign: CampaignAccess, track: str = "", every: bool = True
    ) -> list[Entry]:
        """Those of a track: `every` one, or one for each team. Oldest first, as far as is known."""
        chosen = self._all
        if track:
            chosen = [
                candidate
                for candidate in chosen
                if candidate.constrained == (track == "constrained")
            ]
        if not every:
            chosen = _one_for_each_team(chosen)
        primaries = {candidate.output for candidate in self._leading if not candidate.baseline}
        entries = _read_entries(in_campaign, [candidate.output for candidate in chosen], primaries)
        return sorted(entries, key=lambda entry: (entry.received, entry.key))


def _one_for_each_team(by_precedence: list[_Candidate]) -> list[_Candidate]:
    """Each team's entry among these, and every baseline."""
    last_of_team = {
        candidate.team: candidate for candidate in by_precedence if not candidate.baseline
    }
    return [
        *last_of_team.values(),
        *(candidate for candidate in by_precedence if candidate.baseline),
    ]


def _read_entries(
    in_campaign: CampaignAccess, outputs: list[int], primaries: set[int]
) -> Iterator[Entry]:
    rows = (
        Submission.objects.filter(outputs__in=outputs)
        .order_by()
        .values_list(
            "id",
            "outputs__id",
            "outputs__format",
            "key",
            "name",
            "team_id",
            "team__name",
            "team__alias",
            "constrained",
            "system_type",
            "baseline",
            "received",
            named=True,
        )
    )
    for row in rows:
        require_format(row.outputs__format)
        name, team = public_names(
            in_campaign,
            key=row.key,
            name=row.name,
            team_id=row.team_id,
            team=row.team__name,
            alias=row.team__alias,
            baseline=row.baseline,
        )
        yield Entry(
            submission_id=row.id,
            output_id=row.outputs__id,
            team_id=row.team_id,
            key=row.key,
            name=name,
            team=team,
            primary=row.outputs__id in primaries,
            constrained=row.constrained,
            system_type=row.system_type,
            baseline=row.baseline,
            received=public_time(in_campaign, row.received, row.team_id, row.baseline),
            is_own=in_campaign.is_own(row.team_id),
        )


def team_entries(tasks: Iterable[TaskAccess], submissions: SubmissionQuerySet) -> set[int]:
    """The ids of each team's entries among these, one for each phase of each task."""
    main_phases = {access.task.pk: access.main_phase and access.main_phase.pk for access in tasks}
    rivals = submissions.standing().filter(task__in=main_phases, baseline=False)
    rows = rivals.by_precedence().values_list("id", "task", "team", "phase")
    chosen = {(task, team, phase or main_phases[task]): pk for pk, task, team, phase in rows}
    return set(chosen.values())


def distinct_names(entries: list[Entry]) -> list[str]:
    """The entries' names, with the id added where two are the same."""
    shared = Counter(entry.name for entry in entries)
    return [
        entry.name if shared[entry.name] == 1 else f"{entry.name} ({entry.key})"
        for entry in entries
    ]
