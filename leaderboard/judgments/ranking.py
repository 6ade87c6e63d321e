"""The human ranking, for one viewer."""

import re
from dataclasses import dataclass, replace

from django.http import Http404

from leaderboard.models import Phase, TaskVersion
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
    """The judged systems on one criterion, under the names that the viewer may know."""

    column: StoredColumn
    scores: HumanScores
    comparison: Comparison
    # None for a judged system that has no submission.
    entries: list[Entry | None]


def criteria(access: TaskAccess, version: TaskVersion | None = None) -> dict[str, StoredColumn]:
    """The human columns that the viewer may see, by their titles."""
    if not access.sees_human:
        return {}
    columns = stored_columns(version or access.version)
    return {column.description.title: column for column in columns if column.is_human}


def human_ranking(
    access: TaskAccess, criterion: str = "", version: TaskVersion | None = None
) -> HumanRanking:
    """The ranking on a criterion, or on the first.

    `version` is for organizers, who may preview a draft.
    """
    version = version or access.version
    known = criteria(access, version)
    column = known.get(criterion or next(iter(known), ""))
    if column is None:
        raise Http404("This task shows no such human results.")
    visible = Candidates(version, access.scored().standing()).entries(access.in_campaign)
    judged = [entry for entry in visible if entry.submission_id in column.places]
    others = _unmatched_names(access, column)
    names = distinct_names(judged) + list(others.values())
    systems: list[int | str] = [*(entry.submission_id for entry in judged), *others]
    scores = column.human_scores().only([column.places[system] for system in systems])
    ranking = judged_ranking(access, column, systems)
    procedure = human_procedure(access).ranks()
    comparison = Comparison(
        names=names,
        rankings={HUMAN: ranking},
        procedure=procedure,
        unit="segment",
        segments=len(scores.items),
    )
    entries: list[Entry | None] = [*judged, *(None for _ in others)]
    return HumanRanking(column, replace(scores, systems=names), comparison, entries)


def _unmatched_names(access: TaskAccess, column: StoredColumn) -> dict[str, str]:
    """The judged names without a submission that the viewer may know of, and how each is shown."""
    names = [system for system in column.places if isinstance(system, str)]
    is_organizer = access.in_campaign.is_organizer
    if not is_organizer and access.shows(access.main_phase) != Phase.Shows.EVERYTHING:
        names = [name for name in names if _HUMAN_REFERENCE.fullmatch(name)]
    if is_organizer or not access.campaign.anonymous:
        return {name: name for name in names}
    # Their numbers must not follow their names. The version's key is never shown.
    names.sort(key=lambda name: digest_of(f"{access.version.key} {name}".encode()))
    return {
        name: name if _HUMAN_REFERENCE.fullmatch(name) else f"Other system {number}"
        for number, name in enumerate(names, 1)
    }
