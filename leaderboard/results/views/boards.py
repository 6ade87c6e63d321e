"""A task's board, in its several forms."""

from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override

from leaderboard.models.fields import TestLabel
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import boards, charts, tables
from leaderboard.results.boards import Board
from leaderboard.results.labels import board_labels, in_words
from leaderboard.results.matrices import matrix_window
from leaderboard.results.pair_reports import has_pairs
from leaderboard.results.selection import selected
from leaderboard.results.task_page import task_page
from leaderboard.submissions.entries import Entry
from leaderboard.web.choices import Choice, choices
from leaderboard.web.pages import task_view
from leaderboard.web.responses import svg_response
from scoring.reports.comparisons import cluster_sentence
from scoring.reports.latex import escape
from scoring.reports.table import MISSING, Range, shown
from scoring.significance.procedure import name_in_use

PAGE_SIZE = 50


class Row(NamedTuple):
    entry: Entry
    rank: str
    starts_cluster: bool
    # For each metric: the score, its interval, and whether the board is ranked by it.
    scores: list[tuple[str, str, bool]]


def board_filters(
    request: HttpRequest, board: Board, with_subsets: bool = True
) -> dict[str, list[Choice]]:
    access, selection = board.access, selected(request)
    metrics = [(spec, metric.title) for spec, metric in board.metrics.items()]
    subsets = [
        (subset.key, subset.title)
        for subset in boards.visible_subsets(access).values()
        if with_subsets
    ]
    phases = [(phase.slug, phase.title) for phase in access.phases]
    tracks = [("", "All"), ("constrained", "Constrained"), ("unconstrained", "Unconstrained")]
    entries = [("", "One for each team"), ("all", "Contrastive too")]
    filters = {
        "Rank by": choices(request, "metric", metrics, board.metric),
        "Test set": choices(request, "subset", subsets, board.subset.key),
        "Phase": choices(request, "phase", phases, board.phase.slug if board.phase else ""),
        "Track": choices(request, "track", tracks if board.has_tracks else [], selection.track),
        "Entries": choices(
            request, "entries", entries if board.has_contrastive else [], selection.entries
        ),
    }
    if board.metric in board.columns:
        # Not every subset has every column, and only those that have this one are offered.
        present = set(
            board.version.imported.filter(metric=board.metric).values_list("subset", flat=True)
        )
        filters["Test set"] = choices(
            request, "subset", [each for each in subsets if each[0] in present], board.subset.key
        )
    return filters


def _test_term(board: Board) -> str:
    """The glossary's entry for the test behind the board, if there is one."""
    ranking, column = board[board.metric], board.columns.get(board.metric)
    if not ranking.basis.is_tested:
        return ""
    if column and column.is_human:
        return str(column.facts["test"])
    return name_in_use(ranking.procedure.test, ranking.basis.units)


def _paged(request: HttpRequest, board: Board) -> Page[int]:
    order: list[int] = board[board.metric].order.tolist()
    if wanted := request.GET.get("q", "").strip().casefold():
        entries = board.entries
        order = [
            at for at in order if wanted in f"{entries[at].name}\n{entries[at].team}".casefold()
        ]
    return Paginator(order, PAGE_SIZE).get_page(request.GET.get("page"))


def _rows(board: Board, systems: list[int]) -> list[Row]:
    ranking = board[board.metric]
    columns = []
    for spec, metric in board.metrics.items():
        digits = metric.decimals
        columns.append(
            [
                (
                    shown(value, digits) if value == value else MISSING,
                    f"{shown(low, digits)} to {shown(high, digits)}" if low == low else "",
                    spec == board.metric,
                )
                for value, low, high in board.figures(spec, systems).tolist()
            ]
        )
    return [
        Row(
            board.entries[at],
            str(Range.of(ranking.standings[at].rank)),
            row > 0 and ranking.starts_cluster(systems[row - 1], at),
            list(scores),
        )
        for row, (at, *scores) in enumerate(zip(systems, *columns, strict=True))
    ]


def _board_context(request: HttpRequest, access: TaskAccess) -> dict[str, Any]:
    board = boards.board(access, selected(request))
    page = _paged(request, board)
    label = (board.phase and board.phase.test_label) or access.task.test_label
    sort_links = choices(request, "metric", [(spec, "") for spec in board.metrics], board.metric)
    return {
        "subset": board.subset,
        "units": board[board.metric].basis.units,
        "unranked": board[board.metric].unranked,
        "showing": in_words(board_labels(board)),
        "test_term": _test_term(board),
        "page": page,
        "rows": _rows(board, list(page)),
        "metrics": list(
            zip(board.metrics.values(), sort_links or [Choice("", "", True)], strict=True)
        ),
        "ranked_by": board.metrics[board.metric],
        "sentence": cluster_sentence(board.comparison, board.metric),
        "shows": access.shows(board.phase),
        "test_label": TestLabel(label).label if label else "",
        "has_teams": any(entry.team != entry.name for entry in board.entries),
        "filters": board_filters(request, board),
    }


@task_view
def board_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    slugs = [access.campaign.slug, access.task.slug]
    title = escape(f"{access.campaign.title}: {access.task.title}", any_engine=False)
    citation = (
        f"@misc{{{'-'.join(slugs)},\n  title = {{{{{title}}}}},\n"
        f"  year = {access.version.created.year},\n"
        f"  note = {{Leaderboard, version {access.version.number}}},\n"
        f"  url = {{{settings.SITE_URL}{reverse('board', args=slugs)}}}\n}}"
    )
    extras = {
        "citation": citation,
        "embed_address": settings.SITE_URL + reverse("embed", args=slugs),
    }
    return task_page(
        request, access, "results/board.html", _board_context(request, access) | extras
    )


@xframe_options_exempt
@csp_override(settings.SECURE_CSP | {"frame-ancestors": ["*"]})
def embed(request: HttpRequest, **slugs: str) -> HttpResponse:
    """Other sites may frame it, so it shows what a visitor sees, whoever is signed in."""
    request.user = AnonymousUser()
    return _embedded(request, **slugs)


@task_view
def _embedded(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    return task_page(request, access, "results/embed.html", _board_context(request, access))


@task_view
def score_chart(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.board(access, selected(request))
    chart = charts.score_chart(board.comparison, board.metric, list(_paged(request, board)))
    return svg_response(chart.render(request.GET.get("theme", "light")))


@task_view
def matrix_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.board(access, selected(request))
    keys = [entry.key for entry in board.entries] if has_pairs(board) else None
    base = reverse("board", args=[access.campaign.slug, access.task.slug])
    context = {
        "matrix": matrix_window(request, board.comparison, board.metric, keys, base),
        "has_links": keys is not None and board[board.metric].tested_pairs > 0,
        "showing": in_words(board_labels(board)),
        "test_term": _test_term(board),
        "filters": board_filters(request, board),
    }
    return task_page(request, access, "results/matrix.html", context)


@task_view
def folds_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.folds(access, selected(request))[0]
    context = {
        "table": tables.folds(access, selected(request)),
        "showing": in_words(board_labels(board)),
        "filters": board_filters(request, board, with_subsets=False),
    }
    return task_page(request, access, "results/folds.html", context)
