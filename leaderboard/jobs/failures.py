"""What happens when a job fails, or its worker dies."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from leaderboard.accounts import mail
from leaderboard.campaigns.changes import changing, record
from leaderboard.celery import wake_worker
from leaderboard.jobs import queue
from leaderboard.models import Job, Submission
from leaderboard.tasks import versions

MOST_STRIKES = 8
# A job that freezes its worker freezes the sweeper inside it too, which looks like an outage.
_MOST_EXCUSED_ATTEMPTS = 2 * MOST_STRIKES
REPORTS_KEPT = timedelta(days=7)


def fail(job: Job, message: str) -> None:
    """A failed upload uses no quota, and its team is told."""
    with suppress(queue.LostLeaseError), queue.finishing(job, Job.Status.FAILED, message):
        submission = job.submission
        if submission and job.priority == Job.Priority.UPLOAD:
            Submission.objects.filter(pk=submission.pk).update(refunded=True)
            mail.tell_team(
                submission.team,
                f"{submission.name} could not be scored",
                f"{message}\n\nIt does not count against your quota.\n"
                f"{settings.SITE_URL}{submission.get_absolute_url()}",
            )
        versions.publish_if_ready(job.task)


def retry(jobs: Iterable[Job], who: object) -> int:
    count = 0
    for job in jobs:
        with changing(job.campaign_id):
            failed = Job.objects.filter(pk=job.pk, status=Job.Status.FAILED)
            if failed.update(
                status=Job.Status.QUEUED,
                strikes=0,
                message="",
                progress=0,
                finished=None,
                result={},
            ):
                record(job.campaign_id, who, "retried", job)
                transaction.on_commit(wake_worker)
                count += 1
    return count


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


def forget_old_reports() -> None:
    """They are computed again if someone asks."""
    now = timezone.now()
    failed = Q(status=Job.Status.FAILED, finished__lt=now - timedelta(minutes=10))
    Job.objects.filter(failed | Q(finished__lt=now - REPORTS_KEPT), kind__in=Job.REPORTS).delete()
