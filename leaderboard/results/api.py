"""Boards and pairs of systems in the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from leaderboard.models import Result
from leaderboard.policy.finding import find_task
from leaderboard.results import boards
from leaderboard.results.pair_reports import pair_report
from leaderboard.results.schemas import Chosen, Leaderboard
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import distinct_names
from leaderboard.web.pages import API_TASK
from leaderboard.web.responses import json_response
from scoring.reports import comparisons

router = Router(tags=["Results"])


def _method(board: boards.Board) -> dict[str, Any]:
    """How the pairs on the board's metric were tested, and on how many units."""
    if not board.metric:
        return {"method": None, "units": None}
    basis = board[board.metric].basis
    return {"method": basis.method, "units": basis.units and basis.units.count}


def _selection(board: boards.Board) -> dict[str, str]:
    """Which board an answer is about, with the defaults filled in."""
    return {
        "ranked_by": board.metric,
        "subset": board.subset.key,
        "phase": board.phase.slug if board.phase else "",
        "track": board.selection.track,
        "entries": "all" if board.selection.entries == "all" else "",
    }


@router.get(API_TASK + "/leaderboard", response=Leaderboard)
def read_leaderboard(
    request: HttpRequest, campaign: str, task: str, chosen: Query[Chosen]
) -> HttpResponse:
    """The board, best first. While the task takes submissions, scores are rounded as shown."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    names = distinct_names(board.entries)
    scores = comparisons.standings_json(board.comparison) if board.metric else [{} for _ in names]
    for spec, column in board.columns.items():
        unfinished = column.unfinished
        for row, signature in enumerate(column.signatures):
            scores[row][spec] |= {"signature": signature, "status": Result.Status.DONE}
            if cell := unfinished.get(row):
                scores[row][spec] |= {"status": cell.status, "reason": cell.reason}
    systems = []
    for at in board.order:
        entry = board.entries[at]
        systems.append(
            {
                "id": entry.key,
                "name": names[at],
                "team": entry.team,
                "primary": entry.primary,
                "constrained": entry.constrained,
                "baseline": entry.baseline,
                "system_type": entry.system_type,
                "scores": scores[at],
            }
        )
    return json_response(
        {
            "systems": systems,
            **_selection(board),
            "version": board.version.number,
            "significance": comparisons.method_json(board.comparison) if board.metric else {},
        }
    )


@router.get(API_TASK + "/pairs")
def list_pairs(
    request: HttpRequest, campaign: str, task: str, chosen: Query[Chosen]
) -> HttpResponse:
    """Every pair once, on one metric, as `mtscore compare` gives them."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    tested = board.comparison.pairs(board.metric) if board.metric else ()
    pairs = [pair._asdict() for pair in tested]
    return json_response({"pairs": pairs, **_method(board), **_selection(board)})


@router.get(API_TASK + "/pairs/{slug:first}/{slug:second}")
def read_pair(
    request: HttpRequest,
    campaign: str,
    task: str,
    first: str,
    second: str,
    chosen: Query[Chosen],
) -> HttpResponse:
    """Two submissions, by id, under every fitting test."""
    board = boards.board(find_task(request, campaign, task), Selection.from_query(request.GET))
    report = pair_report(board, first, second)
    pair = report.pair._asdict() | {
        "ci": report.difference.interval,
        "verdict": report.verdict,
        "wins": report.wins,
        "ties": report.ties,
        "losses": report.losses,
        "p_values": report.p_values,
    }
    return json_response(pair | _method(board) | _selection(board))
