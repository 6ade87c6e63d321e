"""Two systems' segments side by side, for those who may see the references."""

from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from django.core.paginator import Page, Paginator

from leaderboard.models import Submission
from leaderboard.results.boards import Board
from leaderboard.results.columns.base import Spans
from leaderboard.results.outputs import has_text, scored_lines
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.loading import LoadedVersion
from leaderboard.tasks.subsets import Subset
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array, optional
from scoring.metrics.contract import Kind
from scoring.metrics.scorer import Scorer
from scoring.reports.error_spans import Stretch, overlay
from scoring.reports.highlighting import Piece, highlight
from scoring.reports.label_marks import highlight_sets, highlight_tags
from scoring.tokenizers.text import well_formed

PAGE_SIZE = 20


@dataclass(frozen=True)
class Segment:
    """One line of the test set, with both systems' outputs marked up."""

    line: int
    source: str
    references: list[tuple[str, str]]
    # For each system: its name, its score and its text.
    outputs: list[tuple[str, float | None, list[Stretch]]]
    difference: float | None


def may_read(board: Board, entries: list[Entry]) -> bool:
    """Whether the viewer may read these entries' texts beside the references."""
    return board.access.sees_details and all(
        board.access.sees_output(entry.team_id) and has_text(board.version, entry.key)
        for entry in entries
    )


class MarkedErrors(NamedTuple):
    """The errors that one metric marks in two outputs."""

    metric: str
    # For each output, and in it for each segment.
    spans: list[Spans]


def marked_errors(board: Board, entries: list[Entry]) -> MarkedErrors | None:
    """Those of the board's metric or, if it marks none, of the first that does."""
    rows = [board.find(entry.key) for entry in entries]
    for column in dict.fromkeys([board.ranked_column, *board.columns.values()]):
        if spans := column.error_spans(rows):
            return MarkedErrors(column.description.title, spans)
    return None


def segment_page(
    board: Board,
    entries: list[Entry],
    errors: MarkedErrors | None,
    search: str,
    order: str,
    number: str,
) -> tuple[Page[int], list[Segment]]:
    """One page of the segments that hold `search`, from where the first system leads most.

    `order` is "second" to start where the second system leads most, or "line".
    """
    loaded = load_settled(board.version)
    test_set = loaded.test_set
    subset = loaded.subsets[board.subset.key]
    submissions = Submission.objects.in_bulk([entry.submission_id for entry in entries])
    texts = [scored_lines(board.version, submissions[entry.submission_id]) for entry in entries]
    references = loaded.references_of(subset)
    scores = [board.ranked_column.segment_scores(board.find(entry.key)) for entry in entries]
    gaps = scores[0] - scores[1]
    listed = _ordered_rows(loaded, subset, gaps * board.metrics[board.metric].sign, order)
    if wanted := search.strip().casefold():
        searched = [*texts, *references.values(), *filter(None, [test_set.source])]
        listed = [
            row for row in listed if any(wanted in lines[row].casefold() for lines in searched)
        ]

    page = Paginator(listed, PAGE_SIZE).get_page(number)
    scorer = loaded.scorer()
    # An empty set of labels is an answer, where an empty line is no reference.
    shows_empty = scorer.kind == Kind.MULTILABEL
    segments = []
    for row in page:
        golds = [(name, well_formed(lines[row])) for name, lines in references.items()]
        golds = [(name, text) for name, text in golds if text.strip() or shows_empty]
        first, second = (well_formed(lines[row]) for lines in texts)
        if errors and scorer.settings.nfc:
            # The errors' places are those in the text that the metric read.
            first, second = normalize("NFC", first), normalize("NFC", second)
        pieces = _marked(scorer, first, second, [text for _, text in golds])
        spans = [own[row] for own in errors.spans] if errors else [[], []]
        outputs = [
            (entries[at].name, optional(scores[at][row]), overlay(pieces[at], spans[at]))
            for at in (0, 1)
        ]
        source = well_formed(test_set.source[row]) if test_set.source else ""
        segments.append(
            Segment(
                line=loaded.line_numbers[row],
                source=source,
                references=golds,
                outputs=outputs,
                difference=optional(gaps[row]),
            )
        )
    return page, segments


def _ordered_rows(loaded: LoadedVersion, subset: Subset, leads: Array, order: str) -> list[int]:
    """A subset's rows, given the first system's lead on each row. Ties are in the public order."""
    rows = np.arange(loaded.test_set.size) if subset.rows is None else subset.rows
    rows = rows[np.argsort(loaded.line_numbers[rows])]
    if order != "line":
        keys = leads[rows] if order == "second" else -leads[rows]
        rows = rows[np.argsort(keys, kind="stable")]
    return list(rows.tolist())


def _marked(
    scorer: Scorer, first: str, second: str, golds: list[str]
) -> tuple[list[Piece], list[Piece]]:
    if scorer.kind == Kind.MULTILABEL:
        return highlight_sets(first, second, golds[0], scorer)
    if scorer.kind == Kind.TAGGING:
        return highlight_tags(first, second, "".join(golds), scorer)
    return highlight(first, second, golds, scorer.settings.tokenizer)
