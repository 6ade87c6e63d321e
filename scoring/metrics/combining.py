"""A limit on runs of combining marks, which Unicode normalization sorts in quadratic time."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from scoring.errors import InputError

_LONGEST_RUN = 100
# A longer run holds a whole stretch of this length that starts at a multiple of it.
_STRETCH = _LONGEST_RUN // 2


def require_short_runs(lines: Sequence[str]) -> None:
    """Refuse text with so many combining marks in a row that normalizing it would be slow."""
    for line in lines:
        if len(line) > _LONGEST_RUN and not line.isascii() and _has_long_run(line):
            raise InputError(
                f"An item has more than the limit of {_LONGEST_RUN} combining marks, such as"
                " accents, in a row."
            )


def _has_long_run(line: str) -> bool:
    for start in range(0, len(line), _STRETCH):
        if all(map(_is_mark, line[start : start + _STRETCH])):
            around = line[max(0, start - _LONGEST_RUN) : start + _LONGEST_RUN + 1]
            if b"\1" * (_LONGEST_RUN + 1) in bytes(map(_is_mark, around)):
                return True
    return False


@lru_cache(maxsize=4096)
def _is_mark(character: str) -> bool:
    return bool(unicodedata.combining(unicodedata.normalize("NFKD", character)[0]))
