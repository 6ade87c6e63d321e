"""A table in each format."""

import csv
import io
import json
from collections.abc import Callable

from scoring.reports.latex import write_latex
from scoring.reports.table import Table


def write_text(table: Table) -> str:
    from rich.cells import cell_len

    cells = [[column.title for column in table.columns], *table.shown_rows()]
    cells = [[_printable(cell) for cell in row] for row in cells]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    rule = "  ".join("─" * width for width in widths)
    lines = [_printable(table.title)]
    for number, row in enumerate(cells, -1):
        if number == 0 or number in table.rules:
            lines.append(rule)
        padded = []
        for cell, column, width in zip(row, table.columns, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(cell + padding if column.decimals is None else padding + cell)
        lines.append("  ".join(padded).rstrip())
    notes = ["", *map(_printable, table.notes)] if table.notes else []
    return "\n".join([*lines, *notes, ""])


def _printable(text: str) -> str:
    """Keep a name from sending commands to the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]


def write_csv(table: Table) -> str:
    headings, rows = table.flattened()
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, headings))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell


def write_json(table: Table) -> str:
    headings, rows = table.flattened()
    return as_json({"title": table.title, "columns": headings, "rows": rows, "notes": table.notes})


def as_json(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"


WRITERS: dict[str, Callable[[Table], str]] = {
    "table": write_text,
    "json": write_json,
    "csv": write_csv,
    "latex": write_latex,
}
