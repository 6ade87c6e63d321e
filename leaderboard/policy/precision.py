"""The precision at which a viewer gets a task's figures."""

from leaderboard.policy.task_access import TaskAccess
from scoring.significance.precision import Precision


def shown_precision(access: TaskAccess) -> Precision:
    """How far to round for this viewer. Every figure that depends on the references needs it."""
    return Precision(is_exact=access.sees_exact_scores)
