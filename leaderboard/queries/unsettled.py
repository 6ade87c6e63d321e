"""Stored files that today's rules refuse, or read otherwise than when they were scored.

Their scores stay on the board. Nothing more is made from the files until a new version is.
"""

from leaderboard.errors import ConflictError
from leaderboard.models import Submission, TaskVersion
from leaderboard.policy import UNSETTLED
from leaderboard.queries.testsets import Materials, materials
from scoring.errors import InputError
from scoring.readers.outputs import SystemOutput
from scoring.readers.public import in_order


def _refusal(version: TaskVersion) -> ConflictError:
    """It names the task, since an export or an overview has many."""
    return ConflictError(UNSETTLED.format(f"the test set of {version.task}"))


def require_test_set(version: TaskVersion) -> None:
    if version.unsettled["test_set"]:
        raise _refusal(version)


def version_materials(version: TaskVersion) -> Materials:
    """The version's materials, if they still are what its scores were made from."""
    require_test_set(version)
    loaded = materials(version.spec)
    if not version.is_reread:
        try:
            loaded.scorer()
        except InputError:
            # Its own message is for organizers, and may name the gold's columns.
            raise _refusal(version) from None
    return loaded


def has_text(version: TaskVersion, key: str) -> bool:
    """Whether the lines of the submission with this key can be shown beside its scores."""
    causes = version.unsettled
    return not causes["test_set"] and key not in causes["outputs"]


def scored_output(version: TaskVersion, submission: Submission) -> SystemOutput:
    loaded = version_materials(version)
    if not has_text(version, submission.key):
        raise ConflictError(UNSETTLED.format(f"the file of submission {submission.key}"))
    return loaded.output(submission)


def public_lines(version: TaskVersion, submission: Submission) -> list[str]:
    """Its scored lines, in the order that participants know."""
    lines = scored_output(version, submission).lines
    return in_order(lines, version_materials(version).public_order)
