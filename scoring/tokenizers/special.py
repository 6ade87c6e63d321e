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
from scoring.tokenizers.text import Text
from scoring.tokenizers.words import Words, split_at_spaces

_ALWAYS_KNOWN = 256
_UNKNOWN = 2**32 - 1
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
        # These two cannot be lowercased one code point at a time.
        lines = [
            _lowercase_each_word(line) if "Σ" in line or "İ" in line else line
            for line in self.tokenizer.spaced(text)
        ]
        return Words.split(lines, _alphanumeric_kinds(), _learn_kinds)


@cache
def _alphanumeric_kinds() -> Array:
    """The kind of each code point, for ROUGE.

    It is filled in as code points are met: classifying all of Unicode takes a third of a second.
    """
    kinds = np.full(sys.maxunicode + 1, _UNKNOWN, np.uint32)
    kinds[:_ALWAYS_KNOWN] = list(map(_kind, range(_ALWAYS_KNOWN)))
    return kinds


def _learn_kinds(codes: Array) -> None:
    kinds = _alphanumeric_kinds()
    rare = codes[codes >= _ALWAYS_KNOWN]
    for code in set(rare[kinds[rare] == _UNKNOWN].tolist()):
        kinds[code] = _kind(code)


def _kind(code: int) -> int:
    splitting = kernels.splitting
    if not _is_word_character(chr(code)):
        return int(splitting.SPACE)
    return int((code ^ ord(chr(code).lower())) << splitting.KIND_BITS | splitting.LETTER)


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

            tokenize = TercomTokenizer(
                normalized=self.normalized,
                no_punct=self.no_punct,
                asian_support=self.asian_support,
                case_sensitive=True,
            )
            for _ in range(self.passes):
                lines = [tokenize(line.rstrip()) for line in lines]
        return split_at_spaces(lines)
