"""The transaction around every change to a campaign, and the record of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from leaderboard.models import AuditEntry, Campaign
from leaderboard.models.fields import random_key


def lock_and_invalidate(campaign_id: int | None) -> None:
    """Outdate the campaign's cached pages, and hold its row until the transaction ends."""
    if campaign_id:
        Campaign.objects.filter(pk=campaign_id).update(revision=random_key())


@contextmanager
def changing(campaign_id: int | None) -> Iterator[None]:
    """Changes to one campaign take turns, so quotas are exact and no two locks can cross."""
    with transaction.atomic():
        lock_and_invalidate(campaign_id)
        yield


def record(
    campaign_id: int | None, who: object, action: str, subject: object, changes: str = ""
) -> None:
    AuditEntry.objects.create(
        campaign_id=campaign_id,
        who=str(who or "the site"),
        action=action,
        subject=str(subject),
        changes=changes,
    )
