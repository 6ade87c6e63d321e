"""Keep large files from using up a web process.

A web process reads light files itself. Heavy ones are read in a child process, and only by the
few requests that have one of the process's places. A worker reads all files itself, since it has
limits of its own.

The request being served is in a context variable. Pages and workers reach `read_safely` through
the same functions, and a page that forgot to pass an argument would read without any limit.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from hashlib import sha256
from threading import BoundedSemaphore
from types import SimpleNamespace
from typing import Any, cast

from django.conf import settings
from django.db import connection

from leaderboard.errors import BusyError
from leaderboard.web.child import call_in_child
from leaderboard.web.progress import Progress
from scoring.errors import InputError
from scoring.readers.files import File, weigh_contents
from scoring.readers.limits import MEGABYTE, Budget

# The most that is light, once unpacked. It is read in well under a second.
LIGHT_BYTES = 8 * MEGABYTE
_LIGHT_MARKS = 250_000
_LIGHT_LINES = 100_000
_LIGHT_MEMBERS = 100
# In a request's environment: its thread serves no pages, and so may wait for a place.
MAY_WAIT = "leaderboard.may_wait"


class Readings:
    """Remembers the result or refusal of each reading, so that none is done twice."""

    def __init__(self) -> None:
        self._outcomes: dict[bytes, object] = {}

    def once[Result](self, identity: object, read: Callable[[], Result]) -> Result:
        """Call `read`, or repeat what it gave for an equal `identity`."""
        key = _fingerprint(identity)
        if key not in self._outcomes:
            try:
                self._outcomes[key] = read()
            except InputError as refusal:
                self._outcomes[key] = _without_traceback(refusal)
        outcome = self._outcomes[key]
        if isinstance(outcome, InputError):
            raise _without_traceback(outcome)
        return cast(Result, outcome)


@dataclass
class _Request:
    may_wait: bool
    has_place: bool = False
    heavy_readings: Readings = field(default_factory=Readings)


_request: ContextVar[_Request | None] = ContextVar("request", default=None)
_places = BoundedSemaphore(settings.HEAVY_FILES)


@contextmanager
def serving_a_request(may_wait: bool = False) -> Iterator[None]:
    """Mark the block as a web request, and give back its place at the end if it took one."""
    request = _Request(may_wait)
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)
        if request.has_place:
            _places.release()


def take_place() -> None:
    """Become one of the few requests that may hold a heavy file, until this one ends."""
    request = _request.get()
    if request is None or request.has_place:
        return
    # Never wait inside a transaction, whose locks the holders of the places may need.
    may_wait = request.may_wait and not connection.in_atomic_block
    request.has_place = _places.acquire(blocking=may_wait)
    if not request.has_place:
        raise BusyError(
            "The site is busy with other large files. Nothing was changed; try again in a minute."
        )


def read_safely[Result](
    files: Iterable[File],
    function: Callable[..., Result],
    *arguments: Any,
    progress: Progress | None = None,
    readings: Readings | None = None,
) -> Result:
    """Call a function that reads `files`: in a child process, if they are too heavy for a request.

    The function and its arguments must be fit to pickle. If there is a `progress`, the function
    gets one as a keyword. With `readings`, a call that they remember is not made again.
    """
    identity = (function, arguments)

    def read_in_child() -> Result:
        take_place()
        return call_in_child(function, *arguments, progress=progress)

    def read() -> Result:
        request = _request.get()
        if request and not _are_light(files):
            return request.heavy_readings.once(identity, read_in_child)
        if progress:
            return function(*arguments, progress=progress)
        return function(*arguments)

    return readings.once(identity, read) if readings else read()


def _are_light(files: Iterable[File]) -> bool:
    limits = replace(settings.LIMITS, archive_files=_LIGHT_MEMBERS)
    budget = Budget(size=LIGHT_BYTES, marks=_LIGHT_MARKS, lines=_LIGHT_LINES, limits=limits)
    try:
        for file in files:
            budget.spend(file.data)
            weigh_contents(file, limits, budget)
    except InputError:
        return False
    return True


def _without_traceback(refusal: InputError) -> InputError:
    """Copy a refusal without its frames, which would keep the file in memory."""
    return type(refusal)(str(refusal))


def _fingerprint(value: object) -> bytes:
    """Hash a value's pickle as it is written, so that no copy of a large file is made."""
    digest = sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update))
    # Equal values then give equal bytes, whether or not they share parts.
    pickler.fast = True
    pickler.dump(value)
    return digest.digest()
