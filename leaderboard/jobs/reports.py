"""Results that take resampling. A worker computes each once; no page does."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction

from leaderboard.errors import PendingError
from leaderboard.jobs import queue
from leaderboard.models import Job, TaskVersion
from leaderboard.storage import digest_of
from scoring.errors import InputError

MOST_QUEUED = 200
# Seconds. Unlike a page, a download or an API call cannot fill itself in later.
LONG_WAIT = 20
Result = dict[str, Any]
Compute = Callable[[str, TaskVersion, dict[str, Any]], Result]

_compute: ContextVar[Compute | None] = ContextVar("compute", default=None)
_patience = ContextVar("patience", default=1.0)
# Only so many requests wait at once, which leaves the server's threads to the others.
_waiting_room = BoundedSemaphore(2)


class Request(NamedTuple):
    kind: str
    version: TaskVersion
    arguments: dict[str, Any]

    @property
    def key(self) -> str:
        return digest_of(
            json.dumps([self.kind, self.version.key, self.arguments], sort_keys=True).encode()
        )


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def computed_here(compute: Compute) -> Any:
    """For a worker that needs reports, and cannot wait for another to be free."""
    return _setting(_compute, compute)


def waiting_up_to(seconds: float) -> Any:
    return _setting(_patience, seconds)


def obtain(requests: Sequence[Request]) -> list[Result]:
    """Raises `PendingError` if they are not all ready soon."""
    if compute := _compute.get():
        return [json.loads(json.dumps(compute(*request))) for request in requests]
    keys = [request.key for request in requests]
    jobs = Job.objects.filter(key__in=keys).exclude(key="")
    statuses = dict(jobs.values_list("key", "status"))
    for request in requests:
        if request.key not in statuses:
            _ask(request)
    is_ready = len(statuses) == len(set(keys)) and not set(statuses.values()) & set(Job.UNFINISHED)
    if not is_ready and _waiting_room.acquire(blocking=False):
        try:
            until = time.monotonic() + _patience.get()
            while time.monotonic() < until and jobs.filter(status__in=Job.UNFINISHED).exists():
                time.sleep(0.03)
        finally:
            _waiting_room.release()
    found = {job.key: job for job in jobs.exclude(status__in=Job.UNFINISHED)}
    if len(found) < len(set(keys)):
        raise PendingError
    for job in found.values():
        if job.status == Job.Status.FAILED:
            raise InputError(job.message)
    return [found[key].result for key in keys]


def _ask(request: Request) -> None:
    if Job.objects.filter(status=Job.Status.QUEUED, kind__in=Job.REPORTS).count() >= MOST_QUEUED:
        raise PendingError
    task = request.version.task
    with suppress(IntegrityError), transaction.atomic():
        queue.enqueue(
            request.kind,
            campaign_id=task.campaign_id,
            task=task,
            version=request.version,
            arguments=request.arguments,
            key=request.key,
        )
