"""Lines of text, and the flat arrays that kernels take."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from scoring.arrays import Array

_BLOCK = 1024


class Tokens(NamedTuple):
    """Lines as one flat array. Row i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Array
    offsets: Array

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def row(self, index: int) -> Array:
        return self.ids[self.offsets[index] : self.offsets[index + 1]]


class Text:
    """Lines that remember what was derived from them, so that metrics share one tokenization."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._derived: dict[Hashable, Any] = {}

    def derive[Derived](self, step: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`step(self, *arguments)`, computed once."""
        key = (step, *arguments)
        if key not in self._derived:
            self._derived[key] = step(self, *arguments)
        derived: Derived = self._derived[key]
        return derived

    def cased(self, lowercase: bool) -> Self | Text:
        return self.derive(_lowercased) if lowercase else self


def _lowercased(text: Text) -> Text:
    return Text([line.lower() for line in text.lines])


def well_formed(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which JSON can hold but no encoding can."""
    try:
        text.encode("utf-32")
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def in_blocks(lines: Sequence[str]) -> Iterator[tuple[int, Tokens]]:
    """Code points of some lines at a time, to stay in the processor's cache, with their start."""
    for start in range(0, len(lines), _BLOCK):
        yield start, code_points(lines[start : start + _BLOCK])


def code_points(lines: Sequence[str]) -> Tokens:
    offsets = np.zeros(len(lines) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)), out=offsets[1:])
    # A NumPy string is an array of code points; this is the cheapest way to get at them.
    return Tokens(np.array(["".join(lines)]).view(np.uint32)[: offsets[-1]], offsets)
