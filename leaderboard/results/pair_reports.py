"""One pair of systems in full."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404
from django.utils.text import capfirst

from leaderboard.jobs import reports
from leaderboard.models import Job
from leaderboard.results.boards import Board
from leaderboard.results.labels import board_labels, labelled
from leaderboard.results.pair_details import compute_pair_details
from leaderboard.results.segments import may_read
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.unsettled import require_test_set
from scoring.reports.comparisons import verdict
from scoring.reports.highlighting import Advantage
from scoring.reports.table import Cell, Column, Estimate, Table, probability
from scoring.significance.comparison import Pair
from scoring.significance.power import effect_name, segments_needed
from scoring.significance.procedure import TESTS_IN_USE

# Raised when a report's contents change, so that none made before is used again.
_REVISION = 2
Histogram = dict[str, list[float]]


@dataclass(frozen=True)
class PairReport:
    """All that a pair's page shows, at the viewer's precision."""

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


def _obtain_details(board: Board, entries: list[Entry]) -> dict[str, Any]:
    """What `compute_pair_details` gives, from a worker or from the last time it was asked."""
    is_text = board.version.spec["kind"] == "translation"
    has_ngrams = is_text and bool(board.version.facts["references"])
    arguments: dict[str, object] = {
        "submissions": [entry.submission_id for entry in entries],
        "metric": board.metric,
        "subset": board.subset.key,
        "ngrams": has_ngrams and may_read(board, entries),
        "column": board.ranked_column.key,
        "revision": _REVISION,
    }
    request = reports.Request(Job.Kind.PAIR, board.version, arguments)
    patience = board.access.in_campaign.viewer.patience
    (details,) = reports.obtain([request], compute_pair_details, patience)
    return details


def pair_report(board: Board, first: str, second: str) -> PairReport:
    """Compare two entries, given by their keys, on the board's metric and subset."""
    require_test_set(board.version)
    a, b = board.find(first), board.find(second)
    column = board.ranked_column
    if a == b or not (column.has_segments(a) and column.has_segments(b)):
        raise Http404("These two cannot be compared on this metric.")
    entries = [board.entries[a], board.entries[b]]
    details = _obtain_details(board, entries)

    metric = board.metrics[board.metric]

    ranking = board[board.metric]
    pair = board.comparison.pair(a, b, board.metric)
    precision = ranking.precision
    segments = column.segments
    interval = [precision.score(bound, metric.decimals) for bound in details["interval"] or ()]
    wins, ties, losses = (precision.count(count, segments) for count in details["counts"])
    p_values = {name: p and precision.p(p) for name, p in details["tests"].items()}
    detectable = ranking.detectable_between(a, b)
    needed = None
    if detectable and pair.difference and abs(pair.difference) < detectable:
        needed = int(float(f"{segments_needed(pair.difference, detectable, segments):.2g}"))
    return PairReport(
        entries=entries,
        pair=pair,
        verdict=verdict(pair, ranking),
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
            "counts": details["resampled"]["counts"],
            "edges": precision.edges(details["resampled"]["edges"], metric.decimals),
        },
        segments=details["segments"] if board.access.sees_details else None,
        ngrams=[[Advantage(*each) for each in side] for side in details.get("ngrams", ())],
        ngram_segments=details.get("ngram_segments", 0),
    )


def _test_table(board: Board, pair: Pair, tests: dict[str, float | None]) -> Table:
    rows: list[list[Cell]] = [
        [capfirst(test.title), "paired" if test.paired else "unpaired", probability(tests[name])]
        for name, test in TESTS_IN_USE.items()
        if name in tests
    ]
    basis = board[board.metric].basis
    units = basis.units
    assert units is not None
    notes = [f"{capfirst(basis.method)}."]
    if units.are_testable:
        notes = [
            f"Each is two-sided, by {units.name} ({units}), and uncorrected. Unpaired tests ignore"
            " that both systems saw the same items; the F test compares spreads, not scores."
        ]
    columns = [Column("Test"), Column("Design"), Column("p", 3)]
    what = f"{pair.a} and {pair.b} under each test on {board.metrics[board.metric].title}"
    table = Table(what, columns, rows, notes=notes)
    return labelled(table, board.access.task.title, board_labels(board), what)
