"""The human ranking, for one viewer."""

import re
from dataclasses import dataclass, replace

from django.http import Http404

from leaderboard.models import TaskVersion
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.columns.imported import human_procedure, judged_ranking
from leaderboard.results.imported import StoredColumn, stored_columns
from leaderboard.storage import digest_of
from leaderboard.submissions.entries import Candidates, Entry, distinct_names
from scoring.human.ranking import HUMAN
from scoring.human.scores import HumanScores
from scoring.significance.comparison import Comparison

# A judged name without a submission may be a team's, misspelt; these are plainly not.
_HUMAN_REFERENCE = re.compile(r"(ref(erence)?|human)[-_. ]?[a-z0-9]?(\.\d+)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class HumanRanking:
    column: StoredColumn
    scores: HumanScores
    comparison: Comparison
    # None for a judged system that has no submission.
    entries: list[Entry | None]


def criteria(access: TaskAccess, version: TaskVersion | None = None) -> dict[str, StoredColumn]:
    columns = stored_columns(version or access.version) if access.sees_human else []
    return {column.description.title: column for column in columns if column.is_human}


def human_ranking(
    access: TaskAccess, criterion: str = "", version: TaskVersion | None = None
) -> HumanRanking:
    """`version` is for organizers, who may preview a draft."""
    version = version or access.version
    known = criteria(access, version)
    column = known.get(criterion or next(iter(known), ""))
    if column is None:
        raise Http404("This task shows no such human results.")
    visible = Candidates(version, access.scored().standing()).entries(access.in_campaign)
    judged = [entry for entry in visible if entry.submission_id in column.places]
    others = [system for system in column.places if isinstance(system, str)]
    may_name = access.in_campaign.is_organizer or not access.campaign.anonymous
    if not may_name:
        # Their numbers must not follow their names. The version's key is never shown.
        others.sort(key=lambda name: digest_of(f"{access.version.key} {name}".encode()))
    if not access.in_campaign.is_organizer and access.shows(access.main_phase) != "everything":
        others = [name for name in others if _HUMAN_REFERENCE.fullmatch(name)]
    names = distinct_names(judged) + [
        name if may_name or _HUMAN_REFERENCE.fullmatch(name) else f"Other system {number}"
        for number, name in enumerate(others, 1)
    ]
    systems: list[int | str] = [*(entry.submission_id for entry in judged), *others]
    scores = column.human_scores().only([column.places[system] for system in systems])
    ranking = judged_ranking(access, column, systems)
    procedure = human_procedure(access).ranks()
    comparison = Comparison(names, {HUMAN: ranking}, procedure, "segment", len(scores.items))
    entries: list[Entry | None] = [*judged, *[None] * len(others)]
    return HumanRanking(column, replace(scores, systems=names), comparison, entries)
