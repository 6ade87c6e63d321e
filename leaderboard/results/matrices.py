"""The all-pairs matrix. A large one is shown a square at a time."""

from typing import Any

from django.http import HttpRequest
from django.utils.html import escape
from django.utils.safestring import SafeString

from leaderboard.web.choices import choices
from scoring.reports.comparisons import (
    BETTER,
    NOT_TESTED,
    UNDECIDED,
    WORSE,
    matrix_notes,
    pair_marks,
)
from scoring.reports.table import Probability
from scoring.significance.comparison import Comparison

SIDE = 30
# For each mark: its cell's class, and what it says of the row's system and the column's.
_MEANINGS = {
    BETTER: ("better", "is better than"),
    WORSE: ("worse", "is worse than"),
    UNDECIDED: ("undecided", "is not told apart from"),
    NOT_TESTED: ("untested", "was not tested against"),
}
_ESCAPED = {mark: escape(mark) for mark in _MEANINGS}


def _query_without_window(request: HttpRequest) -> str:
    """The request's filters, escaped, for the links to pairs."""
    kept = request.GET.copy()
    for name in ("rows", "columns"):
        kept.pop(name, None)
    return escape(f"?{kept.urlencode()}" if kept else "")


def matrix_window(
    request: HttpRequest,
    comparison: Comparison,
    metric: str,
    keys: list[str] | None = None,
    base: str = "",
) -> dict[str, Any]:
    """The template's context for the square of the matrix that the request asks for.

    With `keys`, each cell links to its pair's page under the board at `base`.
    """
    ranking = comparison.rankings[metric]
    order = ranking.order.tolist()
    blocks = {str(start + 1) if start else "": start for start in range(0, len(order), SIDE)}
    options = [
        (value, f"{start + 1}–{min(start + SIDE, len(order))}") for value, start in blocks.items()
    ]
    top = blocks.get(request.GET.get("rows", ""), 0)
    left = blocks.get(request.GET.get("columns", ""), 0)
    down, across = order[top : top + SIDE], order[left : left + SIDE]
    marks = pair_marks(ranking, down, across)
    is_ranked = (ranking.clusters > 0).tolist()
    names = {at: escape(comparison.names[at]) for at in [*down, *across]}
    query = _query_without_window(request)

    def cell(a: int, b: int, mark: str) -> str:
        # Joined by hand, as a template takes ten times as long over 900 cells. All is escaped.
        if a == b:
            return "<td></td>"
        kind, words = _MEANINGS[mark]
        label = f"{names[a]} {words} {names[b]}"
        if mark != NOT_TESTED:
            p = ranking.precision.p(ranking.p_adjusted.item(a, b))
            label += f"; p {Probability(p)!s}".replace("<", "&lt;")
        if keys is None or not (is_ranked[a] and is_ranked[b]):
            return f'<td class="{kind}" title="{label}">{_ESCAPED[mark]}</td>'
        address = f"{base}pairs/{keys[a]}/{keys[b]}/{query}"
        link = f'<a href="{address}" title="{label}" aria-label="{label}">{_ESCAPED[mark]}</a>'
        return f'<td class="{kind}">{link}</td>'

    def cells(a: int, marks: list[str]) -> SafeString:
        return SafeString("".join(cell(a, b, mark) for b, mark in zip(across, marks, strict=True)))

    rows = [
        {
            "place": place + 1,
            "name": comparison.names[a],
            "starts_cluster": place > top and ranking.starts_cluster(order[place - 1], a),
            "cells": cells(a, marks[place - top]),
        }
        for place, a in enumerate(down, top)
    ]
    return {
        "columns": [(place, comparison.names[b]) for place, b in enumerate(across, left + 1)],
        "rows": rows,
        "notes": matrix_notes(ranking),
        "filters": {
            name.capitalize(): choices(request, name, options, request.GET.get(name, ""))
            for name in ("rows", "columns")
        },
    }
