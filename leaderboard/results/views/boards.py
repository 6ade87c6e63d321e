"""A task's board, in its several forms."""

from math import isnan
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override

from leaderboard.models import Result
from leaderboard.models.fields import TestLabel
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import boards, charts, tables
from leaderboard.results.boards import Board
from leaderboard.results.folds import across_folds
from leaderboard.results.labels import board_labels, in_words
from leaderboard.results.matrices import matrix_window
from leaderboard.results.outlook import Backlog, Outlook
from leaderboard.results.selection import selected
from leaderboard.results.task_page import task_page
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.subsets import visible_subsets
from leaderboard.web.choices import Choice, choices
from leaderboard.web.pages import task_view
from leaderboard.web.responses import svg_response
from scoring.reports.comparisons import cluster_sentence
from scoring.reports.latex import escape
from scoring.reports.table import MISSING, Range, shown

PAGE_SIZE = 50
_PROGRESS_SECONDS = 3
_MARKS: dict[str, str] = {Result.Status.WAITING: "still to come", Result.Status.FAILED: "failed"}


class ShownCell(NamedTuple):
    value: str
    # Its interval, or why it has no value.
    note: str
    is_ranked: bool


class Row(NamedTuple):
    entry: Entry
    rank: str
    starts_cluster: bool
    scores: list[ShownCell]


def board_filters(
    request: HttpRequest, board: Board, with_subsets: bool = True
) -> dict[str, list[Choice]]:
    """The choices above a board, by their headings."""
    access = board.access
    selection = selected(request)
    metrics = [(spec, metric.title) for spec, metric in board.metrics.items()]
    subsets = [
        (subset.key, subset.title)
        for subset in visible_subsets(access).values()
        if with_subsets and board.metric and board.ranked_column.is_on(subset.key)
    ]
    phases = [(phase.slug, phase.title) for phase in access.phases]
    tracks = [("", "All"), ("constrained", "Constrained"), ("unconstrained", "Unconstrained")]
    entries = [("", "One for each team"), ("all", "Contrastive too")]
    return {
        "Rank by": choices(request, "metric", metrics, board.metric),
        "Test set": choices(request, "subset", subsets, board.subset.key),
        "Phase": choices(request, "phase", phases, board.phase.slug if board.phase else ""),
        "Track": choices(request, "track", tracks if board.has_tracks else [], selection.track),
        "Entries": choices(
            request, "entries", entries if board.has_contrastive else [], selection.entries
        ),
    }


def _paged(request: HttpRequest, board: Board) -> Page[int]:
    order = board.order
    if wanted := request.GET.get("q", "").strip().casefold():
        entries = board.entries
        order = [
            at for at in order if wanted in f"{entries[at].name}\n{entries[at].team}".casefold()
        ]
    return Paginator(order, PAGE_SIZE).get_page(request.GET.get("page"))


def _shown_column(board: Board, spec: str, systems: list[int]) -> list[ShownCell]:
    column = board.columns[spec]
    digits = column.description.decimals
    unfinished = column.unfinished
    cells = []
    for row, (value, low, high) in zip(systems, column.figures()[systems].tolist(), strict=True):
        note = "" if isnan(low) else f"{shown(low, digits)} to {shown(high, digits)}"
        if row in unfinished:
            note = _MARKS[unfinished[row].status]
        text = MISSING if isnan(value) else shown(value, digits)
        cells.append(ShownCell(text, note, is_ranked=spec == board.metric))
    return cells


def _rows(board: Board, systems: list[int]) -> list[Row]:
    if not board.metric:
        return [Row(board.entries[at], rank="", starts_cluster=False, scores=[]) for at in systems]
    ranking = board[board.metric]
    columns = [_shown_column(board, spec, systems) for spec in board.columns]
    return [
        Row(
            entry=board.entries[at],
            rank=str(Range.of(ranking.standings[at].rank)),
            starts_cluster=row > 0 and ranking.starts_cluster(systems[row - 1], at),
            scores=list(scores),
        )
        for row, (at, *scores) in enumerate(zip(systems, *columns, strict=True))
    ]


