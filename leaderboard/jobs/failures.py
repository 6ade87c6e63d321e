"""What happens when a job fails, or its worker dies."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from leaderboard.jobs import queue
from leaderboard.jobs.handlers import handler_of
from leaderboard.jobs.messages import announce
from leaderboard.models import Job

MOST_STRIKES = 8
# A job that freezes its machine freezes the sweeper too, which looks like an outage.
_MOST_EXCUSED_ATTEMPTS = 2 * MOST_STRIKES
_FAILED_REPORTS_KEPT = timedelta(minutes=10)


def fail(job: Job, message: str) -> None:
    """End the job as failed, with all that follows from that for its kind."""
    on_failure = handler_of(job).on_failure
    with suppress(queue.LostLeaseError), queue.finishing(job, Job.Status.FAILED, message):
        if on_failure:
            on_failure(job, message)


def retry(job: Job) -> bool:
    """Put a failed job back in its queue. Returns whether it was one."""
    on_retry = handler_of(job).on_retry
    with transaction.atomic():
        queue.lock_for(job)
        was_failed = Job.objects.filter(pk=job.pk, status=Job.Status.FAILED).update(
            status=Job.Status.QUEUED,
            strikes=0,
            message="",
            progress=0,
            not_before=timezone.now(),
            finished=None,
            outcome={},
        )
        if was_failed:
            if on_retry:
                on_retry(job)
            transaction.on_commit(partial(announce, [job]))
    return bool(was_failed)


def _lapsed() -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.RUNNING, lease_until__lt=timezone.now())


def requeue_after_outage() -> None:
    """Take back, with no strike, the jobs whose lease could not be renewed."""
    excused = _lapsed().filter(attempt__lte=_MOST_EXCUSED_ATTEMPTS)
    excused.update(status=Job.Status.QUEUED, slot=None)


def requeue_abandoned() -> None:
    """Take back the jobs whose lease ran out, and count their workers as dead."""
    lapsed = _lapsed()
    for job in lapsed:
        if job.strikes + 1 >= MOST_STRIKES:
            fail(
                job,
                f"Its worker stopped {MOST_STRIKES} times in a row. Ask an organizer to retry it.",
            )
        else:
            again = lapsed.filter(pk=job.pk, attempt=job.attempt)
            again.update(status=Job.Status.QUEUED, slot=None, strikes=F("strikes") + 1)


def forget_failed_reports() -> None:
    """Delete the reports that failed a while ago, so that they are tried again if someone asks."""
    stale = Job.objects.filter(
        status=Job.Status.FAILED,
        kind__in=Job.REPORTS,
        finished__lt=timezone.now() - _FAILED_REPORTS_KEPT,
    )
    if stale.exists():
        stale.delete()
