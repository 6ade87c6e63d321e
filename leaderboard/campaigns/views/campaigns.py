"""The front page, and a campaign's own pages."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from leaderboard.policy import viewers
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task, viewer_of
from leaderboard.tasks.facts import descriptions
from leaderboard.web.pages import campaign_page, campaign_view


def home(request: HttpRequest) -> HttpResponse:
    campaigns = (
        viewers.campaigns(viewer_of(request))
        .annotate(task_count=Count("tasks"))
        .order_by("-created")
    )
    return render(request, "campaigns/home.html", {"campaigns": campaigns})


@campaign_view
def campaign(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    """A campaign's own page: its tasks, phases and frozen results."""
    tasks = each_task(in_campaign)
    judged = in_campaign.campaign.tasks.filter(versions__imported__is_human=True).values_list(
        "pk", flat=True
    )
    shown = {access.task.pk for access in tasks if access.sees_human and access.sees_final_scores}
    context = {
        "tasks": [(access, descriptions(access.version).values()) for access in tasks],
        "has_correlations": not shown.isdisjoint(judged),
        "snapshots": in_campaign.campaign.snapshots.all(),
    }
    return campaign_page(request, in_campaign, "campaigns/campaign.html", context)


@campaign_view
def page(request: HttpRequest, in_campaign: CampaignAccess, slug: str) -> HttpResponse:
    """One of the Markdown pages that the organizers wrote."""
    return campaign_page(
        request,
        in_campaign,
        "campaigns/page.html",
        {"page": get_object_or_404(in_campaign.campaign.pages, slug=slug)},
    )
