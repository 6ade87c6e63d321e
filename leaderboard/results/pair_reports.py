"""One pair of systems in full."""

from dataclasses import dataclass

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


def pair_report(board: Board, first: str, second: str) -> PairReport:
    require_test_set(board.version)
    a, b = board.find(first), board.find(second)
    entries, metric = [board.entries[a], board.entries[b]], board.metrics[board.metric]
    ids, column = [entry.submission_id for entry in entries], board.ranked_column
    if a == b or not (column.has_segments(a) and column.has_segments(b)):
        raise Http404("These two cannot be compared on this metric.")
    with_ngrams = may_read(board, entries) and board.version.spec["kind"] == "translation"
    arguments: dict[str, object] = {
        "submissions": ids,
        "metric": board.metric,
        "subset": board.subset.key,
        "ngrams": with_ngrams,
        "column": column.key,
        "revision": _REVISION,
    }
    (found,) = reports.obtain(
        [reports.Request(Job.Kind.PAIR, board.version, arguments)],
        compute_pair_details,
        board.access.in_campaign.viewer.patience,
    )

    ranking, pair = board[board.metric], board.comparison.pair(a, b, board.metric)
    precision, segments = ranking.precision, board.subset.segments
    interval = [precision.score(bound, metric.decimals) for bound in found["interval"] or ()]
    wins, ties, losses = (precision.count(count, segments) for count in found["counts"])
    p_values = {name: p and precision.p(p) for name, p in found["tests"].items()}
    detectable, needed = ranking.detectable_between(a, b), None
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
            "counts": found["resampled"]["counts"],
            "edges": precision.edges(found["resampled"]["edges"], metric.decimals),
        },
        segments=found["segments"] if board.access.sees_details else None,
        ngrams=[[Advantage(*each) for each in side] for side in found.get("ngrams", ())],
        ngram_segments=found.get("ngram_segments", 0),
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
