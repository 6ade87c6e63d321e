"""What is known about each segment: its document, and the subsets that it belongs to."""

import csv
from typing import NamedTuple

from scoring.errors import InputError, refuse
from scoring.readers.plain import filled_length, fit_lines


class Documents(NamedTuple):
    domains: list[str]
    ids: list[str]


def read_documents(lines: list[str]) -> Documents:
    """Each line is `domain<TAB>document id`."""
    rows = [[cell.strip() for cell in line.strip().split("\t")] for line in lines]
    refuse(
        (f"line {number} is not two fields" for number, row in enumerate(rows, 1) if len(row) != 2),
        "Each line must be the domain, a tab, and the document id.",
    )
    return Documents([row[0] for row in rows], [row[1] for row in rows])


def read_subsets(lines: list[str], segments: int) -> dict[str, list[str]]:
    """A table with a header and one row for each segment. An empty cell is in no subset."""
    if not filled_length(lines):
        raise InputError("It is empty.")
    delimiter = max("\t;,", key=lines[0].count)
    rows = [lines[0], *fit_lines(lines[1:], segments, "the test set, after a header line,")]
    try:
        header, *cells = (next(csv.reader([row], delimiter=delimiter)) for row in rows)
    except csv.Error:
        raise InputError("It is not a table. Save it as CSV or TSV.") from None
    names = [name.strip().lower() for name in header]
    if "" in names or len(set(names)) < len(names):
        raise InputError("The first line must give each column a name of its own, such as fold.")
    refuse(
        (
            f"line {number} has {len(row)} fields"
            for number, row in enumerate(cells, 2)
            if len(row) not in (0, len(names))
        ),
        f"The header has {len(names)}.",
    )
    return {
        name: [row[at].strip() if row else "" for row in cells] for at, name in enumerate(names)
    }
