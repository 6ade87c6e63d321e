"""What happens when a run fails, or its worker dies."""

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
from leaderboard.models import Run, Submission
from leaderboard.tasks import versions

MOST_STRIKES = 8
# A run that freezes its worker freezes the sweeper inside it too, which looks like an outage.
_MOST_EXCUSED_ATTEMPTS = 2 * MOST_STRIKES
REPORTS_KEPT = timedelta(days=7)


def fail(run: Run, message: str) -> None:
    """A failed upload uses no quota, and its team is told."""
    with suppress(queue.LostLeaseError), queue.finishing(run, Run.Status.FAILED, message):
        submission = run.submission
        if submission and run.priority == Run.Priority.UPLOAD:
            Submission.objects.filter(pk=submission.pk).update(refunded=True)
            mail.tell_team(
                submission.team,
                f"{submission.name} could not be scored",
                f"{message}\n\nIt does not count against your quota.\n"
                f"{settings.SITE_URL}{submission.get_absolute_url()}",
            )
        versions.publish_if_ready(run.task)


def retry(runs: Iterable[Run], who: object) -> int:
    count = 0
    for run in runs:
        with changing(run.campaign_id):
            failed = Run.objects.filter(pk=run.pk, status=Run.Status.FAILED)
            if failed.update(
                status=Run.Status.QUEUED,
                strikes=0,
                message="",
                progress=0,
                finished=None,
                result={},
            ):
                record(run.campaign_id, who, "retried", run)
                transaction.on_commit(wake_worker)
                count += 1
    return count


def _lapsed() -> QuerySet[Run]:
    return Run.objects.filter(status=Run.Status.RUNNING, lease_until__lt=timezone.now())


def requeue_after_outage() -> None:
    """Take back, with no strike, the runs whose lease could not be renewed."""
    excused = _lapsed().filter(attempt__lte=_MOST_EXCUSED_ATTEMPTS)
    excused.update(status=Run.Status.QUEUED, slot=None)


def requeue_abandoned() -> None:
    """Take back the runs whose lease ran out, and count their workers as dead."""
    lapsed = _lapsed()
    for run in lapsed:
        if run.strikes + 1 >= MOST_STRIKES:
            fail(
                run,
                f"Its worker stopped {MOST_STRIKES} times in a row. Ask an organizer to retry it.",
            )
        else:
            again = lapsed.filter(pk=run.pk, attempt=run.attempt)
            again.update(status=Run.Status.QUEUED, slot=None, strikes=F("strikes") + 1)


def forget_old_reports() -> None:
    """They are computed again if someone asks."""
    now = timezone.now()
    failed = Q(status=Run.Status.FAILED, finished__lt=now - timedelta(minutes=10))
    Run.objects.filter(failed | Q(finished__lt=now - REPORTS_KEPT), kind__in=Run.REPORTS).delete()
