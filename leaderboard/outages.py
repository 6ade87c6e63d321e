"""Tell an outage, which passes, from a fault, which the same work would meet again."""

import errno
import sqlite3

from django.db import InterfaceError, InternalError, OperationalError

from leaderboard.errors import UnavailableError

_OF_THE_MACHINE = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EIO,
    errno.EMFILE,
    errno.ENFILE,
)
# PostgreSQL's codes. It turns read-only in a failover, and at some hosts when its disk is full.
_READ_ONLY = "25006"
_PAST_A_FIXED_LIMIT = "54"


def describe(error: BaseException | None) -> str | None:
    """A sentence on the outage behind an error, or None if there is none. It quotes no data."""
    # The error that arrives may be a later one, such as that of the rollback.
    while error is not None:
        if isinstance(error, UnavailableError):
            return str(error)
        if _is_of_the_database(error):
            return "The database is away or full."
        if _is_of_the_machine(error):
            return "The machine cannot write its temporary files."
        error = error.__cause__ or error.__context__
    return None


def _is_of_the_database(error: BaseException) -> bool:
    state = getattr(error.__cause__, "sqlstate", None) or ""
    if isinstance(error, InternalError):
        return state == _READ_ONLY
    is_bad_query = getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    return (
        isinstance(error, OperationalError | InterfaceError)
        and not is_bad_query
        and not state.startswith(_PAST_A_FIXED_LIMIT)
    )


def _is_of_the_machine(error: BaseException) -> bool:
    return isinstance(error, OSError) and (
        error.errno in _OF_THE_MACHINE or "No usable temporary directory" in str(error)
    )
