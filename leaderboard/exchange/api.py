"""Any table, through the API."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from leaderboard.exchange.schemas import ChosenCampaignTable, ChosenTable
from leaderboard.exchange.tables import campaign_table, task_table
from leaderboard.policy.finding import find_campaign, find_task
from leaderboard.results.labels import file_stem
from leaderboard.results.selection import Selection
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import table_response

router = Router(tags=["Tables"])


@router.get("/campaigns/{slug:campaign}/tables/{slug:name}")
def read_campaign_table(
    request: HttpRequest, campaign: str, name: str, chosen: Query[ChosenCampaignTable]
) -> HttpResponse:
    """A table across the campaign's tasks: overall or correlations."""
    table = campaign_table(
        find_campaign(request, campaign), name, Selection.from_query(request.GET)
    )
    return table_response(table, file_stem(table, campaign, name), chosen.format)


@router.get(API_TASK + "/tables/{slug:name}")
def read_task_table(
    request: HttpRequest, campaign: str, task: str, name: str, chosen: Query[ChosenTable]
) -> HttpResponse:
    """Any table: ranking, matrix, pairs, folds, human, human-matrix, human-pairs, correlations,
    segment-correlations or metric-comparison."""
    table = task_table(find_task(request, campaign, task), name, Selection.from_query(request.GET))
    return table_response(table, file_stem(table, campaign, task, name), chosen.format)
