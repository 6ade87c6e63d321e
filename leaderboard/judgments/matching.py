"""Match the system names in a file of judgments to a task's submissions."""

from typing import Any

from leaderboard.models import Phase, Task, TaskVersion
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.finding import as_organizer
from leaderboard.results.outputs import scored_lines
from scoring.human.names import match_names
from scoring.human.outside import require_scored_text
from scoring.readers.judgments import Judgments

# Each judged name's submission id, or None.
Names = dict[str, int | None]


def resolve_names(task: Task, judgments: Judgments, corrections: Names) -> Names:
    """Each judged name's submission, or None.

    A name that one team used twice is its official entry; one that two teams used is none. A name
    that only a withdrawn or disqualified one has stays with it, and so off the ranking.
    """
    main = as_organizer(task).main_phase
    standing = task.submissions.standing()
    known = _by_name(standing.not_failed(), main)
    taken = standing.values("name")
    known |= _by_name(task.submissions.exclude(name__in=taken), main)
    matches = match_names(judgments.rows.system.unique(), known)
    existing = set(task.submissions.values_list("pk", flat=True))
    names = {name: corrections.get(name, known.get(match or "")) for name, match in matches.items()}
    return {name: pk if pk in existing else None for name, pk in names.items()}


def current_names(judgments: Judgments, applied: dict[str, Any]) -> Names:
    """The matches that a file was imported with, for the names that it yields now.

    Read again for another version or release, it may yield other systems than it did.
    """
    return {name: applied["names"].get(name) for name in judgments.rows.system.unique()}


def _by_name(submissions: SubmissionQuerySet, main: Phase | None) -> dict[str, int]:
    """The submission that each name means: the last by precedence, main phase first."""
    ascending = submissions.select_related("phase").by_precedence()
    rows = sorted(ascending, key=lambda row: row.phase in (None, main))
    last = {row.name: row for row in rows}
    shared = {row.name for row in rows if row.team_id != last[row.name].team_id}
    return {name: row.pk for name, row in last.items() if name not in shared}


def require_scored_outputs(version: TaskVersion, judgments: Judgments, names: Names) -> None:
    """Where a file quotes the texts that it scored, those must be the matched submissions'."""
    if judgments.translations is None:
        return
    submissions = version.task.submissions.in_bulk(filter(None, names.values()))
    for name, submission_id in names.items():
        if submission_id:
            require_scored_text(judgments, name, scored_lines(version, submissions[submission_id]))
