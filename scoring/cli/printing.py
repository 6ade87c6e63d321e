"""Results go to standard output."""

import sys
from collections.abc import Iterable

from scoring.reports.table import Table
from scoring.reports.writers import WRITERS, as_json


def print_tables(tables: Iterable[Table], output_format: str) -> None:
    sys.stdout.write("\n".join(map(WRITERS[output_format], tables)))


def print_json(document: object) -> None:
    sys.stdout.write(as_json(document))
