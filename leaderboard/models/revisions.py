"""A revision is replaced on every change, which is how cached pages are known to be stale."""

from collections.abc import Collection

from leaderboard.models.campaigns import Campaign
from leaderboard.models.fields import random_key
from leaderboard.models.tasks import Task


def lock_and_invalidate(campaign_id: int | None, only_tasks: Collection[int] | None = None) -> None:
    """Hold the campaign's row until the transaction ends, and outdate its cached pages.

    With `only_tasks`, which are ids, the pages of its other tasks stay.
    """
    if not campaign_id:
        return
    Campaign.objects.filter(pk=campaign_id).update(revision=random_key())
    tasks = Task.objects.filter(campaign=campaign_id)
    if only_tasks is not None:
        tasks = tasks.filter(pk__in=only_tasks)
    tasks.update(revision=random_key())
