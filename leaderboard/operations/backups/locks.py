"""Keep a backup and the removal of unused data apart. Neither lock writes to the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.files import locks
from django.db import connection, transaction

# The number of PostgreSQL's advisory lock. Any would do.
_ADVISORY_LOCK = 0x6D74626F617264


def _lock_file() -> IO[str]:
    """Open the file to lock. It is beside the SQLite database, where all its users reach it."""
    return Path(f"{connection.settings_dict['NAME']}.backup-lock").open("a")


@contextmanager
def backing_up() -> Iterator[None]:
    """Hold off all removal. On PostgreSQL, it must be inside a transaction."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock_shared(%s)", [_ADVISORY_LOCK])
        yield
    else:
        with _lock_file() as file:
            locks.lock(file, locks.LOCK_SH)
            yield


@contextmanager
def unless_backing_up() -> Iterator[bool]:
    """A transaction, and whether no backup is running. If so, none starts before it ends."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_ADVISORY_LOCK])
            yield cursor.fetchone()[0]
    else:
        with _lock_file() as file, transaction.atomic():
            yield locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
