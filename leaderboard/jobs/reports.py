"""Figures that take resampling. A worker computes each once; no page does."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from leaderboard.errors import PendingError
from leaderboard.jobs import queue
from leaderboard.jobs.handlers import Handler
from leaderboard.models import Job, Queue, TaskVersion
from leaderboard.policy.viewers import Patience
from leaderboard.storage import digest_of
from scoring.errors import InputError

MOST_QUEUED = 200
Report = dict[str, Any]
Compute = Callable[[TaskVersion, dict[str, Any]], Report]

# Only so many requests wait at once, which leaves the server's threads to the others.
_waiting_room = BoundedSemaphore(2)


class Request(NamedTuple):
    kind: str
    version: TaskVersion
    arguments: dict[str, Any]
    queue: str = Queue.INTERACTIVE

    @property
    def key(self) -> str:
        return digest_of(
            json.dumps([self.kind, self.version.key, self.arguments], sort_keys=True).encode()
        )


def report_handler(compute: Compute) -> Handler:
    """The handler of a job that computes a report, and keeps it as its outcome."""

    def run(job: Job) -> None:
        assert job.version is not None
        queue.finish(job, outcome=compute(job.version, job.arguments))

    return Handler(run)


def obtain(requests: Sequence[Request], compute: Compute, patience: Patience) -> list[Report]:
    """Get each report from a worker. A worker that needs one computes it itself."""
    if patience is not Patience.WORKER:
        return await_jobs(requests, patience)
    # Through JSON, so that they are as a job would have stored them.
    return [json.loads(json.dumps(compute(each.version, each.arguments))) for each in requests]


def await_jobs(requests: Sequence[Request], patience: Patience) -> list[Report]:
    """Queue those that are new, and wait. Raises `PendingError` if not all are ready soon."""
    keys = [request.key for request in requests]
    jobs = Job.objects.filter(key__in=keys).exclude(key="")
    statuses = dict(jobs.values_list("key", "status"))
    for request in requests:
        if request.key not in statuses:
            _ask(request)
    if len(statuses) < len(set(keys)) or set(statuses.values()) & set(Job.UNFINISHED):
        _wait_for(jobs, patience.value)
    ended = {job.key: job for job in jobs.exclude(status__in=Job.UNFINISHED)}
    if len(ended) < len(set(keys)):
        raise PendingError
    for job in ended.values():
        if job.status == Job.Status.FAILED:
            raise InputError(job.message)
    return [ended[key].outcome for key in keys]


def _wait_for(jobs: QuerySet[Job], seconds: float) -> None:
    if not _waiting_room.acquire(blocking=False):
        return
    try:
        until = time.monotonic() + seconds
        while time.monotonic() < until and jobs.filter(status__in=Job.UNFINISHED).exists():
            time.sleep(0.03)
    finally:
        _waiting_room.release()


def _ask(request: Request) -> None:
    waiting = Job.objects.filter(
        status=Job.Status.QUEUED, queue=request.queue, kind__in=Job.REPORTS
    )
    if waiting.count() >= MOST_QUEUED:
        raise PendingError
    task = request.version.task
    with suppress(IntegrityError), transaction.atomic():
        queue.enqueue(
            request.kind,
            request.queue,
            campaign_id=task.campaign_id,
            task=task,
            version=request.version,
            arguments=request.arguments,
            key=request.key,
        )
