"""Human rankings and correlations in the API."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from leaderboard.judgments.correlations import correlations
from leaderboard.judgments.ranking import human_ranking
from leaderboard.judgments.schemas import Judged
from leaderboard.policy.finding import find_task
from leaderboard.results.selection import Selection
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import json_response
from scoring.reports import human

router = Router(tags=["Judgments"])


@router.get(API_TASK + "/human")
def read_human_ranking(
    request: HttpRequest, campaign: str, task: str, criterion: str = ""
) -> HttpResponse:
    """The human ranking, once it is published."""
    ranking = human_ranking(find_task(request, campaign, task), criterion)
    return json_response(human.human_json(ranking.scores, ranking.comparison))


@router.get(API_TASK + "/correlations")
def read_correlations(
    request: HttpRequest, campaign: str, task: str, chosen: Query[Judged]
) -> HttpResponse:
    """How well each metric agrees with people; `left_out` has the same without some systems."""
    correlated = correlations(find_task(request, campaign, task), Selection.from_query(request.GET))
    overall, *partial = (
        human.correlations_json([agreement]) for agreement in correlated.agreements.values()
    )
    document = overall | {"judged_only": correlated.is_judged_only}
    if partial:
        document["left_out"] = partial[0] | {"systems": correlated.omission}
    return json_response(document)
