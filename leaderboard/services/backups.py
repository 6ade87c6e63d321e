"""One zip with every row and file. It restores into either database, in any later release."""

import base64
import json
import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor

from leaderboard import storage
from scoring.errors import InputError
from scoring.version import VERSION

FORMAT = 1
_MANIFEST = "manifest.json"
_NOT_KEPT = ("django_session", "leaderboard_cacheentry")
_BATCH = 200


def _tables(migrations: list[tuple[str, str]]) -> list[type[models.Model]]:
    """The models as those migrations left them, which need not be as the code has them now."""
    state = MigrationExecutor(connection).loader.project_state(migrations)
    every = state.apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.db_table not in _NOT_KEPT]


@contextmanager
def _frozen_database() -> Iterator[str]:
    """The alias of a connection that sees one moment, without holding up the site."""
    if connection.vendor != "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield "default"
        return
    with TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        connection.ensure_connection()
        with closing(sqlite3.connect(f"{folder}/copy")) as copy:
            connection.connection.backup(copy)
        connections.settings["copy"] = {**connection.settings_dict, "NAME": f"{folder}/copy"}
        try:
            yield "copy"
        finally:
            connections["copy"].close()
            del connections["copy"], connections.settings["copy"]


def _encoded(value: Any) -> str:
    return (
        base64.b64encode(value).decode()
        if isinstance(value, bytes | memoryview)
        else value.isoformat()
    )


def back_up(path: Path) -> None:
    migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    partial = path.with_name(f".{path.name}.part")
    partial.touch(mode=0o600)
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = {"format": FORMAT, "release": VERSION, "migrations": migrations}
            archive.writestr(_MANIFEST, json.dumps(manifest))
            with _frozen_database() as alias:
                for model in _tables(migrations):
                    rows = model._base_manager.using(alias).order_by("pk").values()
                    with archive.open(
                        f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True
                    ) as file:
                        for row in rows.iterator(_BATCH):
                            file.write(json.dumps(row, default=_encoded).encode() + b"\n")
            # Listed afterwards: a file is stored before any row names it, and is never removed.
            storage.probe()
            for name in default_storage.listdir("")[1]:
                if not name.startswith("."):
                    with (
                        storage.open_stored(name) as stored,
                        archive.open(f"files/{name}", "w", force_zip64=True) as file,
                    ):
                        shutil.copyfileobj(stored, file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def restore(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            _restore(archive)
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a whole backup: {error}") from None
    call_command("migrate", verbosity=0)


def _restore(archive: zipfile.ZipFile) -> None:
    manifest = json.loads(archive.read(_MANIFEST))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    executor = MigrationExecutor(connection)
    if manifest["format"] > FORMAT or not set(migrations) <= set(executor.loader.graph.nodes):
        raise InputError(f"It was made by mtboard {manifest['release']}. Upgrade to that first.")
    with connection.cursor() as cursor:
        for table in {"auth_user", "leaderboard_campaign"} & set(
            connection.introspection.table_names()
        ):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise InputError("This site is not empty. Restore into a new folder or database.")
    for name in archive.namelist():
        if name.startswith("files/") and storage.store(archive.read(name)) != name.removeprefix(
            "files/"
        ):
            raise InputError(f"The backup's {name} is damaged.")
    executor.migrate(migrations)
    tables = _tables(migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tables:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in tables:
            fields = {field.attname: field for field in model._meta.fields}
            with archive.open(f"tables/{model._meta.db_table}.jsonl") as file:
                while rows := [json.loads(line) for line in islice(file, _BATCH)]:
                    model._base_manager.bulk_create(
                        model(
                            **{name: fields[name].to_python(value) for name, value in row.items()}
                        )
                        for row in rows
                    )
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
