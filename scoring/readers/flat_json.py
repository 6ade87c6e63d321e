"""JSON objects as the rows of a table, with their keys as its header."""

import json
from collections.abc import Iterable
from typing import Any

from scoring.errors import InputError
from scoring.readers.label_sets import as_line
from scoring.readers.plain import NOT_TEXT
from scoring.readers.sheets import Sheet
from scoring.readers.workbook import MOST_COLUMNS


def json_sheet(rows: Iterable[tuple[int, dict[str, Any]]], kind: str) -> Sheet:
    """Turn JSON objects into a table.

    `rows` have their numbers as text. A key that an object lacks is an empty cell.
    """
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    nested = set()
    given = 0
    for line, row in rows:
        for key, value in row.items():
            if key not in columns:
                if len(columns) == MOST_COLUMNS:
                    raise InputError(
                        f"It has more than the limit of {MOST_COLUMNS} keys. Write an object for"
                        ' each item, such as {"id": "…", "prediction": "…"}.'
                    )
                columns[key] = [""] * len(lines)
            cell = value.strip() if isinstance(value, str) else _as_cell(value, kind)
            if cell is None:
                nested.add(key)
                cell = json.dumps(value, ensure_ascii=False)
            columns[key].append(cell)
        lines.append(line)
        given += len(row)
        if len(row) < len(columns):
            for column in columns.values():
                column += [""] * (len(lines) - len(column))
        if len(lines) * len(columns) > 4 * given + 10_000:
            raise InputError(f"line {line}: most objects lack most keys. Give all the same keys.")
    if not columns:
        raise InputError("It is empty.")
    _require_text(columns, lines)
    return Sheet(
        header=list(columns),
        columns=list(columns.values()),
        lines=lines,
        format="JSON",
        numbers=list(range(1, len(columns) + 1)),
        nested=frozenset(nested),
    )


def _as_cell(value: object, kind: str) -> str | None:
    """A JSON value as a cell's text; None for a list or an object that is not one item's value."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        if kind == "multilabel":
            return as_line(value)
        if kind == "tagging" and all(len(tag.split()) == 1 for tag in value):
            return " ".join(value)
    return None


def _require_text(columns: dict[str, list[str]], lines: list[int]) -> None:
    for key, column in columns.items():
        if NOT_TEXT.search("".join([key, *column])):
            cells = zip(lines, column, strict=True)
            line = next(line for line, cell in cells if NOT_TEXT.search(key + cell))
            raise InputError(f"line {line} escapes a character that is not text. Remove it.")
