"""The rows of a board: which submissions, under which names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from leaderboard.models import Run, Submission, TaskVersion
from leaderboard.packing import require_format
from leaderboard.policy import Access

_FIELDS = (
    *("key", "name", "team_id", "team__name", "team__alias", "primary", "constrained"),
    *("system_type", "baseline", "received"),
)


@dataclass(slots=True)
class Entry:
    submission_id: int
    run_id: int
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

    @property
    def role(self) -> str:
        return "baseline" if self.baseline else "primary" if self.primary else "contrastive"


def public_names(
    access: Access, key: str, name: str, team_id: int, team: str, alias: str, baseline: bool
) -> tuple[str, str]:
    """The system's and the team's, as the viewer may know them."""
    if access.sees_names(team_id, baseline):
        return name, team
    return f"System {key}", f"Team {alias[:5]}"


def scored_entries(
    access: Access, version: TaskVersion, submissions: QuerySet[Submission]
) -> list[Entry]:
    """Oldest first. A team that picked no primary has its latest marked as such."""
    runs = version.runs.filter(status=Run.Status.DONE, submission__in=submissions.values("pk"))
    rows = runs.order_by("submission__received", "submission_id").values_list(
        "submission_id", "id", "position", "format", *(f"submission__{name}" for name in _FIELDS)
    )
    entries = []
    chosen: dict[int, Entry] = {}
    for row in rows:
        submission, run, position, stored, key, name, team_id, team, alias = row[:9]
        primary, constrained, system_type, baseline, received = row[9:]
        require_format(stored)
        name, team = public_names(access, key, name, team_id, team, alias, baseline)
        entry = Entry(
            *(submission, run, position, team_id, key, name, team, primary, constrained),
            *(system_type, baseline, received, access.is_own(team_id)),
        )
        entries.append(entry)
        if not baseline and (primary or not (team_id in chosen and chosen[team_id].primary)):
            chosen[team_id] = entry
    for entry in entries:
        entry.primary = chosen.get(entry.team_id) is entry
    return entries


def one_for_each_team(entries: Iterable[Entry]) -> list[Entry]:
    """A team's primary, or its latest where a filter took that away; and every baseline."""
    rows = list(entries)
    chosen = {entry.team_id: entry for entry in rows if not entry.baseline}
    chosen |= {entry.team_id: entry for entry in rows if entry.primary}
    return [entry for entry in rows if entry.baseline or chosen[entry.team_id] is entry]


def distinct_names(entries: list[Entry]) -> list[str]:
    shared = Counter(entry.name for entry in entries)
    return [
        each.name if shared[each.name] == 1 else f"{each.name} ({each.key})" for each in entries
    ]
