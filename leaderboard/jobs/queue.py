"""The database is the queue. A worker claims a job, holds a lease on it, and commits only while
its attempt is the current one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.campaigns.changes import lock_and_invalidate
from leaderboard.celery import wake_worker
from leaderboard.models import Job


class LostLeaseError(Exception):
    """The job was given to another worker, or deleted."""


def enqueue(kind: str, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, **fields)
    transaction.on_commit(wake_worker)
    return job


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _free_slot() -> int | None:
    taken = set(Job.objects.filter(slot__isnull=False).values_list("slot", flat=True))
    return next((slot for slot in range(settings.BACKGROUND_RUNS) if slot not in taken), None)


def _ready(jobs: QuerySet[Job]) -> QuerySet[Job]:
    return jobs.filter(status=Job.Status.QUEUED, not_before__lte=timezone.now()).order_by(
        "priority", "id"
    )


def has_work() -> bool:
    priority = _ready(Job.objects.all()).values_list("priority", flat=True).first()
    return priority is not None and (priority == Job.Priority.UPLOAD or _free_slot() is not None)


def claim(own: QuerySet[Job] | None = None) -> Job | None:
    """The most urgent job. A command that does its `own` jobs takes no slot from the workers."""
    while job := _ready(Job.objects.all() if own is None else own).first():
        slot = None
        if own is None and job.priority != Job.Priority.UPLOAD and (slot := _free_slot()) is None:
            return None
        waiting = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.QUEUED)
        job.attempt, job.status, job.started = job.attempt + 1, Job.Status.RUNNING, timezone.now()
        # Another worker may take the job or the slot first.
        with suppress(IntegrityError), transaction.atomic():
            if waiting.update(
                status=job.status,
                attempt=job.attempt,
                started=job.started,
                lease_until=_lease(),
                slot=slot,
            ):
                return job
    return None


def held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)


def renew(job: Job) -> None:
    held(job).update(lease_until=_lease())


def report_progress(job: Job, percent: float, step: str) -> None:
    held(job).update(progress=int(percent), message=step)


def postpone(job: Job, seconds: float, reason: str) -> None:
    later = timezone.now() + timedelta(seconds=seconds)
    held(job).update(status=Job.Status.QUEUED, slot=None, not_before=later, message=reason)


def excuse(job: Job) -> None:
    """Take back any strike for this attempt: its worker is alive, and was only cut off."""
    Job.objects.filter(pk=job.pk, strikes__gt=job.strikes).update(strikes=job.strikes)


@contextmanager
def finishing(
    job: Job, status: str = Job.Status.DONE, message: str = "", **fields: Any
) -> Iterator[None]:
    """What is written inside commits together with the job's status, or not at all."""
    with transaction.atomic():
        if job.kind not in (*Job.REPORTS, Job.Kind.MAIL):
            lock_and_invalidate(job.campaign_id)
        ended = {"status": status, "message": message, "finished": timezone.now(), "slot": None}
        if not held(job).update(**ended, progress=100, **fields):
            raise LostLeaseError
        yield


def finish(job: Job, **fields: Any) -> None:
    with finishing(job, **fields):
        pass
