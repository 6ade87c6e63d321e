"""Whether a column, the ids or the order of the rows tell a table's gold labels or numbers."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from scoring.arrays import Array
from scoring.readers.headings import ANY_GOLD, TEXTS, simplified
from scoring.readers.numbers import NUMBER

# In fewer rows than this, a close fit may well be chance.
_ENOUGH_ROWS = 20
_SUSPECT_NAME = re.compile("label|gold|answer|rationale|explanation", re.IGNORECASE)
# What stands between the separators, brackets and quotation marks of any kind of list.
_PIECE = re.compile(r"""[^\s,;:|/()\[\]{}"']+""")
_ID_PIECE = re.compile(r"[^\W\d_]+|\d+")
# Cells are taken apart in a sample of this many rows, and only as far as this many characters.
_SAMPLE = 2000


def is_named_like_gold(heading: str) -> bool:
    return simplified(heading) in (*ANY_GOLD, "answer", "category", "score", "value", "y")


def restates(name: str, column: list[str], gold: list[str], kind: str) -> bool:
    """Whether a column is the gold, or nearly: under other names, or before a few corrections.

    Where an item has several labels or tags, it is enough to restate a part of them.
    """
    if column == gold or len(column) != len(gold):
        return column == gold
    if kind == "regression":
        ours, theirs = _numbers(column), _numbers(gold)
        return len(gold) >= _ENOUGH_ROWS and abs(_correlation(ours, theirs)) > 0.98
    if _is_renaming(column, gold):
        return True
    if kind not in ("multilabel", "tagging") or simplified(name) in TEXTS:
        return False
    cells, lines = _sampled(column), _sampled(gold)
    if kind == "tagging":
        return _has_the_tags(cells, lines) or _lists_the_labels(cells, lines)
    return _marks_a_label(name, cells, lines) or _lists_the_labels(cells, lines)


def ids_spell_labels(ids: list[str], gold: list[str]) -> bool:
    """Whether a part of each id tells its label, as in pos/17.txt."""
    cells = tuple(" ".join(_ID_PIECE.findall(each)) for each in _sampled(ids))
    return _lists_the_labels(cells, _sampled(gold))


def _is_renaming(column: list[str], gold: list[str]) -> bool:
    """Whether each value stands for one label."""
    labels = Counter(gold)
    values = len(set(column))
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


def _sampled(column: list[str]) -> tuple[str, ...]:
    """A sample of the cells, from the same rows in any column of this length."""
    return tuple(column[row][:_SAMPLE] for row in _sample_rows(len(column)))


@lru_cache(maxsize=1)
def _sample_rows(length: int) -> list[int]:
    return random.Random(0).sample(range(length), min(length, _SAMPLE))


def _has_the_tags(cells: tuple[str, ...], lines: tuple[str, ...]) -> bool:
    """Whether most cells have something for each word, and that is its tag or the tag's number."""
    words: list[str] = []
    tags: list[str] = []
    golds = [_PIECE.findall(line) if line.startswith("[") else line.split() for line in lines]
    for cell, gold in zip(cells, golds, strict=True):
        parts = cell.split() if len(cell.split()) == len(gold) else _PIECE.findall(cell)
        if len(parts) == len(gold):
            # The last piece, since a tag may follow its word, as in Paris/LOC.
            words += [(_PIECE.findall(part) or [part])[-1] for part in parts]
            tags += gold
    is_aligned = 2 * len(tags) > sum(map(len, golds))
    return is_aligned and _is_renaming(words, tags)


def _marks_a_label(name: str, cells: tuple[str, ...], lines: tuple[str, ...]) -> bool:
    """Whether a column belongs to one label: it has its 0 and 1, its intensity or its share."""
    labels = _rows_by_piece(lines)
    values = set(cells)
    if name in labels and all(map(NUMBER.fullmatch, values - {""})):
        return True
    if len(values) > min(10, len(cells) / 2):
        return False
    # Among more values than two, a rare one meets a rare label by chance.
    return any(_mirrored(cells, labels.values(), fewest=1 if len(values) == 2 else 5))


def _lists_the_labels(cells: tuple[str, ...], lines: tuple[str, ...]) -> bool:
    """Whether half of the common labels each have a name, a number or a place in the cells."""
    mirrored = _mirrored(cells, _rows_by_piece(lines).values(), fewest=5, most=10)
    return len(lines) >= _ENOUGH_ROWS and any(mirrored) and 2 * sum(mirrored) >= len(mirrored)


def _mirrored(
    cells: tuple[str, ...], labels: Iterable[int], fewest: int, most: int | None = None
) -> list[bool]:
    """For each label, whether a piece of the cells is in just its rows, or in just the others.

    It takes up to `most` labels, of those that the `fewest` rows have and as many lack.
    """

    def minority(rows: int) -> int:
        return min(rows.bit_count(), len(cells) - rows.bit_count())

    pieces = _rows_by_piece(cells, with_places=True).values()
    tested = [label for label in labels if minority(label) >= fewest][:most]
    return [
        any(minority(piece ^ label) <= minority(label) / 10 for piece in pieces) for label in tested
    ]


# The gold's is asked for again with each column.
@lru_cache(maxsize=2)
def _rows_by_piece(cells: tuple[str, ...], with_places: bool = False) -> dict[str, int]:
    """The commonest pieces first, each with a number that has a bit for each row that holds it.

    `with_places` tells the pieces of equally long lists apart by their place, as in [0, 1, 1].
    """
    rows_by_cell = defaultdict[str, int](int)
    for row, cell in enumerate(cells):
        rows_by_cell[cell] |= 1 << row
    lists = {cell: _PIECE.findall(cell) for cell in rows_by_cell}
    if with_places and len(set(map(len, lists.values()))) == 1:
        for pieces in lists.values():
            pieces += [f"{place} {piece}" for place, piece in enumerate(pieces)]
    counts = Counter(piece for pieces in lists.values() for piece in dict.fromkeys(pieces))
    rows_by_piece = {piece: 0 for piece, _ in counts.most_common(1000)}
    for cell, pieces in lists.items():
        for piece in rows_by_piece.keys() & pieces:
            rows_by_piece[piece] |= rows_by_cell[cell]
    return rows_by_piece


def may_tell(name: str, column: list[str], gold: list[str], kind: str) -> bool:
    """Whether a column is too suspect to go out unasked: by its name, or as it fixes the gold."""
    if restates(name, column, gold, kind) or (_SUSPECT_NAME.search(name) and len(set(column)) > 1):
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
    """The values as numbers, or all zero if any is no number."""
    if not all(NUMBER.fullmatch(value.strip()) for value in set(values)):
        return np.zeros(len(values))
    return np.array([float(value.replace(",", ".").replace("−", "-")) for value in values])


def _correlation(first: Array, second: Array) -> float:
    """Pearson's correlation, or 0 where it is undefined."""
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(first, second)[0, 1]))
