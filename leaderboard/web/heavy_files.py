"""A web process reads light files itself. Heavy ones are read in a child, a few at a time."""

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
from scoring.errors import InputError
from scoring.readers.files import File, weigh_contents
from scoring.readers.limits import MEGABYTE, Budget

# The most that is light, once unpacked. It is read in well under a second.
LIGHT_BYTES = 8 * MEGABYTE
_LIGHT_MARKS, _LIGHT_LINES, _LIGHT_MEMBERS = 250_000, 100_000, 100
# In a request's environment: its thread serves no pages, and so may wait for a place.
MAY_WAIT = "leaderboard.may_wait"


@dataclass
class _Request:
    may_wait: bool
    has_place: bool = False
    remembers_light_files: bool = False
    # The result or refusal of each reading, so that none is done twice.
    outcomes: dict[bytes, object] = field(default_factory=dict)


_request: ContextVar[_Request | None] = ContextVar("request", default=None)
_places = BoundedSemaphore(settings.HEAVY_FILES)


@contextmanager
def serving_a_request(may_wait: bool = False) -> Iterator[None]:
    """Outside this, every file is read in place: a worker has limits of its own."""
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
    if request and not request.has_place:
        # Never inside a transaction, whose locks the holders of the places may need.
        request.has_place = _places.acquire(request.may_wait and not connection.in_atomic_block)
        if not request.has_place:
            raise BusyError(
                "The site is busy with other large files. Nothing was changed; try again in a"
                " minute."
            )


def remember_all_readings() -> None:
    """For a request that will read its files twice. Heavy ones are remembered in any case."""
    if request := _request.get():
        request.remembers_light_files = True


def _are_light(files: Iterable[File]) -> bool:
    limits = replace(settings.LIMITS, archive_files=_LIGHT_MEMBERS)
    budget = Budget(LIGHT_BYTES, _LIGHT_MARKS, _LIGHT_LINES, limits)
    try:
        for file in files:
            budget.spend(file.data)
            weigh_contents(file, limits, budget)
    except InputError:
        return False
    return True


def read_safely[Result](
    files: Iterable[File], function: Callable[..., Result], *arguments: Any
) -> Result:
    """Call a function that reads these files. It and its arguments must be fit to pickle."""
    request = _request.get()
    if request is None:
        return function(*arguments)
    is_light = _are_light(files)
    if is_light and not request.remembers_light_files:
        return function(*arguments)
    key = _fingerprint(function, arguments)
    if key not in request.outcomes:
        try:
            if is_light:
                request.outcomes[key] = function(*arguments)
            else:
                take_place()
                request.outcomes[key] = call_in_child(function, *arguments)
        except InputError as refusal:
            # Without its frames, which would keep the file in memory.
            request.outcomes[key] = type(refusal)(str(refusal))
    if isinstance(outcome := request.outcomes[key], InputError):
        raise type(outcome)(str(outcome))
    return cast(Result, outcome)


def _fingerprint(*values: object) -> bytes:
    digest = sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update))
    # Equal values then give equal bytes, whether or not they share parts.
    pickler.fast = True
    pickler.dump(values)
    return digest.digest()
