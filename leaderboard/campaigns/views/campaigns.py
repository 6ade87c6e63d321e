"""The front page, and a campaign's own pages."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from leaderboard.policy import viewers
from leaderboard.policy.campaign_access import Access
from leaderboard.policy.finding import each_task, viewer_of
from leaderboard.results.boards import descriptions
from leaderboard.web.pages import campaign_page, campaign_view


def home(request: HttpRequest) -> HttpResponse:
    campaigns = (
        viewers.campaigns(viewer_of(request))
        .annotate(task_count=Count("tasks"))
        .order_by("-created")
    )
    return render(request, "campaigns/home.html", {"campaigns": campaigns})


@campaign_view
def campaign(request: HttpRequest, access: Access) -> HttpResponse:
    tasks = each_task(access)
    judged = access.campaign.tasks.filter(versions__columns__is_human=True).values_list(
        "pk", flat=True
    )
    shown = {task.task.pk for task in tasks if task.sees_human and task.sees_final_scores}
    context = {
        "tasks": [(task, descriptions(task.version).values()) for task in tasks],
        "has_correlations": not shown.isdisjoint(judged),
        "snapshots": access.campaign.snapshots.all(),
    }
    return campaign_page(request, access, "campaigns/campaign.html", context)


@campaign_view
def page(request: HttpRequest, access: Access, slug: str) -> HttpResponse:
    return campaign_page(
        request,
        access,
        "campaigns/page.html",
        {"page": get_object_or_404(access.campaign.pages, slug=slug)},
    )
