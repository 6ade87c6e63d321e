"""Use a SQLite file other than the site's database, and copy that database while it is in use."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.sqlite3.base import DatabaseWrapper

from leaderboard.operations.backups.contents import NOT_KEPT

# Nearly all of a database's bytes. Their rows are added and deleted, but never changed, and no id
# is used twice; so a row copied at any time is right for as long as it exists.
WRITTEN_ONCE = (
    "leaderboard_segmentstatistics",
    "leaderboard_subsetscore",
    "leaderboard_testedpairs",
    "leaderboard_importedscores",
)
# The same in a site that is not upgraded yet.
_WRITTEN_ONCE_BEFORE = ("leaderboard_statistics", "leaderboard_score", "leaderboard_column")
_BYTES_A_TURN = 8_000_000


@contextmanager
def opened_as(alias: str, path: Path) -> Iterator[None]:
    """Make the file this thread's database under that alias. It is scratch, so nothing syncs."""
    config = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {"init_command": "PRAGMA synchronous = OFF"},
    }
    complete = connections.configure_settings({"default": config})["default"]
    before = connections[alias] if alias == DEFAULT_DB_ALIAS else None
    connections[alias] = DatabaseWrapper(complete, alias)
    try:
        yield
    finally:
        connections[alias].close()
        del connections[alias]
        if before:
            connections[alias] = before


def copy_live(site: Path, target: Path) -> None:
    """Copy the rows as they are at one moment, holding up the site's writes only briefly.

    A reader keeps writers waiting, and SQLite's own stepwise backup starts again after every
    write. WAL would avoid both, but can corrupt a database before SQLite 3.51.3.
    """
    with closing(sqlite3.connect(target, isolation_level=None, timeout=30)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")
        copy.execute("ATTACH ? AS site", [str(site)])
        schema = _schema(copy)
        for statement in schema.values():
            copy.execute(statement)
        large = [table for table in schema if table in WRITTEN_ONCE + _WRITTEN_ONCE_BEFORE]
        for table in large:
            _copy_in_turns(copy, table, target)
        copy.execute("BEGIN")
        ids = {table: _ids(copy, "site", table) for table in large}
        for table in schema:
            newer = f"WHERE id > {_last_id(copy, table)}" if table in large else ""
            copy.execute(f'INSERT INTO main."{table}" SELECT * FROM site."{table}" {newer}')
        copy.execute("COMMIT")
        for table in large:
            deleted = _ids(copy, "main", table) - ids[table]
            copy.executemany(f"DELETE FROM main.{table} WHERE id = ?", zip(deleted))


def _schema(copy: sqlite3.Connection) -> dict[str, str]:
    tables = "type = 'table' AND name NOT LIKE 'sqlite_%'"
    statements = copy.execute(f"SELECT name, sql FROM site.sqlite_master WHERE {tables}")
    return {name: statement for name, statement in statements if name not in NOT_KEPT}


def _copy_in_turns(copy: sqlite3.Connection, table: str, target: Path) -> None:
    """Copy a few megabytes at a time, until no more than that is left."""
    count = 1
    while True:
        before = _size(copy)
        added = copy.execute(
            f"INSERT INTO main.{table} SELECT * FROM site.{table} WHERE id > ? ORDER BY id LIMIT ?",
            [_last_id(copy, table), count],
        ).rowcount
        if added < count:
            return
        # Now, with no lock held: left to pile up, it would later delay the site's own syncs.
        with target.open("rb") as file:
            os.fsync(file.fileno())
        fitting = count * _BYTES_A_TURN // max(1, _size(copy) - before)
        count = max(1, min(2 * count, fitting))


def _size(copy: sqlite3.Connection) -> int:
    (pages,) = copy.execute("PRAGMA main.page_count").fetchone()
    (page_size,) = copy.execute("PRAGMA main.page_size").fetchone()
    return int(pages * page_size)


def _last_id(copy: sqlite3.Connection, table: str) -> int:
    return copy.execute(f"SELECT max(id) FROM main.{table}").fetchone()[0] or 0


def _ids(copy: sqlite3.Connection, database: str, table: str) -> set[int]:
    return {each for (each,) in copy.execute(f"SELECT id FROM {database}.{table}")}
