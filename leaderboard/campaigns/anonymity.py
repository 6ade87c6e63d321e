"""End a campaign's anonymity."""

from leaderboard.campaigns.changes import changing, record
from leaderboard.models import Campaign


def reveal_names(campaign: Campaign, who: object) -> None:
    with changing(campaign.pk):
        Campaign.objects.filter(pk=campaign.pk).update(anonymous=False)
        record(campaign.pk, who, "revealed the names in", campaign)
