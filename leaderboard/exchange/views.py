"""Tables as downloads, and frozen results."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.exchange import snapshots
from leaderboard.exchange.tables import campaign_table, task_table
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.labels import file_stem
from leaderboard.results.selection import selected
from leaderboard.web.pages import campaign_page, campaign_view, task_view
from leaderboard.web.responses import attachment, table_response
from scoring.readers.files import File

TABLES_ON_A_PAGE = 6


@campaign_view
def campaign_table_file(
    request: HttpRequest, in_campaign: CampaignAccess, name: str, extension: str
) -> HttpResponse:
    table = campaign_table(in_campaign, name, selected(request))
    return table_response(table, file_stem(table, in_campaign.campaign.slug, name), extension)


@campaign_view
def snapshot(request: HttpRequest, in_campaign: CampaignAccess, number: int) -> HttpResponse:
    """The page of frozen results, a few tables at a time."""
    frozen = get_object_or_404(in_campaign.campaign.snapshots, number=number)
    titles = list(enumerate(snapshots.frozen_titles(frozen), 1))
    page = Paginator(titles, TABLES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "snapshot": frozen,
        "contents": [(at, title, (at - 1) // TABLES_ON_A_PAGE + 1) for at, title in titles],
        "page": page,
        "tables": [(at, snapshots.frozen_table(frozen, at)) for at, _ in page],
    }
    return campaign_page(request, in_campaign, "exchange/snapshot.html", context)


@campaign_view
def snapshot_table(
    request: HttpRequest, in_campaign: CampaignAccess, number: int, name: int, extension: str
) -> HttpResponse:
    frozen = get_object_or_404(in_campaign.campaign.snapshots, number=number)
    data = snapshots.frozen_file(frozen, f"{name}.{extension}")
    return attachment(
        File(f"{in_campaign.campaign.slug}.results-{number}.{name}.{extension}", data)
    )


@task_view
def task_table_file(
    request: HttpRequest, access: TaskAccess, name: str, extension: str
) -> HttpResponse:
    table = task_table(access, name, selected(request))
    return table_response(
        table, file_stem(table, access.campaign.slug, access.task.slug, name), extension
    )
