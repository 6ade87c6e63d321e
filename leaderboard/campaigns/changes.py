"""The transaction around every change to a campaign, and the record of it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction

from leaderboard.models import AuditEntry
from leaderboard.models.revisions import lock_and_invalidate


@contextmanager
def changing(campaign_id: int | None, only_tasks: Collection[int] | None = None) -> Iterator[None]:
    """Open a transaction in which to change a campaign; see `lock_and_invalidate`.

    Changes to one campaign take turns, so quotas are exact and no two locks can cross.
    """
    with transaction.atomic():
        lock_and_invalidate(campaign_id, only_tasks)
        yield


def record(
    campaign_id: int | None, who: object, action: str, subject: object, changes: str = ""
) -> None:
    """Add a line to the audit log. `who` is an account, a text, or None for the site itself."""
    AuditEntry.objects.create(
        campaign_id=campaign_id,
        who=str(who or "the site"),
        action=action,
        subject=str(subject),
        changes=changes,
    )
