"""Bring the database up to date, once, however many commands start together."""

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def set_up() -> None:
    with (settings.DATA_DIR / "setup.lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
