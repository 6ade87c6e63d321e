"""One pair of systems in full."""

from dataclasses import dataclass

import numpy as np
from django.http import Http404
from django.utils.text import capfirst

from leaderboard.models import Run
from leaderboard.queries.boards import Board
from leaderboard.queries.entries import Entry
from leaderboard.queries.rankings import at_precision
from leaderboard.queries.segments import may_read
from leaderboard.services import reports
from scoring.reports.comparisons import verdict
from scoring.reports.highlighting import Advantage
from scoring.reports.table import Cell, Column, Estimate, Table, probability
from scoring.significance.comparison import Pair
from scoring.significance.power import detectable_difference, effect_name, segments_needed
from scoring.significance.procedure import TESTS
from scoring.significance.ranking import UNTESTED, three_digits

# While a task is open, counts are no finer than its scores: one part in this many.
_FINEST_SHARE = 10_000
Histogram = dict[str, list[float]]


@dataclass(frozen=True)
class PairReport:
    entries: list[Entry]
    pair: Pair
    verdict: str
    difference: Estimate
    effect: str
    wins: int
    ties: int
    losses: int
    detectable: float | None
    segments_needed: int | None
    p_values: dict[str, float | None]
    tests: Table
    resampled: Histogram
    # For those who may see the references.
    segments: Histogram | None
    ngrams: list[list[Advantage]]
    ngram_segments: int


def has_pairs(board: Board) -> bool:
    column = board.columns.get(board.metric)
    return not column or not (column.is_human or column.facts["method"] == UNTESTED)


def pair_report(board: Board, first: str, second: str) -> PairReport:
    a, b = board.find(first), board.find(second)
    entries, metric = [board.entries[a], board.entries[b]], board.metrics[board.metric]
    ids, column = [entry.submission_id for entry in entries], board.columns.get(board.metric)
    if a == b or not has_pairs(board) or (column and not set(ids) <= set(column.places)):
        raise Http404("These two cannot be compared on this metric.")
    with_ngrams = may_read(board, entries) and board.version.spec["kind"] == "translation"
    arguments: dict[str, object] = {
        "submissions": ids,
        "metric": board.metric,
        "view": board.view.key,
    }
    arguments |= {"ngrams": with_ngrams, "column": column and column.key}
    (found,) = reports.obtain([reports.Request(Run.Kind.PAIR, board.version, arguments)])

    exact = board.task.sees_exact_scores
    pair = board.comparison.pair(a, b, board.metric)
    interval = (
        found["interval"] and at_precision(np.array(found["interval"]), metric, exact).tolist()
    )
    step = 1 if exact else -(-board.view.segments // _FINEST_SHARE)
    wins, ties, losses = (round(count / step) * step for count in found["counts"])
    error = float(board[board.metric].pairs["error"][a, b])
    detectable = detectable_difference(error, board.procedure.alpha) if error > 0 else None
    p_values = {
        name: p if exact or p is None else three_digits(p) for name, p in found["tests"].items()
    }
    needed = None
    if detectable and pair.difference and abs(pair.difference) < detectable:
        needed = int(
            float(f"{segments_needed(pair.difference, detectable, board.view.segments):.2g}")
        )
    return PairReport(
        entries=entries,
        pair=pair,
        verdict=verdict(pair, metric),
        difference=Estimate(pair.difference, (interval[0], interval[1]) if interval else None),
        effect="undefined" if pair.effect_size is None else effect_name(pair.effect_size),
        wins=wins,
        ties=ties,
        losses=losses,
        detectable=detectable,
        segments_needed=needed,
        p_values=p_values,
        tests=_test_table(board, pair, p_values),
        resampled={
            "counts": found["resampled"]["counts"],
            "edges": _edges(found["resampled"]["edges"], metric.decimals, exact),
        },
        segments=found["segments"] if board.task.sees_details else None,
        ngrams=[[Advantage(*each) for each in side] for side in found.get("ngrams", ())],
        ngram_segments=found.get("ngram_segments", 0),
    )


def _edges(edges: list[float], decimals: int, exact: bool) -> list[float]:
    if exact:
        return edges
    low, high = np.floor(edges[0] * 10**decimals), np.ceil(edges[-1] * 10**decimals)
    return list(np.linspace(low, max(high, low + 1), len(edges)) / 10**decimals)


def _test_table(board: Board, pair: Pair, tests: dict[str, float | None]) -> Table:
    rows: list[list[Cell]] = [
        [
            capfirst(TESTS[name].title),
            "paired" if TESTS[name].paired else "unpaired",
            probability(tests[name]),
        ]
        for name in TESTS
        if name in tests
    ]
    note = (
        f"Each is two-sided, by {board.comparison.unit}, and uncorrected. Unpaired tests ignore"
        " that"
        " both systems saw the same items; the F test compares spreads, not scores."
    )
    columns = [Column("Test"), Column("Design"), Column("p", 3)]
    return Table(f"{pair.a} and {pair.b} under each test", columns, rows, notes=[note])
