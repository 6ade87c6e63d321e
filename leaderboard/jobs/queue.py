"""The table of jobs is the record of all work.

A worker claims a job, holds a lease on it, and commits only while its attempt is the current one.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.jobs.messages import announce
from leaderboard.models import Job, Queue
from leaderboard.models.revisions import lock_and_invalidate

# How many messages a queue gets at once. The sweeper sends more as they are taken.
MOST_ANNOUNCED = 200
# Kinds of job whose end changes no page that visitors see.
_UNSEEN = (*Job.REPORTS, Job.Kind.MAIL, Job.Kind.TIDY)


class LostLeaseError(Exception):
    """The job was given to another worker, or deleted."""


def enqueue(kind: str, queue: str = Queue.BULK, **fields: Any) -> Job:
    """Add a job, of which its workers hear once the transaction commits."""
    (job,) = enqueue_all([Job(kind=kind, queue=queue, **fields)])
    return job


def enqueue_all(jobs: list[Job]) -> list[Job]:
    Job.objects.bulk_create(jobs)
    transaction.on_commit(partial(announce, jobs[:MOST_ANNOUNCED]))
    return jobs


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _free_slot() -> int | None:
    taken = set(Job.objects.filter(slot__isnull=False).values_list("slot", flat=True))
    return next((slot for slot in range(settings.BACKGROUND_RUNS) if slot not in taken), None)


def _ready(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Those that may start, in order. One that was postponed comes after those that waited."""
    ready = jobs.filter(status=Job.Status.QUEUED, not_before__lte=timezone.now())
    return ready.order_by("priority", "not_before", "id")


def first_ready(queue: str, count: int) -> list[Job]:
    """The jobs that a queue's workers should take next, with only what a message needs."""
    ready = _ready(Job.objects.filter(queue=queue)).only("kind", "queue", "priority", "attempt")
    if queue == Queue.BULK and _free_slot() is None:
        ready = ready.exclude(kind__in=Job.EXPORTS)
    return list(ready[:count])


def claim(jobs: QuerySet[Job]) -> Job | None:
    """Take the most urgent of these jobs that is ready, if there is one."""
    while job := _ready(jobs).first():
        slot = None
        if job.kind in Job.EXPORTS and (slot := _free_slot()) is None:
            jobs = jobs.exclude(kind__in=Job.EXPORTS)
        elif _take(job, slot):
            return job
    return None


def _take(job: Job, slot: int | None) -> bool:
    """Start the job's next attempt. False if another worker took the job or the slot first."""
    waiting = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.QUEUED)
    job.attempt += 1
    job.status, job.started = Job.Status.RUNNING, timezone.now()
    with suppress(IntegrityError), transaction.atomic():
        taken = waiting.update(
            status=job.status,
            attempt=job.attempt,
            started=job.started,
            lease_until=_lease(),
            expected_end=None,
            slot=slot,
        )
        return bool(taken)
    return False


def held(job: Job) -> QuerySet[Job]:
    """The job's row, as long as this attempt is the current one."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)


def renew(job: Job) -> None:
    held(job).update(lease_until=_lease())


def report_progress(job: Job, percent: float, step: str) -> bool:
    """Returns whether this attempt is still the current one."""
    return bool(held(job).update(progress=int(percent), message=step))


def report_headway(job: Job, seconds_left: float) -> None:
    """Note that work is saved which no later attempt need repeat, so its strikes are forgiven."""
    held(job).update(expected_end=timezone.now() + timedelta(seconds=seconds_left), strikes=0)


def postpone(job: Job, seconds: float, reason: str) -> None:
    later = timezone.now() + timedelta(seconds=seconds)
    held(job).update(status=Job.Status.QUEUED, slot=None, not_before=later, message=reason)


def excuse(job: Job) -> None:
    """Take back any strike for this attempt: its worker is alive, and was only cut off."""
    Job.objects.filter(pk=job.pk, strikes__gt=job.strikes).update(strikes=job.strikes)


def lock_for(job: Job) -> None:
    """Lock the job's campaign, and outdate the pages that a change of its status shows on."""
    if job.kind not in _UNSEEN:
        lock_and_invalidate(job.campaign_id, only_tasks=[job.task_id] if job.task_id else [])


@contextmanager
def finishing(
    job: Job, status: str = Job.Status.DONE, message: str = "", **fields: Any
) -> Iterator[None]:
    """End the job. What is written inside commits together with the job's status, or not at all."""
    with transaction.atomic():
        lock_for(job)
        ended = {"status": status, "message": message, "finished": timezone.now(), "slot": None}
        if not held(job).update(**ended, progress=100, **fields):
            raise LostLeaseError
        yield


def finish(job: Job, **fields: Any) -> None:
    with finishing(job, **fields):
        pass


def gives_way(job: Job, rivals: QuerySet[Job]) -> bool:
    """Postpone the job if an earlier one of these has begun and not ended. Returns whether so."""
    earlier = rivals.filter(pk__lt=job.pk, kind=job.kind, status__in=Job.UNFINISHED)
    must_wait = earlier.exclude(attempt=0).exists()
    if must_wait:
        postpone(job, 0.5, "An earlier one is still running.")
    return must_wait
