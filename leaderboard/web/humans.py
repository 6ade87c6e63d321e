"""The human ranking, and how well the metrics agree with it."""

from django.http import HttpRequest, HttpResponse

from leaderboard.models import Submission
from leaderboard.policy import TaskAccess
from leaderboard.publishing import charts, tables
from leaderboard.publishing.correlations import ALL, correlations
from leaderboard.publishing.labels import in_words
from leaderboard.queries.humans import criteria, human_ranking
from leaderboard.responses import svg_response
from leaderboard.web.matrices import matrix_window
from leaderboard.web.views import Choice, choices, selected, task_page, task_view
from scoring.human.ranking import HUMAN


def _criteria(request: HttpRequest, task: TaskAccess, current: str) -> list[Choice]:
    return choices(request, "criterion", [(name, name) for name in criteria(task)], current)


@task_view
def human_page(request: HttpRequest, task: TaskAccess) -> HttpResponse:
    found = human_ranking(task, selected(request).criterion)
    context = {
        "table": tables.human_table(task, found),
        "matrix": matrix_window(request, found.comparison, HUMAN)
        if found.scores.kind != "system"
        else None,
        "filters": {"Criterion": _criteria(request, task, found.scores.criterion)},
    }
    return task_page(request, task, "human", context)


@task_view
def human_chart(request: HttpRequest, task: TaskAccess) -> HttpResponse:
    chart = charts.score_chart(human_ranking(task, selected(request).criterion).comparison, HUMAN)
    return svg_response(chart.render(request.GET.get("theme", "light")))


@task_view
def correlations_page(request: HttpRequest, task: TaskAccess) -> HttpResponse:
    selection = selected(request)
    found = correlations(task, selection)
    types = {entry.system_type for entry in found.entries.values()}
    scopes = [("", "As on the board"), ("judged", "Judged segments only")]
    context = {
        "system_level": tables.correlation_table(found, "system"),
        "segment_level": tables.correlation_table(found, "segment"),
        "comparison": tables.metric_pair_table(found),
        "showing": in_words(tables.correlation_labels(found, beside_all=True)),
        "omission": found.omission,
        "scatters": [(spec, found.titles[spec]) for spec in found.agreements[ALL].points],
        "types": [
            (value, title) for value, title in Submission.SystemType.choices if value in types
        ],
        "entries": found.entries,
        "selection": selection,
        "filters": {
            "Criterion": _criteria(request, task, found.criterion),
            "Metric scores": choices(request, "segments", scopes, selection.segments),
        },
    }
    return task_page(request, task, "correlations", context)


@task_view
def scatter_chart(request: HttpRequest, task: TaskAccess) -> HttpResponse:
    selection = selected(request)
    chart = charts.scatter_chart(
        correlations(task, selection), selection.metric or task.version.spec["metrics"][0]
    )
    return svg_response(chart.render(request.GET.get("theme", "light")))
