"""The all-pairs matrix. A large one is shown a square at a time."""

from typing import Any

from django.http import HttpRequest
from django.utils.html import escape
from django.utils.safestring import SafeString

from leaderboard.web.views import choices
from scoring.reports.comparisons import BETTER, MATRIX_LEGEND, UNDECIDED, WORSE
from scoring.reports.table import probability, shown
from scoring.significance.comparison import Comparison

SIDE = 30
_MARKS = {"better": escape(BETTER), "worse": escape(WORSE), "undecided": UNDECIDED}
_WORDS = {
    "better": "is better than",
    "worse": "is worse than",
    "undecided": "is not told apart from",
}


def matrix_window(
    request: HttpRequest,
    comparison: Comparison,
    metric: str,
    keys: list[str] | None = None,
    base: str = "",
) -> dict[str, Any]:
    """With `keys`, each cell links to its pair's page under the board at `base`."""
    ranking = comparison.rankings[metric]
    order = ranking.order.tolist()
    blocks = {str(start + 1) if start else "": start for start in range(0, len(order), SIDE)}
    options = [
        (value, f"{start + 1}–{min(start + SIDE, len(order))}") for value, start in blocks.items()
    ]
    top, left = (blocks.get(request.GET.get(name, ""), 0) for name in ("rows", "columns"))
    across = order[left : left + SIDE]
    names = {at: escape(comparison.names[at]) for at in [*order[top : top + SIDE], *across]}
    kept = request.GET.copy()
    for name in ("rows", "columns"):
        kept.pop(name, None)
    query = escape(f"?{kept.urlencode()}" if kept else "")

    def cell(a: int, b: int) -> str:
        # Joined by hand, as a template takes ten times as long over 900 cells. All is escaped.
        if a == b:
            return "<td></td>"
        kind = "better" if ranking.beats[a, b] else "worse" if ranking.beats[b, a] else "undecided"
        p = float(ranking.p_adjusted[a, b])
        figure = shown(probability(p if p == p else None), 3).replace("<", "&lt;")
        label = f"{names[a]} {_WORDS[kind]} {names[b]}; p {figure}"
        if keys is None or p != p:
            return f'<td class="{kind}" title="{label}">{_MARKS[kind]}</td>'
        address = f"{base}pairs/{keys[a]}/{keys[b]}/{query}"
        link = f'<a href="{address}" title="{label}" aria-label="{label}">{_MARKS[kind]}</a>'
        return f'<td class="{kind}">{link}</td>'

    rows = [
        {
            "place": place + 1,
            "name": comparison.names[a],
            "starts_cluster": place > top
            and ranking.clusters[a] != ranking.clusters[order[place - 1]],
            "cells": SafeString("".join(cell(a, b) for b in across)),
        }
        for place, a in enumerate(order[top : top + SIDE], top)
    ]
    return {
        "columns": [(place, comparison.names[b]) for place, b in enumerate(across, left + 1)],
        "rows": rows,
        "legend": MATRIX_LEGEND,
        "method": f"{ranking.metric.title}: {comparison.method_of(metric)}.",
        "filters": {
            name.capitalize(): choices(request, name, options, request.GET.get(name, ""))
            for name in ("rows", "columns")
        },
    }
