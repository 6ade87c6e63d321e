"""The page of a campaign's ranking across its tasks."""

from django.http import HttpRequest, HttpResponse

from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.results import tables
from leaderboard.results.labels import in_words
from leaderboard.results.overall import overall
from leaderboard.results.selection import selected
from leaderboard.web.choices import choices
from leaderboard.web.pages import campaign_page, campaign_view
from scoring.significance.overall import METHODS


@campaign_view
def overall_page(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    combined = overall(in_campaign, selected(request))
    methods = [(name, METHODS[name].capitalize()) for name in combined.methods]
    context = {
        "heading": "Overall ranking",
        "name": "overall",
        "table": tables.overall_table(in_campaign, combined),
        "filters": {"Combine by": choices(request, "method", methods, combined.method)},
        "showing": in_words(tables.overall_labels(in_campaign, combined)),
        "terms": "overall",
    }
    return campaign_page(request, in_campaign, "results/campaign_table.html", context)
