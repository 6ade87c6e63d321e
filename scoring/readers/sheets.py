"""A table as people save it: with a title, empty rows, a header or none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

from scoring.errors import InputError, quoted, refuse
from scoring.readers.delimited import (
    NO_SEPARATOR,
    SAMPLE,
    SEPARATORS,
    Row,
    delimited_rows,
    find_separator,
)
from scoring.readers.files import File
from scoring.readers.header import HeaderRule, is_index_header
from scoring.readers.headings import simplified
from scoring.readers.limits import Limits
from scoring.readers.plain import decode, with_line_feeds
from scoring.readers.workbook import MOST_COLUMNS, workbook_rows

ONE_COLUMN = "a table of one column"
WORKBOOK = "xlsx"
_BATCH = 10_000
_MOST_TITLES = 10
_ROWS_OF_A_WORKBOOK = 2**20
_TITLE = re.compile(r"[^\s=]*+[\s=].*+(?<![.!?])")


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    columns: list[list[str]]
    # The line of the file on which each row starts.
    lines: list[int]
    format: str = ""
    left_out: dict[str, int] = field(default_factory=dict)
    # The rules could not tell whether the first row is a header, and it was kept as a row.
    is_first_row_unclear: bool = False
    # Each column's number in the file, from 1. Empty columns are not kept.
    numbers: list[int] = field(default_factory=list)
    # The headings of columns that hold JSON's lists or objects, rather than one value to a row.
    nested: frozenset[str] = frozenset()

    @cached_property
    def headings(self) -> list[str]:
        """What messages and lists call each column. No two are the same."""
        given = self.header or [""] * len(self.columns)
        uses = Counter(given)
        headings = []
        for number, name in zip(self.numbers, given, strict=True):
            if not name:
                headings.append(f"column {number}")
            elif uses[name] > 1:
                headings.append(f"{name} (column {number})")
            else:
                headings.append(name)
        return headings

    @property
    def has_semicolons(self) -> bool:
        return self.format == SEPARATORS[";"]

    def named(self, name: str) -> int | None:
        """The column with this heading, or else this number or the heading in another spelling."""
        if name in self.headings:
            return self.headings.index(name)
        if (number := name.removeprefix("column ")).isdecimal():
            numbers = list(map(str, self.numbers))
            return numbers.index(number) if number in numbers else None
        return self.find([simplified(name)]) if simplified(name) else None

    def required(self, name: str, role: str) -> int:
        if (at := self.named(name)) is None:
            raise InputError(
                f"It has no column {quoted(name)} to read as the {role}. It has"
                f" {self.listed(range(len(self.columns)))}."
            )
        return at

    def listed(self, columns: Sequence[int]) -> str:
        """Some columns, for a message."""
        names = [quoted(self.headings[at]) if self.header else self.headings[at] for at in columns]
        return ", ".join(names[:20]) + (" and more" if len(names) > 20 else "")

    def find(self, names: Iterable[str]) -> int | None:
        """The column that has the earliest of these simplified names."""
        headings = list(map(simplified, self.header or ()))
        for name in names:
            if headings.count(name) > 1 and name:
                raise InputError(f"Two columns are called {name}. Rename or remove one.")
            if name in headings:
                return headings.index(name)
        return None

    def sample(self, at: int) -> list[str]:
        """The cells of a column that the rules look at."""
        return self.columns[at][:1000]

    def first_rows(self) -> dict[str, list[str]]:
        """By heading, the first cells of each column."""
        return dict(zip(self.headings, map(first_cells, self.columns), strict=True))

    def with_first_row_as_header(self) -> Sheet:
        return replace(
            self,
            header=[column[0] for column in self.columns],
            columns=[column[1:] for column in self.columns],
            lines=self.lines[1:],
            left_out=self.left_out | {"header": 1},
            is_first_row_unclear=False,
        )

    def with_empty_rows(self) -> Sheet:
        """A workbook's only column, with the empty cells between the others, which may be items."""
        if self.format != WORKBOOK or self.lines[-1] > _ROWS_OF_A_WORKBOOK:
            return self
        cells = dict(zip(self.lines, self.columns[0], strict=True))
        lines = list(range(self.lines[0], self.lines[-1] + 1))
        left_out = Counter(self.left_out) - Counter({"empty rows": len(lines) - len(cells)})
        column = [cells.get(line, "") for line in lines]
        return replace(self, columns=[column], lines=lines, left_out=dict(left_out))


def first_cells(column: list[str]) -> list[str]:
    """Enough of a column to show what it holds."""
    return [cell if len(cell) <= 100 else cell[:99] + "…" for cell in column[:5]]


def read_sheet(file: File, rule: HeaderRule, limits: Limits) -> Sheet:
    """Read a file that can only be a table, and so may also have spaces between its fields."""
    if file.is_workbook:
        return workbook_sheet(file, rule, limits)
    text = with_line_feeds(decode(file.data))
    return delimited_sheet(text, find_separator(text, spaces=True) or "\t", rule, limits)


def workbook_sheet(file: File, rule: HeaderRule, limits: Limits) -> Sheet:
    rows = workbook_rows(file, limits)
    sheet = to_sheet(iter(rows), rule, limits)
    # A workbook does not store its empty rows.
    left_out = Counter(sheet.left_out) + Counter({"empty rows": rows[-1][0] - len(rows)})
    return replace(sheet, format=WORKBOOK, left_out=dict(left_out))


def delimited_sheet(text: str, separator: str, rule: HeaderRule, limits: Limits) -> Sheet:
    sheet = to_sheet(delimited_rows(text, separator, limits), rule, limits)
    return replace(sheet, format=SEPARATORS.get(separator, "a table with spaces"))


