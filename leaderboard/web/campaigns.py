"""The front page, and a campaign's own pages."""

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from leaderboard import policy
from leaderboard.policy import Access
from leaderboard.publishing import snapshots, tables
from leaderboard.publishing.labels import file_stem, in_words
from leaderboard.queries.access import each_task, viewer_of
from leaderboard.queries.boards import descriptions
from leaderboard.queries.overall import overall
from leaderboard.responses import attachment, table_response
from leaderboard.services import reports
from leaderboard.web.views import campaign_page, campaign_view, choices, selected
from scoring.human.correlation import STATISTICS
from scoring.readers.files import File
from scoring.significance.overall import METHODS

TABLES_ON_A_PAGE = 6


def home(request: HttpRequest) -> HttpResponse:
    campaigns = (
        policy.campaigns(viewer_of(request))
        .annotate(task_count=Count("tasks"))
        .order_by("-created")
    )
    return render(request, "board/home.html", {"campaigns": campaigns})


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
    return campaign_page(request, access, "campaign", context)


@campaign_view
def page(request: HttpRequest, access: Access, slug: str) -> HttpResponse:
    return campaign_page(
        request, access, "page", {"page": get_object_or_404(access.campaign.pages, slug=slug)}
    )


@campaign_view
def overall_page(request: HttpRequest, access: Access) -> HttpResponse:
    found = overall(access, selected(request))
    methods = [(name, METHODS[name].capitalize()) for name in found.methods]
    context = {
        "heading": "Overall ranking",
        "name": "overall",
        "table": tables.overall_table(access, found),
        "filters": {"Combine by": choices(request, "method", methods, found.method)},
        "showing": in_words(tables.overall_labels(access, found)),
        "terms": "overall",
    }
    return campaign_page(request, access, "campaign_table", context)


@campaign_view
def correlations_page(request: HttpRequest, access: Access) -> HttpResponse:
    selection = selected(request)
    context = {
        "heading": "Metrics and people",
        "name": "correlations",
        "table": tables.correlation_overview(access, selection),
        "filters": {
            "Statistic": choices(
                request, "statistic", STATISTICS.items(), selection.statistic or "pearson"
            )
        },
        "terms": " ".join(STATISTICS),
    }
    return campaign_page(request, access, "campaign_table", context)


@campaign_view
def table(request: HttpRequest, access: Access, name: str, extension: str) -> HttpResponse:
    with reports.waiting_up_to(reports.LONG_WAIT):
        found = tables.campaign_table(access, name, selected(request))
    return table_response(found, file_stem(found, access.campaign.slug, name), extension)


@campaign_view
def snapshot(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    found = get_object_or_404(access.campaign.snapshots, number=number)
    titles = list(enumerate(snapshots.frozen_titles(found), 1))
    page = Paginator(titles, TABLES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "snapshot": found,
        "contents": [(at, title, (at - 1) // TABLES_ON_A_PAGE + 1) for at, title in titles],
        "page": page,
        "tables": [(at, snapshots.frozen_table(found, at)) for at, _ in page],
    }
    return campaign_page(request, access, "snapshot", context)


@campaign_view
def snapshot_table(
    request: HttpRequest, access: Access, number: int, name: int, extension: str
) -> HttpResponse:
    found = get_object_or_404(access.campaign.snapshots, number=number)
    data = snapshots.frozen_file(found, f"{name}.{extension}")
    return attachment(File(f"{access.campaign.slug}.results-{number}.{name}.{extension}", data))
