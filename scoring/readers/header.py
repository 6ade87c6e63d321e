"""Whether the first row of a table is a header."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scoring.readers.headings import simplified
from scoring.readers.numbers import NUMBER
from scoring.readers.options import NOTHING_EXPECTED, Expected

_DIGIT = re.compile(r"\d")
_SENTENCE_ENDS = tuple(".!?。！？।؟")


@dataclass(frozen=True)
class HeaderRule:
    """Decides whether a row is a header.

    `usual` and `named` are simplified headings. A named one settles the matter.
    """

    usual: Collection[str]
    named: Collection[str] = ()
    stated: bool | None = None
    expected: Expected = NOTHING_EXPECTED

    def applies(self, row: list[str], below: list[list[str]]) -> bool | None:
        """Whether `row` is a header. None if it has the signs of both kinds, or of neither."""
        if self.stated is not None:
            return self.stated
        if ("", row[0]) in self.expected.keys and len(row) > 1:
            return False
        names = [simplified(cell[:200]) for cell in row]
        # A header may be repeated. A single cell that recurs may as well be a label.
        below = [cells for cells in below if cells != row or len(row) == 1]
        columns = [
            [cells[at] for cells in below if at < len(cells) and cells[at]]
            for at in range(len(row))
        ]
        cells = list(zip(names, row, columns, strict=True))
        # Where it recurs, `id` is Indonesian.
        is_named = any(
            name and name in self.named and not (name == "id" and cell in column)
            for name, cell, column in cells
        )
        if is_named or is_index_header(row, below) or _is_numbering(row, columns[0]):
            return True
        is_heading = any(
            (name in self.usual and (cell not in column or len(row) == 1))
            or _is_word_above_digits(cell, column)
            for name, cell, column in cells
        )
        is_heading |= len(row) > 1 and self.expected.has_ids(columns[0])
        return None if is_heading == _is_data(row, columns) else is_heading


def is_index_header(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether it is the header that pandas writes: no heading above the row numbers."""
    is_open = len(row) > 1 and not row[0] and bool(row[1])
    return is_open and bool(below) and all(cells[0].isdecimal() for cells in below)


def _is_numbering(row: list[str], first_column: list[str]) -> bool:
    """Whether it is 0, 1, …, as pandas calls columns without names, above what are no numbers."""
    is_counted = len(row) > 1 and row == list(map(str, range(len(row))))
    return is_counted and bool(first_column) and not any(map(NUMBER.fullmatch, first_column))


def _is_word_above_digits(cell: str, column: list[str]) -> bool:
    return bool(cell and column) and not _DIGIT.search(cell) and all(map(_DIGIT.search, column))


def _is_data(row: list[str], columns: list[list[str]]) -> bool:
    """Whether it has a number, a sentence or an id like those below, or a label that recurs."""
    if any(map(NUMBER.fullmatch, row)):
        return True
    for cell, column in zip(row, columns, strict=True):
        if _is_sentence(cell) and (len(column) < 5 or any(map(_is_sentence, column))):
            return True
    if _DIGIT.search(row[0]) and all(map(_DIGIT.search, columns[0])):
        return True
    # The first of several columns may hold words, among which any heading can occur.
    start = min(1, len(row) - 1)
    return any(cell in column for cell, column in zip(row[start:], columns[start:], strict=True))


def _is_sentence(cell: str) -> bool:
    return (
        len(cell) > 60 or cell.count(" ") > 4 or (len(cell) > 4 and cell.endswith(_SENTENCE_ENDS))
    )
