"""Lines as labels or numbers. No message here quotes a reference."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, quoted, refuse
from scoring.metrics.combining import require_short_runs
from scoring.metrics.corpus import Output, References
from scoring.tokenizers.text import Text, well_formed


def distinct_labels(text: Text) -> tuple[list[str], Array]:
    """The labels in order of first occurrence, and each line's index among them."""
    spellings: dict[object, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(spellings.__getitem__, text.lines), np.int64, len(text.lines))
    labels: dict[str, int] = defaultdict(count().__next__)
    trimmed = np.array([labels[_canonical(spelling)] for spelling in spellings], np.int64)
    return list(labels), trimmed[codes]


def _canonical(label: object) -> str:
    text = well_formed(str(label)).strip()
    require_short_runs([text])
    return unicodedata.normalize("NFC", text)


class KnownLabels:
    """Finds a label as typed, or the single one that differs only in case or number spelling."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = list(dict.fromkeys(map(_canonical, labels)))
        self._exact = {label: index for index, label in enumerate(self.labels)}
        self._loose: dict[str | float, int | None] = {}
        for index, label in enumerate(self.labels):
            key = _loose(label)
            self._loose[key] = None if key in self._loose else index

    def index(self, label: str) -> int | None:
        label = _canonical(label)
        return self._exact.get(label, self._loose.get(_loose(label)))


def _loose(label: str) -> str | float:
    number = _number(label)
    return label.casefold() if math.isnan(number) else number


def gold_labels(references: References) -> tuple[list[str], Array]:
    require_single(references)
    labels, codes = references.derive(distinct_labels)
    if "" in labels:
        empty = references.flagged(codes == labels.index(""))
        refuse((f"{place} is empty" for _, place in empty), "Every item needs a gold label.")
    return labels, codes


def gold_numbers(references: References) -> Array:
    require_single(references)
    numbers = _parse(references.lines)
    unread = references.flagged(np.isnan(numbers))
    refuse((f"{place} is not a number" for _, place in unread), _NUMBER_FIX)
    return numbers


def output_numbers(output: Output) -> Array:
    numbers = _parse(output.lines)
    refuse(
        (
            f"{place} is not a number: {quoted(output.lines[at])}"
            for at, place in output.references.flagged(np.isnan(numbers))
        ),
        _NUMBER_FIX,
    )
    return numbers


# Beyond this, squares overflow.
_LARGEST = 1e100
_NUMBER_FIX = "Write one finite number on each line, with a point for decimals and no header."


def _parse(lines: Sequence[str]) -> Array:
    """The lines as numbers, with NaN for whatever is not a usable one."""
    return np.fromiter(map(_number, lines), float, len(lines))


def _number(text: str) -> float:
    try:
        number = float(text)
    except TypeError, ValueError:
        return math.nan
    # Python reads 1_0 as ten.
    return number if abs(number) <= _LARGEST and "_" not in str(text) else math.nan


def require_single(references: References) -> None:
    if references.count != 1:
        raise InputError("Labels and numbers are scored against exactly one reference.")
