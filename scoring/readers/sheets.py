"""A table as people save it: with a title, empty rows, a header or none, an index column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from scoring.errors import InputError, refuse
from scoring.readers.delimited import SAMPLE, Row, delimited_rows, find_delimiter
from scoring.readers.files import File
from scoring.readers.limits import Limits
from scoring.readers.plain import decode
from scoring.readers.workbook import MOST_COLUMNS, workbook_rows

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_DIGIT = re.compile(r"\d")
_BATCH = 10_000


def simplified(heading: str) -> str:
    """`Seg_ID`, `seg id` and `segId` are one name."""
    name = re.sub(r"[\W_]", "", heading).casefold()
    return "" if re.fullmatch(r"unnamed\d+", name) else name


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    columns: list[list[str]]
    # The line of the file on which each row starts.
    lines: list[int]

    def find(self, names: Iterable[str]) -> int | None:
        """The column that has the earliest of these simplified names."""
        headings = list(map(simplified, self.header or ()))
        for name in names:
            if headings.count(name) > 1 and name:
                raise InputError(f"Two columns are called {name}. Rename or remove one.")
            if name in headings:
                return headings.index(name)
        return None


def read_sheet(file: File, known: Collection[str], limits: Limits, spaces: bool = False) -> Sheet:
    """`known` are simplified headings, by which a header is recognised."""
    if file.is_workbook:
        return to_sheet(iter(workbook_rows(file, limits)), known, limits)
    text = decode(file.data)
    delimiter = find_delimiter(text, spaces) or "\t"
    return to_sheet(delimited_rows(text, delimiter, limits), known, limits)


def to_sheet(rows: Iterator[Row], known: Collection[str], limits: Limits) -> Sheet:
    rows = (row for row in rows if "".join(row[1]).strip())
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, SAMPLE)]
    if not sample:
        raise InputError("It is empty.")
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    if width > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS} columns.")
    header, sample = _split_header(sample, width, known)
    if header and len(header) == width - 1 and all(cells[-1] for _, cells in sample):
        header = ["", *header]  # R gives its row names no heading.
    width = max(width, len(header or ()))
    header = header and _padded(header, width)

    columns: list[list[str]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = chain(sample, rows)
    while batch := list(islice(rows, _BATCH)):
        refuse(
            (
                f"line {line} has {len(cells)} fields"
                for line, cells in batch
                if len(cells) > width and "".join(cells[width:]).strip()
            ),
            f"The table has {width}. Put quotation marks around a field that holds the separator.",
        )
        # Files that were joined end to end repeat their header.
        batch = [row for row in batch if row[1] != header]
        lines += [line for line, _ in batch]
        if len(lines) > limits.segments:
            raise InputError(f"It has more than the limit of {limits.segments:,} rows.")
        cells = (row if len(row) == width else _padded(row, width) for _, row in batch)
        for column, values in zip(columns, zip(*cells, strict=True), strict=False):
            # Equal cells share one string, which keeps a million rows small.
            shared = {value: value.strip() for value in set(values)}
            column += map(shared.__getitem__, values)
    if not lines:
        raise InputError("It has a header, but no rows.")
    used = [at for at in range(width) if any(columns[at]) or (header and header[at])]
    return Sheet(header and [header[at] for at in used], [columns[at] for at in used], lines)


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def _split_header(
    sample: list[Row], width: int, known: Collection[str]
) -> tuple[list[str] | None, list[Row]]:
    """The header, if any, and the rows below it. Titles above it are dropped."""
    filled = [sum(map(bool, cells)) for _, cells in sample]
    is_wide = 2 * sum(count > 1 for count in filled) >= len(filled)
    for at, (_, cells) in enumerate(sample[:10]):
        below = [row for _, row in sample[at + 1 :]]
        has_index = len(cells) == width > 1 and not cells[0] and cells[1] and is_wide
        has_index = has_index and bool(below) and all(row[0].isdecimal() for row in below)
        if has_index or ((filled[at] > 1 or not is_wide) and _is_header(cells, below, known)):
            return cells, sample[at + 1 :]
        if filled[at] > 1:
            return None, sample[at:]
    return None, sample


def _is_header(cells: list[str], below: list[list[str]], known: Collection[str]) -> bool:
    if any(NUMBER.fullmatch(cell) for cell in cells):
        return False
    for at, cell in enumerate(cells):
        column = [row[at] for row in below if at < len(row)]
        if simplified(cell) in known and cell and 2 * column.count(cell) <= 2:
            return True
        if len(cells) > 1 and column and cell and not _DIGIT.search(cell):
            fits = _DIGIT.search if at == 0 else NUMBER.fullmatch
            if all(map(fits, column)):
                return True
    return False


def whole_number(text: str) -> str:
    """An id that passed through a column of floats, as 7.0, is 7."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def with_decimal_points(values: list[str]) -> list[str]:
    """Decimal commas become points. Where both occur, a comma may mean thousands, and stays."""
    joined = "".join(values)
    if "−" in joined:
        values = [value.replace("−", "-") for value in values]
    if "," not in joined or "." in joined:
        return values
    return [
        value.replace(",", ".") if NUMBER.fullmatch(value.strip()) else value for value in values
    ]
