"""Fill an empty site from a backup. Its rows arrive in one transaction, or not at all."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from leaderboard import storage
from leaderboard.operations.backups import contents, postgresql, sqlite_files
from leaderboard.operations.backups.contents import Migrations, Row, Table
from scoring.errors import InputError

ReadRows = Callable[[Table], Iterator[Row]]

_OF_A_DAMAGED_BACKUP = (
    OSError,
    EOFError,
    KeyError,
    UnicodeDecodeError,
    json.JSONDecodeError,
    zipfile.BadZipFile,
    zlib.error,
    ValidationError,
    DataError,
    IntegrityError,
)


@dataclass
class Outcome:
    notes: list[str]
    # The digests of the files that rows name, but that are not in the store.
    lacking: set[str]


def restore(path: Path) -> Outcome:
    try:
        with zipfile.ZipFile(path) as archive:
            return _restore(archive)
    except _OF_A_DAMAGED_BACKUP as error:
        raise InputError(f"{path} is not a whole backup: {error}") from None


def _restore(archive: zipfile.ZipFile) -> Outcome:
    manifest = json.loads(archive.read(contents.MANIFEST))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    graph = MigrationLoader(connection).graph
    if manifest["format"] > contents.FORMAT or not set(migrations) <= set(graph.nodes):
        raise InputError(f"It was made by mtboard {manifest['release']}. Upgrade to that first.")
    _require_empty()
    _restore_files(archive)
    latest = graph.leaf_nodes()
    archived = partial(_rows_in_archive, archive)
    if set(migrations) == set(latest):
        return _fill_site(latest, archived)
    with TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        upgraded = Path(scratch, "upgraded")
        _upgrade(migrations, archived, upgraded)
        with sqlite_files.opened_as("upgraded", upgraded):
            return _fill_site(latest, partial(contents.rows_in, "upgraded"))


def _require_empty() -> None:
    present = connection.introspection.table_names()
    with connection.cursor() as cursor:
        for table in {"auth_user", "leaderboard_campaign"}.intersection(present):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise InputError("This site is not empty. Restore into a new folder or database.")


def _restore_files(archive: zipfile.ZipFile) -> None:
    """Store the backup's files, but no stray or damaged one, whose name is not its digest."""
    for name in archive.namelist():
        if name.startswith(contents.FILES):
            data = archive.read(name)
            if name == contents.FILES + storage.digest_of(data):
                storage.put(data)


def _rows_in_archive(archive: zipfile.ZipFile, table: Table) -> Iterator[Row]:
    fields = {field.attname: field for field in table._meta.fields}
    with archive.open(contents.member_of(table)) as file:
        for line in file:
            yield {name: fields[name].to_python(value) for name, value in json.loads(line).items()}


def _upgrade(migrations: Migrations, read: ReadRows, path: Path) -> None:
    """Take old rows through the later migrations, in a scratch SQLite file.

    The site's own database may be past those migrations already, or read an old constraint more
    strictly: only PostgreSQL takes É and é for one letter.
    """
    with sqlite_files.opened_as("default", path):
        MigrationExecutor(connection).migrate(migrations)
        with transaction.atomic():
            _replace_rows(contents.tables_at(migrations), read)
        call_command("migrate", verbosity=0)


def _fill_site(migrations: Migrations, read: ReadRows) -> Outcome:
    call_command("migrate", verbosity=0)
    tables = contents.tables_at(migrations)
    present = set(storage.stored_digests())
    with transaction.atomic():
        # Again, since the site may be running, and someone may have signed up by now.
        _require_empty()
        notes = []
        if connection.vendor == "postgresql":
            notes = [note for table in tables for note in postgresql.make_room(table, read(table))]
        named = _replace_rows(tables, read)
    return Outcome(notes=notes, lacking=named - present)


def _replace_rows(tables: list[Table], read: ReadRows) -> set[str]:
    """Empty the tables and fill them. Returns the digests of the files that the new rows name."""
    named: set[str] = set()
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f'DELETE FROM "{table._meta.db_table}"')
        for table in tables:
            rows = read(table)
            while batch := list(islice(rows, contents.BATCH)):
                _insert(table, batch)
                for row in batch:
                    named.update(contents.files_named(table, row))
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    return named


def _insert(table: Table, rows: list[Row]) -> None:
    """Insert rows in plain SQL: `bulk_create` casts each value to its field's narrower type."""
    if connection.vendor == "postgresql":
        rows = postgresql.storable(rows)
    fields = table._meta.fields
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join("%s" for _ in fields)
    values = [
        [field.get_db_prep_save(row[field.attname], connection) for field in fields] for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO "{table._meta.db_table}" ({columns}) VALUES ({places})', values
        )
