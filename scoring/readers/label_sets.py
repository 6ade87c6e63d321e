"""Sets of labels, from a 0/1 column for each label to the lines that metrics take."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import compress

from scoring.errors import refuse

_MARKS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


def holds_marks(cells: Sequence[str]) -> bool:
    """Whether most cells are 0 or 1, so that a stray one is then named."""
    return 2 * sum(cell.lower() in _MARKS for cell in cells) > len(cells)


def as_line(labels: Iterable[str]) -> str:
    """Labels between commas, with CSV's quoting."""
    line = io.StringIO()
    csv.writer(line).writerow(labels)
    return line.getvalue().removesuffix("\r\n")


def from_marks(labels: list[str], columns: list[list[str]], lines: list[int]) -> list[str]:
    """The set of each row. `lines` are the rows' line numbers."""
    for label, column in zip(labels, columns, strict=True):
        if strays := {cell for cell in set(column) if cell.lower() not in _MARKS}:
            cells = zip(lines, column, strict=True)
            refuse(
                (f"line {line} has neither 0 nor 1" for line, cell in cells if cell in strays),
                f"Every cell under {label[:40]} needs one of the two.",
            )
    rows = list(zip(*columns, strict=True))
    sets = {
        row: as_line(compress(labels, (_MARKS[cell.lower()] for cell in row))) for row in set(rows)
    }
    return list(map(sets.__getitem__, rows))