def _ranking_context(request: HttpRequest, board: Board) -> dict[str, Any]:
    sort_links = choices(request, "metric", [(spec, "") for spec in board.metrics], board.metric)
    return {
        "units": board[board.metric].basis.units,
        "unranked": board[board.metric].unranked,
        "notes": [*board.notes_on_unfinished(), *board.notes_on_coverage()],
        "test_term": board.ranked_column.test_name,
        "metrics": list(
            zip(board.metrics.values(), sort_links or [Choice("", "", True)], strict=True)
        ),
        "ranked_by": board.metrics[board.metric],
        "scored_segments": board.ranked_column.segments or board.subset.segments,
        "sentence": cluster_sentence(board.comparison, board.metric),
    }


def _board_context(request: HttpRequest, board: Board) -> dict[str, Any]:
    access = board.access
    page = _paged(request, board)
    label = (board.phase and board.phase.test_label) or access.task.test_label
    return {
        "subset": board.subset,
        "showing": in_words(board_labels(board)),
        "page": page,
        "rows": _rows(board, list(page)),
        **(_ranking_context(request, board) if board.metric else {}),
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
    board = boards.board(access, selected(request))
    outlooks = _outlooks(board)
    context = _board_context(request, board) | extras | {"outlooks": outlooks}
    response = task_page(request, access, "results/board.html", context)
    if outlooks:
        # Progress changes no revision, so visitors' copies must expire by themselves.
        patch_cache_control(response, private=True, no_cache=True, max_age=_PROGRESS_SECONDS)
    return response


def _outlooks(board: Board) -> list[Outlook]:
    cells = (cell for column in board.columns.values() for cell in column.unfinished.values())
    if not any(cell.status == Result.Status.WAITING for cell in cells):
        return []
    return Backlog().outlooks(board.version, {entry.submission_id for entry in board.entries})


@xframe_options_exempt
@csp_override(settings.SECURE_CSP | {"frame-ancestors": ["*"]})
def embed(request: HttpRequest, **slugs: str) -> HttpResponse:
    """The board for other sites to frame. It shows what a visitor sees, whoever is signed in."""
    request.user = AnonymousUser()
    return _embedded(request, **slugs)


@task_view
def _embedded(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.board(access, selected(request))
    return task_page(request, access, "results/embed.html", _board_context(request, board))


@task_view
def score_chart(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.board(access, selected(request))
    chart = charts.score_chart(board.comparison, board.metric, list(_paged(request, board)))
    return svg_response(chart.render(request.GET.get("theme", "light")))


@task_view
def matrix_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    board = boards.board(access, selected(request))
    if not board.metric:
        return task_page(request, access, "results/matrix.html", {"unscored": boards.UNSCORED})
    has_pairs = any(map(board.ranked_column.has_segments, range(len(board.entries))))
    keys = [entry.key for entry in board.entries] if has_pairs else None
    base = reverse("board", args=[access.campaign.slug, access.task.slug])
    context = {
        "matrix": matrix_window(request, board.comparison, board.metric, keys, base),
        "coverage": board.notes_on_coverage(board.metric),
        "has_links": keys is not None and board[board.metric].tested_pairs > 0,
        "showing": in_words(board_labels(board)),
        "test_term": board.ranked_column.test_name,
        "filters": board_filters(request, board),
    }
    return task_page(request, access, "results/matrix.html", context)


@task_view
def folds_page(request: HttpRequest, access: TaskAccess) -> HttpResponse:
    across = across_folds(access, selected(request))
    board = across.board
    context = {
        "table": tables.fold_table(across),
        "showing": in_words(board_labels(board)),
        "filters": board_filters(request, board, with_subsets=False),
    }
    return task_page(request, access, "results/folds.html", context)
