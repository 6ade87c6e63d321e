"""What is known about each segment: its document, and the subsets that it belongs to."""

from typing import NamedTuple

from scoring.errors import InputError, refuse
from scoring.readers.delimited import delimited_rows, find_separator
from scoring.readers.files import File
from scoring.readers.layout import Layout
from scoring.readers.limits import Limits
from scoring.readers.numbers import whole_number
from scoring.readers.plain import decode, filled_length, with_line_feeds
from scoring.readers.workbook import workbook_rows


class Documents(NamedTuple):
    domains: list[str]
    ids: list[str]


def read_documents(lines: list[str]) -> Documents:
    """Parse lines of a domain and a document's id, with a tab or else a space between."""
    rows = [
        [cell.strip(' "') for cell in line.strip().split("\t" if "\t" in line else None)]
        for line in lines
    ]
    refuse(
        (f"line {number} is not two fields" for number, row in enumerate(rows, 1) if len(row) != 2),
        "Each line must be the domain, a tab or a space, and the document id.",
    )
    return Documents([row[0] for row in rows], [row[1] for row in rows])


def read_subsets(file: File, layout: Layout, limits: Limits) -> dict[str, list[str]]:
    """Read a table with a header and one row for each segment. An empty cell is in no subset."""
    if file.is_workbook:
        rows = workbook_rows(file, limits)
    else:
        text = with_line_feeds(decode(file.data))
        rows = list(delimited_rows(text, find_separator(text) or "\t", limits))
    if not rows:
        raise InputError("It is empty.")
    names = [name.strip().lower() for name in rows[0][1]]
    names = names[: filled_length(names)]
    if not any(names) or "" in names[1:] or len(set(names)) < len(names):
        raise InputError("The first line must give each column a name of its own, such as fold.")
    filled = {line: row for line, row in rows[1:] if "".join(row).strip()}
    refuse(
        (
            f"line {line} has {len(row)} fields"
            for line, row in filled.items()
            if not filled_length(row) <= len(names) <= len(row)
        ),
        f"The header has {len(names)}.",
    )
    # Without ids, an empty row holds the place of a segment.
    lines = filled if "id" in names else [line for line, _ in rows[1:]]
    columns = {
        name: [filled[line][at].strip() if line in filled else "" for line in lines]
        for at, name in enumerate(names)
        if name
    }
    ids = columns.pop("id", None)
    if ids and layout.has_item_ids:
        keys = [("", whole_number(key)) for key in ids]
        return {
            name: layout.scored_only(layout.by_key(dict(zip(keys, values, strict=True))))
            for name, values in columns.items()
        }
    return {
        name: layout.scored_only(layout.by_position(values, "the test set, after a header line,"))
        for name, values in columns.items()
    }
