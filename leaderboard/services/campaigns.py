"""The steps that end a campaign."""

from django.contrib.auth.models import User

from leaderboard.models import Campaign, Run
from leaderboard.services import queue
from leaderboard.services.changes import changing, record


def reveal_names(campaign: Campaign, who: object) -> None:
    with changing(campaign.pk):
        Campaign.objects.filter(pk=campaign.pk).update(anonymous=False)
        record(campaign.pk, who, "revealed the names in", campaign)


def start_export(campaign: Campaign, kind: str, user: User | None) -> Run:
    """Frozen results, the findings package or the static archive. A double click starts one."""
    with changing(campaign.pk):
        if running := campaign.runs.filter(kind=kind, status__in=Run.UNFINISHED).first():
            return running
        record(campaign.pk, user, "started", Run.Kind(kind).label)
        return queue.enqueue(kind, campaign=campaign, user=user)
