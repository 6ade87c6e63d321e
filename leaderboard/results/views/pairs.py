"""A pair's page."""

from django.http import HttpRequest, HttpResponse

from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import boards, charts, segments
from leaderboard.results.labels import board_labels, file_stem, in_words
from leaderboard.results.pair_reports import pair_report
from leaderboard.results.selection import selected
from leaderboard.results.task_page import task_page
from leaderboard.web.choices import choices
from leaderboard.web.pages import task_view
from leaderboard.web.responses import svg_response, table_response
from scoring.languages import writing_direction
from scoring.reports.table import Estimate, probability


@task_view
def pair_page(request: HttpRequest, access: TaskAccess, first: str, second: str) -> HttpResponse:
    board = boards.board(access, selected(request))
    report = pair_report(board, first, second)
    rows = [board.find(first), board.find(second)]
    standings = [board.comparison.standing(row, board.metric) for row in rows]
    comparable = [
        (spec, board.metrics[spec].title)
        for spec in access.version.spec["metrics"]
        if all(map(board.columns[spec].has_segments, rows))
    ]
    context = {
        "report": report,
        "metric": board.metrics[board.metric],
        "subset": board.subset,
        "scored_segments": board.ranked_column.segments,
        "coverage": board.notes_on_coverage(board.metric),
        "showing": in_words(board_labels(board)),
        "method": board.comparison.method_of(board.metric),
        "sides": [
            (entry, Estimate(standing.value, standing.ci))
            for entry, standing in zip(report.entries, standings, strict=True)
        ],
        "p_adjusted": probability(report.pair.p_adjusted),
        "direction": writing_direction(access.version.facts["languages"][1]),
        "filters": {"Metric": choices(request, "metric", comparable, board.metric)},
    }
    if segments.may_read(board, report.entries):
        order = request.GET.get("order", "")
        errors = segments.marked_errors(board, report.entries)
        page, shown = segments.segment_page(
            board,
            report.entries,
            errors,
            request.GET.get("q", ""),
            order,
            request.GET.get("page", ""),
        )
        orders = [
            ("", f"{report.pair.a} ahead"),
            ("second", f"{report.pair.b} ahead"),
            ("line", "By line"),
        ]
        context |= {
            "page": page,
            "segments": shown,
            "errors_by": errors and errors.metric,
            "orders": {"Order": choices(request, "order", orders, order)},
        }
    return task_page(request, access, "results/pair.html", context)


@task_view
def pair_chart(
    request: HttpRequest, access: TaskAccess, first: str, second: str, name: str
) -> HttpResponse:
    board = boards.board(access, selected(request))
    chart = charts.pair_chart(
        pair_report(board, first, second), board.metrics[board.metric].title, name
    )
    return svg_response(chart.render(request.GET.get("theme", "light")))


@task_view
def pair_table(
    request: HttpRequest, access: TaskAccess, first: str, second: str, extension: str
) -> HttpResponse:
    report = pair_report(boards.board(access, selected(request)), first, second)
    stem = file_stem(report.tests, access.task.slug, first, second)
    return table_response(report.tests, stem, extension)
