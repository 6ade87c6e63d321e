"""What a backup holds, and under which names."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
NOT_KEPT = ("django_session", "leaderboard_cacheentry")
# How many rows are held at once.
BATCH = 200

Migrations = list[tuple[str, str]]
Table = type[models.Model]
Row = dict[str, Any]

_LISTED = 10


def tables_at(migrations: Migrations) -> list[Table]:
    """The models as those migrations left them, which need not be as the code has them now."""
    state = MigrationLoader(connection).project_state(migrations)
    every = state.apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.db_table not in NOT_KEPT]


def member_of(table: Table) -> str:
    return f"tables/{table._meta.db_table}.jsonl"


def rows_in(alias: str, table: Table) -> Iterator[Row]:
    return table._base_manager.using(alias).order_by("pk").values().iterator(BATCH)


def files_named(table: Table, row: Row) -> list[str]:
    """The digests of the stored files that a row refers to."""
    match table._meta.model_name:
        case "submission" | "judgmentfile" | "snapshot":
            holders = [row]
        case "task":
            holders = row["files"]
        case "taskversion":
            holders = row["spec"]["files"]
        case "job" | "run":
            holders = [row["arguments"], row["result"]]
        case _:
            holders = []
    return [holder["digest"] for holder in holders if holder.get("digest")]


def described(digests: Collection[str]) -> str:
    more = ", and more" if len(digests) > _LISTED else ""
    listed = ", ".join(sorted(digests)[:_LISTED])
    return f"{len(digests):,} of the files that the database names ({listed}{more})"