def column_sheet(text: str, rule: HeaderRule, limits: Limits) -> Sheet:
    """Read a CSV file without separators. Its empty rows stay, since they may be empty outputs."""
    rows = delimited_rows(text, NO_SEPARATOR, limits)
    head = list(islice(rows, _BATCH))
    sample = list(_filled(iter(head), Counter()))
    start, has_header = _find_top_of_one_column(sample, rule) if sample else (0, False)
    top = sample[start] if has_header else None
    lines, column = [], []
    for line, cells in chain(head[head.index(top) + 1 :] if top else head, rows):
        lines.append(line)
        column.append(cells[0] if cells else "")
    return Sheet(
        header=[top[1][0].strip()] if top else None,
        columns=[column],
        lines=lines,
        format=ONE_COLUMN,
        left_out=dict(+Counter(titles=start, header=bool(top))),
        is_first_row_unclear=has_header is None,
        numbers=[1],
    )


def to_sheet(rows: Iterator[Row], rule: HeaderRule, limits: Limits) -> Sheet:
    """Turn rows into columns. Empty rows, titles and the header are left out, and counted."""
    left_out = Counter[str]()
    rows = _filled(rows, left_out)
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, SAMPLE)]
    if not sample:
        raise InputError("It is empty.")
    start, has_header = _find_top(sample, rule)
    header = sample[start][1] if has_header else None
    sample = sample[start + bool(header) :]
    left_out.update(titles=start, header=bool(header))
    if not sample:
        raise InputError("It has a header, but no rows.")
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    if header and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in sample):
        header = ["", *header]  # R gives its row names no heading.
    width = len(header) if header else width
    if width > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS} columns.")

    columns: list[list[str]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = chain(sample, rows)
    while whole_batch := list(islice(rows, _BATCH)):
        # Files that were joined end to end repeat their header. A single heading may be a label.
        batch = [row for row in whole_batch if row[1] != header or width == 1]
        left_out["header"] += len(whole_batch) - len(batch)
        lines += [line for line, _ in batch]
        if len(lines) > limits.segments:
            raise InputError(f"It has more than the limit of {limits.segments:,} rows.")
        for column, values in zip(columns, zip(*_even(batch, width), strict=True), strict=False):
            # Equal cells share one string, which keeps a million rows small.
            shared: dict[str, str] = {}
            stripped = list(map(str.strip, values))
            column += map(shared.setdefault, stripped, stripped, strict=True)
    used = [at for at in range(width) if any(columns[at]) or (header and header[at])]
    return Sheet(
        header=header and [header[at] for at in used],
        columns=[columns[at] for at in used],
        lines=lines,
        left_out=dict(+left_out),
        is_first_row_unclear=has_header is None,
        numbers=[at + 1 for at in used],
    )


def _filled(rows: Iterator[Row], left_out: Counter[str]) -> Iterator[Row]:
    for row in rows:
        if "".join(row[1]).strip():
            yield row
        else:
            left_out["empty rows"] += 1


def _find_top(sample: list[Row], rule: HeaderRule) -> tuple[int, bool | None]:
    """The index of the first row below any titles, and whether it is a header.

    A title is a row of one cell above a header. Above a table that has none, it must be a phrase
    that stands apart: above ids, above an empty row, or on a line without separators.
    """
    rows = [cells for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in rows]
    if max(filled) == 1:
        return _find_top_of_one_column(sample, rule)
    start = next(
        at for at in range(len(rows)) if filled[at] > 1 or is_index_header(rows[at], rows[at + 1 :])
    )
    if 0 < start <= _MOST_TITLES:
        has_header = rule.applies(rows[start], rows[start + 1 :])
        are_above_ids = rows[0][0] and not any(" " in cells[0] for cells in rows[start:])
        stand_apart = are_above_ids or _follows_an_empty_row(sample, start) or len(rows[0]) == 1
        are_phrases = all(" " in "".join(cells) for cells in rows[:start])
        if has_header or (stand_apart and are_phrases):
            return start, has_header
    return 0, rule.applies(rows[0], rows[1:])


def _follows_an_empty_row(sample: list[Row], at: int) -> bool:
    return sample[at][0] > sample[at - 1][0] + 1


def _find_top_of_one_column(sample: list[Row], rule: HeaderRule) -> tuple[int, bool | None]:
    """`_find_top` for a single column.

    Here a title shows only by the usual heading below it. It is no word and no sentence.
    """
    cells = ["".join(row).strip() for _, row in sample]
    for at in range(1, min(4, len(sample))):
        are_titles = _follows_an_empty_row(sample, at) or all(map(_TITLE.fullmatch, cells[:at]))
        is_unique = all(cells.count(cell) == 1 for cell in cells[: at + 1])
        if are_titles and is_unique and simplified(cells[at]) in rule.usual:
            return at, True
    return 0, rule.applies(cells[:1], [[cell] for cell in cells[1:]])


def _even(batch: list[Row], width: int) -> list[list[str]]:
    """The rows, all of one width. Empty fields at the end of a row may be missing or spare."""
    rows = [cells for _, cells in batch]
    if set(map(len, rows)) <= {width}:
        return rows
    widths = list(map(len, rows))
    are_mostly_short = sum(widths) * 4 < len(rows) * width or widths.count(1) > _BATCH // 2
    refuse(
        (
            f"line {line} has {len(cells)} fields"
            for line, cells in batch
            if "".join(cells[width:]).strip() or (are_mostly_short and len(cells) < width)
        ),
        f"The table has {width}. Put quotation marks around a field that holds the separator.",
    )
    return [_padded(cells, width) for cells in rows]


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))
