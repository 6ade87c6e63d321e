"""References and outputs as metrics see them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np

from scoring.arrays import Array
from scoring.errors import quoted
from scoring.tokenizers.text import Text, Tokens
from scoring.tokenizers.words import Splitter, Vocabulary


class References(Text):
    """Any number of references. `lines` holds those of the first segment, then of the second, …

    A reference that a segment lacks is given as None, and is an empty text in `lines`.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str | None]],
        ids: Sequence[str | int] = (),
        source: Sequence[str] | None = None,
    ) -> None:
        self.ids = ids
        # A line for each segment, where the test set has a source.
        self.source = source
        self.count = len(references)
        self.segments = len(references[0] if references else source or ())
        rows = zip(*references, strict=True)
        lines: Sequence[Any] = references[0] if self.count == 1 else list(chain.from_iterable(rows))
        # Whether each segment has any reference.
        self.referenced: Array = np.full(self.segments, self.count > 0)
        if None in lines:
            self.referenced = self.by_segment(np.array([x is not None for x in lines])).any(axis=1)
            lines = [line or "" for line in lines]
        super().__init__(lines)

    @cached_property
    def present(self) -> Array:
        """Which references each segment has. A blank line is none, unless there is no other."""
        if self.count <= 1:
            return self.referenced[:, None].repeat(self.count, axis=1)
        present = self.by_segment(np.array([bool(line.strip()) for line in self.lines]))
        present[:, 0] |= self.referenced & ~present.any(axis=1)
        return present

    @cached_property
    def cut_down(self) -> References:
        """The same without the segments that have no reference."""
        if self.referenced.all():
            return self
        kept = self.referenced.tolist()
        return References(
            [list(compress(self.lines[at :: self.count], kept)) for at in range(self.count)],
            ids=list(compress(self.ids or range(1, self.segments + 1), kept)),
            source=None if self.source is None else list(compress(self.source, kept)),
        )

    def of_segment(self, at: int) -> list[str]:
        """The references that a segment has; none, if the test set has none for it."""
        lines = self.lines[at * self.count : (at + 1) * self.count]
        return list(compress(lines, self.present[at]))

    def flagged(self, mask: Array) -> Iterator[tuple[int, str]]:
        """The index of each segment in the mask, and what a message calls it."""
        for at in map(int, np.flatnonzero(mask)):
            yield at, self.place(at)

    def place(self, at: int) -> str:
        """What a message calls a segment. A number among the ids is that of a line."""
        name = self.ids[at] if self.ids else at + 1
        return f"line {name}" if isinstance(name, int) else f"id {quoted(name)}"

    def by_segment(self, values: Array) -> Array:
        """Arrange one value for each line as segments × references."""
        return values.reshape(self.segments, self.count)

    def vocabulary(self, splitter: Splitter) -> Vocabulary:
        return self.derive(_vocabulary, splitter)

    def tokens(self, splitter: Splitter) -> Tokens:
        return self.vocabulary(splitter).tokens

    def mean_of(self, values: Array) -> Array:
        """Each segment's mean over the references that it has."""
        present = self.present
        return np.asarray((values * present).sum(axis=1) / present.sum(axis=1))

    def best(self, merits: Array) -> tuple[Array, Array]:
        """An index that picks, for each segment, the first reference with the highest merit."""
        return np.arange(self.segments), np.where(self.present, merits, -np.inf).argmax(axis=1)


class Output(Text):
    def __init__(self, lines: Sequence[str], references: References) -> None:
        super().__init__(lines)
        self.references = references

    @cached_property
    def cut_down(self) -> Output:
        """The same without the segments that have no reference."""
        kept = self.references.referenced.tolist()
        return Output(list(compress(self.lines, kept)), self.references.cut_down)

    def tokens(self, splitter: Splitter) -> Tokens:
        """The output's words, under the references' ids. A word that they lack is 0."""
        return self.derive(_encoded, splitter)


def _vocabulary(references: References, splitter: Splitter) -> Vocabulary:
    return Vocabulary(splitter.words(references))


def _encoded(output: Output, splitter: Splitter) -> Tokens:
    return output.references.vocabulary(splitter).encode(splitter.words(output))
