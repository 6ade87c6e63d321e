"""The database is the queue. A worker claims a run, holds a lease on it, and commits only while
its attempt is the current one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.campaigns.changes import touch
from leaderboard.celery import wake_worker
from leaderboard.models import Run


class LostLeaseError(Exception):
    """The run was given to another worker, or deleted."""


def enqueue(kind: str, **fields: Any) -> Run:
    run = Run.objects.create(kind=kind, **fields)
    transaction.on_commit(wake_worker)
    return run


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _free_slot() -> int | None:
    taken = set(Run.objects.filter(slot__isnull=False).values_list("slot", flat=True))
    return next((slot for slot in range(settings.BACKGROUND_RUNS) if slot not in taken), None)


def _ready(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(status=Run.Status.QUEUED, not_before__lte=timezone.now()).order_by(
        "priority", "id"
    )


def has_work() -> bool:
    priority = _ready(Run.objects.all()).values_list("priority", flat=True).first()
    return priority is not None and (priority == Run.Priority.UPLOAD or _free_slot() is not None)


def claim(own: QuerySet[Run] | None = None) -> Run | None:
    """The most urgent run. A command that does its `own` runs takes no slot from the workers."""
    while run := _ready(Run.objects.all() if own is None else own).first():
        slot = None
        if own is None and run.priority != Run.Priority.UPLOAD and (slot := _free_slot()) is None:
            return None
        waiting = Run.objects.filter(pk=run.pk, attempt=run.attempt, status=Run.Status.QUEUED)
        run.attempt, run.status, run.started = run.attempt + 1, Run.Status.RUNNING, timezone.now()
        # Another worker may take the run or the slot first.
        with suppress(IntegrityError), transaction.atomic():
            if waiting.update(
                status=run.status,
                attempt=run.attempt,
                started=run.started,
                lease_until=_lease(),
                slot=slot,
            ):
                return run
    return None


def held(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, attempt=run.attempt, status=Run.Status.RUNNING)


def renew(run: Run) -> None:
    held(run).update(lease_until=_lease())


def report_progress(run: Run, percent: float, step: str) -> None:
    held(run).update(progress=int(percent), message=step)


def postpone(run: Run, seconds: float, reason: str) -> None:
    later = timezone.now() + timedelta(seconds=seconds)
    held(run).update(status=Run.Status.QUEUED, slot=None, not_before=later, message=reason)


def excuse(run: Run) -> None:
    """Take back any strike for this attempt: its worker is alive, and was only cut off."""
    Run.objects.filter(pk=run.pk, strikes__gt=run.strikes).update(strikes=run.strikes)


@contextmanager
def finishing(
    run: Run, status: str = Run.Status.DONE, message: str = "", **fields: Any
) -> Iterator[None]:
    """What is written inside commits together with the run's status, or not at all."""
    with transaction.atomic():
        if run.kind not in (*Run.REPORTS, Run.Kind.MAIL):
            touch(run.campaign_id)
        ended = {"status": status, "message": message, "finished": timezone.now(), "slot": None}
        if not held(run).update(**ended, progress=100, **fields):
            raise LostLeaseError
        yield


def finish(run: Run, **fields: Any) -> None:
    with finishing(run, **fields):
        pass
