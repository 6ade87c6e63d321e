"""The rows of a board: which submissions, under which names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from leaderboard.models import Job, TaskVersion
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.models.packing import require_format
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess


@dataclass(slots=True)
class Entry:
    submission_id: int
    job_id: int
    position: int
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
    # Of a team's rows, the one with the highest is its entry.
    precedence: int

    @property
    def role(self) -> str:
        return "baseline" if self.baseline else "primary" if self.primary else "contrastive"


def public_names(
    access: CampaignAccess, key: str, name: str, team_id: int, team: str, alias: str, baseline: bool
) -> tuple[str, str]:
    """The system's and the team's, as the viewer may know them."""
    if access.sees_names(team_id, baseline):
        return name, team
    return f"System {key}", f"Team {alias[:5]}"


def public_time(
    access: CampaignAccess, received: datetime, team_id: int, baseline: bool
) -> datetime:
    """When it came. Under an alias, only the day: imported systems come in the order of names."""
    if access.sees_names(team_id, baseline):
        return received
    return received.astimezone(ANYWHERE_ON_EARTH).replace(hour=0, minute=0, second=0, microsecond=0)


def scored_entries(
    access: CampaignAccess, version: TaskVersion, submissions: SubmissionQuerySet
) -> list[Entry]:
    """Oldest first, as far as the viewer may know. Each team's entry is marked as primary."""
    scored = submissions.filter(jobs__version=version, jobs__status=Job.Status.DONE)
    rows = scored.by_precedence().values_list(
        "id",
        "jobs__id",
        "jobs__position",
        "jobs__format",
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
    entries = []
    for precedence, row in enumerate(rows):
        require_format(row.jobs__format)
        assert row.jobs__position is not None
        name, team = public_names(
            access, row.key, row.name, row.team_id, row.team__name, row.team__alias, row.baseline
        )
        entry = Entry(
            submission_id=row.id,
            job_id=row.jobs__id,
            position=row.jobs__position,
            team_id=row.team_id,
            key=row.key,
            name=name,
            team=team,
            primary=False,
            constrained=row.constrained,
            system_type=row.system_type,
            baseline=row.baseline,
            received=public_time(access, row.received, row.team_id, row.baseline),
            is_own=access.is_own(row.team_id),
            precedence=precedence,
        )
        entries.append(entry)
    for entry in one_for_each_team(entries):
        entry.primary = not entry.baseline
    return sorted(entries, key=lambda entry: (entry.received, entry.key))


def one_for_each_team(entries: Iterable[Entry]) -> list[Entry]:
    """Each team's entry among these, and every baseline."""
    rows = list(entries)
    ascending = sorted(rows, key=lambda entry: entry.precedence)
    chosen = {entry.team_id: entry for entry in ascending if not entry.baseline}
    return [entry for entry in rows if entry.baseline or chosen[entry.team_id] is entry]


def team_entries(tasks: Iterable[TaskAccess], submissions: SubmissionQuerySet) -> set[int]:
    """The ids of each team's entries among these, one for each phase of each task."""
    main_phases = {access.task.pk: access.main_phase and access.main_phase.pk for access in tasks}
    rivals = submissions.standing().filter(task__in=main_phases, baseline=False)
    rows = rivals.by_precedence().values_list("id", "task", "team", "phase")
    chosen = {(access, team, phase or main_phases[access]): pk for pk, access, team, phase in rows}
    return set(chosen.values())


def distinct_names(entries: list[Entry]) -> list[str]:
    shared = Counter(entry.name for entry in entries)
    return [
        each.name if shared[each.name] == 1 else f"{each.name} ({each.key})" for each in entries
    ]
