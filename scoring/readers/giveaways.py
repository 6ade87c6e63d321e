"""Whether a column, or the order of the rows, tells a table's gold labels or numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from scoring.arrays import Array
from scoring.readers.headings import ANY_GOLD, TEXTS, simplified
from scoring.readers.numbers import NUMBER

# In fewer rows than this, a close fit may well be chance.
_ENOUGH_ROWS = 20
_SUSPECT_NAME = re.compile("label|gold|answer|rationale|explanation", re.IGNORECASE)


def is_named_like_gold(heading: str) -> bool:
    return simplified(heading) in (*ANY_GOLD, "answer", "category", "score", "value", "y")


def restates(column: list[str], gold: list[str], kind: str) -> bool:
    """Whether a column is the gold, or nearly: under other names, or before a few corrections."""
    if column == gold or len(column) != len(gold):
        return column == gold
    if kind == "regression":
        ours, theirs = _numbers(column), _numbers(gold)
        return len(gold) >= _ENOUGH_ROWS and abs(_correlation(ours, theirs)) > 0.98
    labels, values = Counter(gold), len(set(column))
    # Any two columns whose values all differ pair off, and that says nothing.
    if len(labels) < 2 or 2 * values > len(gold):
        return False
    commonest = {
        value: count
        for (value, _), count in Counter(zip(column, gold, strict=True)).most_common()[::-1]
    }
    # How often a guess is wrong: with the column's value to go by, and with nothing.
    wrong, wrong_blindly = len(gold) - sum(commonest.values()), len(gold) - max(labels.values())
    if len(gold) < _ENOUGH_ROWS:
        return not wrong and values == len(labels)
    return values <= 3 * len(labels) and wrong <= wrong_blindly / 10


def may_tell(name: str, column: list[str], gold: list[str], kind: str) -> bool:
    """Whether a column is too suspect to go out unasked: by its name, or as it fixes the gold."""
    if restates(column, gold, kind) or _SUSPECT_NAME.search(name):
        return True
    if len(column) != len(gold) or simplified(name) in TEXTS:
        return False
    # Of the pairs of rows with the same value, how many differ in the gold, and how many would.
    alike = _equal_pairs(column)
    differing = alike - _equal_pairs(zip(column, gold, strict=True))
    by_chance = alike * (1 - _equal_pairs(gold) / max(1, math.comb(len(gold), 2)))
    return alike >= max(_ENOUGH_ROWS, len(gold) / 10) and differing < by_chance / 10


def _equal_pairs(values: Iterable[object]) -> int:
    return sum(math.comb(count, 2) for count in Counter(values).values())


def follows_order(gold: list[str], kind: str) -> bool:
    """Whether neighbours have the same label, or a like number, far more than by chance."""
    if kind == "translation" or len(gold) < _ENOUGH_ROWS:
        return False
    if kind == "regression":
        numbers = _numbers(gold)
        return _correlation(numbers[:-1], numbers[1:]) > 0.9
    _, labels, counts = np.unique(gold, return_inverse=True, return_counts=True)
    changes_by_chance = len(gold) * (1 - ((counts / len(gold)) ** 2).sum())
    return bool(np.count_nonzero(np.diff(labels)) < changes_by_chance / 4)


def _numbers(values: list[str]) -> Array:
    """All zero, unless all are numbers."""
    if not all(NUMBER.fullmatch(value.strip()) for value in set(values)):
        return np.zeros(len(values))
    return np.array([float(value.replace(",", ".").replace("−", "-")) for value in values])


def _correlation(first: Array, second: Array) -> float:
    """Pearson's; 0 where it is undefined."""
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(first, second)[0, 1]))
