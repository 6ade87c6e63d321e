"""Lay the errors that a metric marks over an output that is already cut into pieces."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from scoring.neural.verdicts import ErrorSpan
from scoring.reports.highlighting import Piece


class Stretch(NamedTuple):
    """One error, or the text between two. `severity` is empty for that."""

    severity: str
    pieces: list[Piece]


def overlay(pieces: Sequence[Piece], spans: Sequence[ErrorSpan]) -> list[Stretch]:
    """The same text and marks, grouped by error. Spaces at an error's ends are left out."""
    if not spans:
        return [Stretch("", list(pieces))]
    text = "".join(piece.text for piece in pieces)
    marks = [piece.mark for piece in pieces for _ in piece.text]
    errors: list[ErrorSpan | None] = [None] * len(text)
    for span in spans:
        words = text[span.start : span.end]
        start = span.start + len(words) - len(words.lstrip())
        errors[start : start + len(words.strip())] = [span] * len(words.strip())
    stretches = []
    for error, places in groupby(range(len(text)), errors.__getitem__):
        runs = groupby(places, marks.__getitem__)
        within = [Piece("".join(text[at] for at in run), mark) for mark, run in runs]
        stretches.append(Stretch(error.severity if error else "", within))
    return stretches
