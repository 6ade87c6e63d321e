"""Words, as spans of code points and as ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from scoring import kernels
from scoring.arrays import Array
from scoring.tokenizers.text import Text, Tokens, in_blocks


@dataclass(frozen=True)
class Words:
    """Split text. Words are told apart by a 64-bit fingerprint; spellings are made on demand."""

    lines: Sequence[str]
    fingerprints: Array
    ends: Array
    offsets: Array

    @classmethod
    def split(
        cls, lines: Sequence[str], kinds: Array, learn: Callable[[Array], None] | None = None
    ) -> Words:
        """Split lines by a table of their code points' kinds.

        `learn` sees the code points first, and may add their kinds to the table.
        """
        room = sum(map(len, lines)) + 1
        fingerprints, ends = np.empty(room, np.uint64), np.empty(room, np.uint32)
        offsets = np.zeros(len(lines) + 1, np.int64)
        done = 0
        for start, block in in_blocks(lines):
            if learn:
                learn(block.ids)
            kernels.splitting.split_words(*block, done, kinds, fingerprints, ends, offsets[start:])
            done += len(block.ids)
        return cls(lines, fingerprints[: offsets[-1]], ends[: offsets[-1]], offsets)

    def spell(self, indices: Array) -> list[str]:
        text = "".join(self.lines)
        starts = np.where(indices > 0, self.ends[indices - 1], 0).tolist()
        spans = zip(starts, self.ends[indices].tolist(), strict=True)
        return [text[start:end].lstrip() for start, end in spans]

    def by_line(self) -> list[list[str]]:
        words = self.spell(np.arange(len(self.ends)))
        return [words[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def spell_distinct(self) -> tuple[Tokens, list[str]]:
        """Ids from 1, and the spelling of each id after an empty one for 0."""
        ids = Vocabulary(self).tokens.ids
        # Ids are given in order of first occurrence.
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(ids), prepend=0))
        return Tokens(ids, self.offsets), ["", *self.spell(firsts)]


class Splitter(Protocol):
    """A hashable rule that finds the words of a text."""

    def words(self, text: Text) -> Words: ...

    def __hash__(self) -> int: ...


class Vocabulary:
    """The words of the references, numbered from 1. Every other word is 0."""

    def __init__(self, words: Words) -> None:
        ids, self._keys, self._values = kernels.vocabulary.number(words.fingerprints)
        self.tokens = Tokens(ids, words.offsets)

    def encode(self, words: Words) -> Tokens:
        ids = kernels.vocabulary.look_up(words.fingerprints, self._keys, self._values)
        return Tokens(ids, words.offsets)

    def id_of(self, word: str) -> int:
        return int(self.encode(split_at_spaces([word])).ids[0])


def split_at_spaces(lines: Sequence[str]) -> Words:
    return Words.split(lines, kernels.splitting.WHITE_SPACE_KINDS)


def characters(text: Text, keep_spaces: bool) -> Tokens:
    """Code points without white space, or with `keep_spaces` one space between words."""
    splitting = kernels.splitting
    kinds = splitting.WHITE_SPACE_KINDS
    kept = np.empty(sum(map(len, text.lines)) + 1, np.uint32)
    offsets = np.zeros(len(text.lines) + 1, np.int64)
    for start, block in in_blocks(text.lines):
        splitting.squeeze_spaces(*block, kinds, keep_spaces, kept, offsets[start:])
    return Tokens(kept[: offsets[-1]], offsets)
