"""What a model is asked about one segment, and what it answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol


class Case(NamedTuple):
    """One output line, with what the model is to read beside it. It reads no text that is None."""

    source: str | None
    output: str
    reference: str | None

    @property
    def size(self) -> int:
        """Roughly how much work it is."""
        return 20 + sum(len(text or "") for text in self)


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


class Judge(Protocol):
    """A network in this process, or a language model behind an address."""

    def verdicts(self, cases: Sequence[Case]) -> Iterator[dict[Case, Verdict]]:
        """Judge all cases, and hand the verdicts over as they come. A score of NaN is none."""
