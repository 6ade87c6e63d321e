"""The human ranking, and how well the metrics agree with it."""

from django.http import HttpRequest, HttpResponse

from leaderboard.judgments.charts import scatter_chart
from leaderboard.judgments.correlations import ALL, correlations
from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.judgments.tables import (
    correlation_labels,
    correlation_overview,
    correlation_table,
    human_table,
    metric_pair_table,
)
from leaderboard.models import Submission
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import charts
from leaderboard.results.labels import in_words
from leaderboard.results.matrices import matrix_window
from leaderboard.results.selection import selected
from leaderboard.results.task_page import task_page
from leaderboard.web.choices import Choice, choices
from leaderboard.web.pages import campaign_page, campaign_view, task_view
from leaderboard.web.responses import svg_response
from scoring.human.correlation import STATISTICS
from scoring.human.ranking import HUMAN


def _criteria(request: HttpRequest, access: TaskAccess, current: str) -> list[Choice]:
    return choices(request, "criterion", [(name, name) for name in criteria(access)], current)


@task_view
def human_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    ranking = human_ranking(access, selected(request).criterion)
    context = {
        "table": human_table(access, ranking),
        "matrix": matrix_window(request, ranking.comparison, HUMAN)
        if ranking.scores.kind != "system"
        else None,
        "filters": {"Criterion": _criteria(request, access, ranking.scores.criterion)},
    }
    return task_page(request, access, "judgments/human.html", context)


@task_view
def human_chart(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    chart = charts.score_chart(human_ranking(access, selected(request).criterion).comparison, HUMAN)
    return svg_response(chart.render(request.GET.get("theme", "light")))


@task_view
def correlations_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    selection = selected(request)
    correlated = correlations(access, selection)
    types = {entry.system_type for entry in correlated.entries.values()}
    scopes = [("", "As on the board"), ("judged", "Judged segments only")]
    context = {
        "system_level": correlation_table(correlated, "system"),
        "segment_level": correlation_table(correlated, "segment"),
        "comparison": metric_pair_table(correlated),
        "showing": in_words(correlation_labels(correlated, beside_all=True)),
        "has_metrics": bool(correlated.metrics),
        "omission": correlated.omission,
        "scatters": [(spec, correlated.titles[spec]) for spec in correlated.agreements[ALL].points],
        "types": [
            (value, title) for value, title in Submission.SystemType.choices if value in types
        ],
        "entries": correlated.entries,
        "selection": selection,
        "filters": {
            "Criterion": _criteria(request, access, correlated.criterion),
            "Metric scores": choices(request, "segments", scopes, selection.segments),
        },
    }
    return task_page(request, access, "judgments/correlations.html", context)


@task_view
def scatter_plot(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    selection = selected(request)
    correlated = correlations(access, selection)
    chart = scatter_chart(correlated, selection.metric or next(iter(correlated.metrics), ""))
    return svg_response(chart.render(request.GET.get("theme", "light")))


@campaign_view
def overview_page(request: HttpRequest, in_campaign: CampaignAccess) -> HttpResponse:
    """The metrics' agreement with people, across a campaign's tasks."""
    selection = selected(request)
    context = {
        "heading": "Metrics and people",
        "name": "correlations",
        "table": correlation_overview(in_campaign, selection),
        "filters": {
            "Statistic": choices(
                request, "statistic", STATISTICS.items(), selection.statistic or "pearson"
            )
        },
        "terms": " ".join(STATISTICS),
    }
    return campaign_page(request, in_campaign, "results/campaign_table.html", context)
