"""What a backup holds, and under which names."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import Any

from django.apps import apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
NOT_KEPT = (
    "django_session",
    "leaderboard_cachedverdict",
    "leaderboard_cacheentry",
    "leaderboard_storedfile",
)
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


def _digests_in(*holders: Row) -> list[str]:
    return [holder.get("digest", "") for holder in holders]


# For each model and field that names stored files, how to find them in its value. A file that none
# of these names is left out of backups, and removed. "run" is what earlier releases called a job.
_NAMING_FIELDS: dict[str, dict[str, Callable[[Any], list[str]]]] = {
    "submission": {"digest": lambda digest: [digest]},
    "judgmentfile": {"digest": lambda digest: [digest]},
    "snapshot": {"digest": lambda digest: [digest]},
    "output": {"lines_digest": lambda digest: [digest]},
    "task": {"files": lambda files: _digests_in(*files)},
    "taskversion": {"spec": lambda spec: _digests_in(*spec["files"])},
    "job": {"arguments": _digests_in, "outcome": _digests_in},
    "run": {"arguments": _digests_in, "result": _digests_in},
}


def files_named(table: Table, row: Row) -> list[str]:
    """The digests of the stored files that a row refers to."""
    fields = _NAMING_FIELDS.get(str(table._meta.model_name), {})
    named = (find(row[field]) for field, find in fields.items())
    return list(filter(None, chain.from_iterable(named)))


def all_files_named() -> set[str]:
    """The digests of the stored files that the site's own database refers to."""
    named: set[str] = set()
    for table in apps.get_app_config("leaderboard").get_models():
        if fields := _NAMING_FIELDS.get(str(table._meta.model_name)):
            for row in table._base_manager.values(*fields):
                named.update(files_named(table, row))
    return named


def described(digests: Collection[str]) -> str:
    more = ", and more" if len(digests) > _LISTED else ""
    listed = ", ".join(sorted(digests)[:_LISTED])
    return f"{len(digests):,} of the files that the database names ({listed}{more})"
