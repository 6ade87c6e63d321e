"""Stored files that today's rules refuse, or read otherwise than when they were scored.

Their scores stay on the board. Nothing more is made from the files until a new version is.
"""

from leaderboard.errors import ConflictError
from leaderboard.models import TaskVersion
from leaderboard.policy.task_access import UNSETTLED
from leaderboard.tasks.loading import LoadedVersion, load_version
from scoring.errors import InputError


def refusal(version: TaskVersion) -> ConflictError:
    """The error for an unsettled test set. It names the task, since an export has many."""
    return ConflictError(UNSETTLED.format(f"the test set of {version.task}"))


def require_test_set(version: TaskVersion) -> None:
    """Refuse to go on if the version's test set is unsettled."""
    if version.unsettled["test_set"]:
        raise refusal(version)


def load_settled(version: TaskVersion) -> LoadedVersion:
    """Load a version, unless its files no longer read as they did when it was scored."""
    require_test_set(version)
    loaded = load_version(version.spec)
    if not version.is_reread:
        try:
            loaded.scorer()
        except InputError:
            # Its own message is for organizers, and may name the gold's columns.
            raise refusal(version) from None
    return loaded
