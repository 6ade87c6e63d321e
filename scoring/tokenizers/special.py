"""The metrics that find words in their own way: ROUGE, chrF++ and TER."""

import re
import string
import sys
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from scoring import kernels
from scoring.arrays import Array
from scoring.tokenizers.standard import Tokenizer
from scoring.tokenizers.text import Text, code_points
from scoring.tokenizers.words import Words, split_at_spaces

_MARK = re.escape(string.punctuation)
_LEADING_MARK = re.compile(rf"[{_MARK}](?<!\S.)(?=\S*[^\s{_MARK}](?!\S))")
_TRAILING_MARK = re.compile(rf"[{_MARK}](?!\S)")


def _is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _lowercase_each_word(line: str) -> str:
    runs = groupby(line, _is_word_character)
    return " ".join("".join(run) for is_word, run in runs if is_word).lower()


@dataclass(frozen=True)
class AlphanumericRuns:
    """ROUGE's words: the lowercased runs of letters, marks and digits in the tokenized line."""

    tokenizer: Tokenizer

    def words(self, text: Text) -> Words:
        lines, kinds = self.tokenizer.spaced(text), _alphanumeric_kinds()
        words = Words.split(lines, kinds)
        if words.complete:
            return words
        # These two cannot be lowercased one code point at a time, so they never enter the table.
        lines = [
            _lowercase_each_word(line) if "Σ" in line or "İ" in line else line for line in lines
        ]
        splitting = kernels.splitting
        codes = code_points(lines).ids
        for code in np.flatnonzero(np.bincount(codes[kinds[codes] == splitting.UNKNOWN])).tolist():
            if _is_word_character(chr(code)):
                flips = code ^ ord(chr(code).lower())
                kinds[code] = flips << splitting.KIND_BITS | splitting.LETTER
            else:
                kinds[code] = splitting.SPACE
        return Words.split(lines, kinds)


@cache
def _alphanumeric_kinds() -> Array:
    """Filled in as code points are met: classifying all of Unicode takes a third of a second."""
    return np.full(sys.maxunicode + 1, kernels.splitting.UNKNOWN, np.uint32)


@dataclass(frozen=True)
class PeeledWords:
    """chrF++'s words: one punctuation mark comes off a word's end or, failing that, its start."""

    lowercase: bool

    def words(self, text: Text) -> Words:
        return split_at_spaces(
            [
                _TRAILING_MARK.sub(
                    lambda mark: " " + mark[0], _LEADING_MARK.sub(lambda mark: mark[0] + " ", line)
                )
                for line in text.cased(self.lowercase).lines
            ]
        )


@dataclass(frozen=True)
class TercomWords:
    """TER's words. sacrebleu tokenizes references twice, which can split more: hence `passes`."""

    normalized: bool
    no_punct: bool
    asian_support: bool
    case_sensitive: bool
    passes: int = 1

    def words(self, text: Text) -> Words:
        lines = text.cased(not self.case_sensitive).lines
        if self.normalized or self.no_punct:
            from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

            tokenize = TercomTokenizer(self.normalized, self.no_punct, self.asian_support, True)
            for _ in range(self.passes):
                lines = [tokenize(line.rstrip()) for line in lines]
        return split_at_spaces(lines)
