"""Printing results to standard output."""

import sys
from collections.abc import Iterable
from dataclasses import replace

from scoring.reports.table import Table
from scoring.reports.writers import WRITERS, as_json


def print_tables(tables: Iterable[Table], output_format: str, subset: str | None = None) -> None:
    """Print tables in one format, with the subset, if any, in their titles."""
    if subset:
        tables = (replace(table, title=f"{table.title} ({subset})") for table in tables)
    sys.stdout.write("\n".join(map(WRITERS[output_format], tables)))


def print_json(document: object) -> None:
    sys.stdout.write(as_json(document))
