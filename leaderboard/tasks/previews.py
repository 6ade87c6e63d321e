"""How a task's files are read, for its organizers alone: it quotes the references."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.conf import settings

from leaderboard.tasks.loading import LoadedVersion
from scoring.errors import InputError
from scoring.readers.files import File, unpack
from scoring.readers.formats import parse
from scoring.readers.options import Purpose, Role
from scoring.readers.public import offered_columns, safe_columns
from scoring.readers.sheets import Sheet, first_cells

# Columns by heading, each with its first cells. A list, since a database may reorder an object.
Columns = list[list[Any]]


def read_preview(loaded: LoadedVersion) -> dict[str, Any]:
    """Describe files that can be read, for the task form. A version stores the result."""
    test_set = loaded.test_set
    items = {
        "Id": test_set.item_ids,
        "Document": test_set.documents,
        **{name.capitalize(): values for name, values in test_set.columns.items()},
        "Source": test_set.source,
    }
    for name, lines in zip(test_set.reference_names, test_set.references, strict=True):
        items[f"Reference {name}" if len(test_set.references) > 1 else "Reference"] = lines
    return {
        "files": list(map(str, test_set.readings)),
        "tables": [_table(each.file, each.role, each.columns) for each in test_set.tables],
        "items": _columns({name: first_cells(each) for name, each in items.items() if each}),
        "can_be_offered": safe_columns(test_set),
        "offered": offered_columns(test_set, loaded.spec["source_columns"]),
    }


def refused_preview(loaded: LoadedVersion) -> dict[str, Any]:
    """Describe files that are refused: only their tables, to choose columns from."""
    tables = [
        *tables_in(loaded, loaded.files("references"), "reference"),
        *tables_in(loaded, loaded.files("source"), "source"),
    ]
    return {"tables": tables}


def tables_in(loaded: LoadedVersion, files: Iterable[File], role: Role) -> list[dict[str, Any]]:
    """Return the first rows of those files that are tables, before any column is chosen."""
    purpose = Purpose(role, loaded.spec["kind"], loaded.options)
    tables = []
    for file in files:
        # Why a file cannot be read at all is said elsewhere.
        with suppress(InputError):
            member = unpack(file, settings.LIMITS)[0]
            sheet = parse(member, purpose, settings.LIMITS)
            if isinstance(sheet, Sheet):
                tables.append(_table(member.name, role, sheet.first_rows()))
    return tables


def _table(file: str, role: str, columns: dict[str, list[str]]) -> dict[str, Any]:
    return {"file": file, "role": role, "columns": _columns(columns)}


def _columns(columns: dict[str, list[str]]) -> Columns:
    return [[heading, cells] for heading, cells in columns.items()]


def as_rows(columns: Columns) -> dict[str, Any]:
    """Turn columns into headings and rows, as web/admin/first_rows.html takes them."""
    cells = (values for _, values in columns)
    return {"headings": [name for name, _ in columns], "rows": list(zip(*cells, strict=False))}
