"""What a model is asked about one segment, and what it answers."""

from typing import NamedTuple


class Case(NamedTuple):
    """One output line, with what the model is to read beside it. It reads no text that is None."""

    source: str | None
    output: str
    reference: str | None


class ErrorSpan(NamedTuple):
    """The characters `start:end` of an output line, which a model takes for an error."""

    start: int
    end: int
    # minor, major or critical.
    severity: str


class Verdict(NamedTuple):
    score: float
    # Whether a text was longer than the model can read.
    was_cut: bool = False
    spans: tuple[ErrorSpan, ...] = ()
