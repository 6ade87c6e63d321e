"""The precision at which a viewer gets a task's figures."""

from leaderboard.policy.task_access import TaskAccess
from scoring.significance.precision import Precision


def shown_precision(access: TaskAccess) -> Precision:
    """Every figure that depends on the references passes through it."""
    return Precision(is_exact=access.sees_exact_scores)
