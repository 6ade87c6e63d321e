"""Write a backup of a site that may be running."""

import base64
import json
import os
import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from leaderboard import storage
from leaderboard.operations.backups import contents, sqlite_files
from leaderboard.operations.backups.locks import backing_up
from scoring.errors import InputError
from scoring.version import VERSION

_BYTES_A_WRITE = 4_000_000


def back_up(path: Path) -> None:
    """Write a backup to the path. One that lacks a file is kept under another name instead."""
    migrations = _applied_migrations()
    # Beside the backup, so as not to fill the site's own disk.
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        partial = Path(scratch, "zip")
        with (
            _created(partial) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            manifest = {"format": contents.FORMAT, "release": VERSION, "migrations": migrations}
            archive.writestr(contents.MANIFEST, json.dumps(manifest))
            with _frozen_database(Path(scratch)) as alias:
                named = _write_tables(archive, alias, contents.tables_at(migrations))
                lacking = named - _write_files(archive, named)
        if lacking:
            kept = partial.replace(path.with_stem(f"{path.stem}.incomplete"))
            raise InputError(
                f"The file store has lost or damaged {contents.described(lacking)}."
                f" All else is in {kept}."
            )
        partial.replace(path)


def _created(path: Path) -> IO[bytes]:
    """Open a private file that syncs piece by piece, since one great sync would stall the site."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_DSYNC
    return os.fdopen(os.open(path, flags, 0o600), "wb", buffering=_BYTES_A_WRITE)


def _applied_migrations() -> contents.Migrations:
    """Each app's last migration. A backup applies none: it is the way back from an upgrade."""
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    ours = {key for key in applied if key[0] == "leaderboard"}
    if not ours:
        raise InputError("There is no site here. Check LEADERBOARD_DATA_DIR and DATABASE_URL.")
    if not ours <= set(loader.graph.nodes):
        raise InputError("The database is of a later release of mtboard. Back it up with that.")
    known = applied & set(loader.graph.nodes)
    followed = {
        parent.key
        for key in known
        for parent in loader.graph.node_map[key].parents
        if parent.key[0] == key[0]
    }
    return sorted(known - followed)


@contextmanager
def _frozen_database(scratch: Path) -> Iterator[str]:
    """The alias of a connection that sees one moment, without holding up the site.

    Meanwhile no file is removed.
    """
    if connection.vendor == "sqlite":
        with backing_up():
            _copy_sqlite(scratch / "copy")
            with sqlite_files.opened_as("copy", scratch / "copy"):
                yield "copy"
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            with backing_up():
                yield "default"


def _copy_sqlite(target: Path) -> None:
    try:
        sqlite_files.copy_live(connection.settings_dict["NAME"], target)
    except sqlite3.Error as error:
        raise InputError(f"Cannot copy the database to {target.parent.parent}: {error}.") from None


def _write_tables(archive: zipfile.ZipFile, alias: str, tables: list[contents.Table]) -> set[str]:
    """Add every table's rows. Returns the digests of the files that they name."""
    named: set[str] = set()
    for table in tables:
        with archive.open(contents.member_of(table), "w", force_zip64=True) as file:
            for row in contents.rows_in(alias, table):
                named.update(contents.files_named(table, row))
                file.write(json.dumps(row, default=_encoded).encode() + b"\n")
    return named


def _encoded(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value.isoformat())


def _write_files(archive: zipfile.ZipFile, named: set[str]) -> set[str]:
    """Add the named files. Returns the digests of those that were there, and whole."""
    written = set()
    for digest in sorted(named.intersection(storage.stored_digests())):
        with (
            suppress(storage.DamagedFileError),
            storage.open_stored(digest) as stored,
            archive.open(contents.FILES + digest, "w", force_zip64=True) as file,
        ):
            shutil.copyfileobj(stored, file)
            written.add(digest)
    return written
