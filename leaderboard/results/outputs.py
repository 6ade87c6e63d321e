"""A scored output's lines."""

from leaderboard.errors import ConflictError
from leaderboard.models import Submission, TaskVersion
from leaderboard.policy.task_access import UNSETTLED
from leaderboard.tasks.unsettled import load_settled
from scoring.readers.outputs import SystemOutput
from scoring.readers.public import in_order


def has_text(version: TaskVersion, key: str) -> bool:
    """Whether the lines of the submission with this key can be shown beside its scores."""
    causes = version.unsettled
    return not causes["test_set"] and key not in causes["outputs"]


def scored_output(version: TaskVersion, submission: Submission) -> SystemOutput:
    loaded = load_settled(version)
    if not has_text(version, submission.key):
        raise ConflictError(UNSETTLED.format(f"the file of submission {submission.key}"))
    return loaded.output(submission)


def public_lines(version: TaskVersion, submission: Submission) -> list[str]:
    """Its scored lines, in the order that participants know."""
    lines = scored_output(version, submission).lines
    return in_order(lines, load_settled(version).public_order)
