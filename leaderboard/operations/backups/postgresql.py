"""Make room in PostgreSQL for what SQLite stored without checking."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import connection, models

from leaderboard.operations.backups.contents import Row, Table

# NUL, and half of a surrogate pair, which JSON can spell.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    """The value, with U+FFFD for each character that PostgreSQL's text and JSON cannot hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list):
        return [storable(each) for each in value]
    if isinstance(value, dict):
        return {storable(key): storable(each) for key, each in value.items()}
    return value


def make_room(table: Table, rows: Iterable[Row]) -> list[str]:
    """Widen the columns that are too narrow, since cutting a seed or a key would change results.

    Returns a note on each column that is widened, or whose text `storable` will change.
    """
    wider: dict[str, str] = {}
    changed: set[str] = set()
    for row in rows:
        for field in table._meta.fields:
            value, column = row[field.attname], str(field.column)
            if kind := _wider_type(field, value):
                wider[column] = kind
            if not isinstance(field, models.BinaryField) and storable(value) != value:
                changed.add(column)
    name = table._meta.db_table
    with connection.cursor() as cursor:
        for column, kind in wider.items():
            cursor.execute(f'ALTER TABLE "{name}" ALTER COLUMN "{column}" TYPE {kind}')
    notes = [f"{name}.{column} was widened to hold its values." for column in wider]
    return notes + [
        f"In {name}.{column}, U+FFFD stands for characters that PostgreSQL cannot store."
        for column in sorted(changed)
    ]


def _wider_type(field: models.Field[Any, Any], value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(field, models.CharField) and field.max_length and len(value) > field.max_length:
        return "varchar"
    if isinstance(field, models.IntegerField):
        lowest, highest = connection.ops.integer_field_range(field.get_internal_type())
        if not lowest <= value <= highest:
            return "bigint"
    return None
