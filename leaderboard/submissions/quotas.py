"""How many more submissions a team may make."""

from dataclasses import dataclass

from leaderboard.errors import QuotaError
from leaderboard.models import Phase
from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.policy.task_access import TaskAccess


@dataclass(frozen=True)
class Quota:
    """What is left; None is no limit."""

    today: int | None = None
    total: int | None = None


def quota_left(access: TaskAccess, phase: Phase | None) -> Quota:
    """What the viewer's team may still send to a task in a phase, with any extension."""
    if phase is None or access.in_campaign.team is None:
        return Quota()
    used = access.task.submissions.filter(
        team=access.in_campaign.team, phase=phase, refunded=False, by_organizer=False
    )
    days = [
        at.astimezone(ANYWHERE_ON_EARTH).date() for at in used.values_list("received", flat=True)
    ]
    extension = access.extension(phase)
    extra = extension.extra_quota if extension else 0

    def left(limit: int | None, count: int) -> int | None:
        return None if limit is None else max(0, limit + extra - count)

    today = days.count(access.now.astimezone(ANYWHERE_ON_EARTH).date())
    return Quota(today=left(phase.daily_quota, today), total=left(phase.total_quota, len(days)))


def require_quota(access: TaskAccess) -> None:
    """Refuse if the team has no quota left in the open phase."""
    left = quota_left(access, access.open_phase)
    if left.total == 0:
        raise QuotaError(f"Your team has used its whole quota for {access.task.title}.")
    if left.today == 0:
        raise QuotaError(
            f"Your team has used today's quota for {access.task.title}. A new day starts at"
            " midnight Anywhere on Earth (12:00 UTC)."
        )
