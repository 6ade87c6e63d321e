"""See some jobs through from a command, whether or not a server is running."""

import time

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone
from rich.console import Console
from rich.progress import Progress

from leaderboard import outages
from leaderboard.jobs import failures, queue
from leaderboard.jobs.performing import perform
from leaderboard.jobs.watchdog import watched
from leaderboard.models import Job


def run_until_done(jobs: QuerySet[Job], title: str) -> list[str]:
    """Wait for the jobs, and work on them too. Returns the messages of those that failed."""
    waiting = jobs.filter(status__in=Job.UNFINISHED)
    pending = list(waiting.values_list("pk", flat=True))
    with Progress(console=Console(stderr=True), disable=not pending) as progress:
        bar = progress.add_task(title, total=len(pending))
        left = len(pending)
        while left:
            try:
                _work_on_one(jobs)
                left = waiting.count()
                postponed = waiting.filter(not_before__gt=timezone.now())
                outage = postponed.values_list("message", flat=True).first()
            except Error as error:
                if not (outage := outages.describe(error)):
                    raise
                connection.close()
                time.sleep(1)
            done = max(0, len(pending) - left)
            progress.update(bar, completed=done, description=outage or title)
        progress.update(bar, completed=len(pending))
    failed = (
        jobs.filter(pk__gte=min(pending, default=0), status=Job.Status.FAILED)
        if pending
        else jobs.none()
    )
    return [f"{job.subject}: {job.message}" for job in failed]


def _work_on_one(jobs: QuerySet[Job]) -> None:
    if job := queue.claim(jobs):
        try:
            with watched(job):
                perform(job)
        except KeyboardInterrupt:
            queue.postpone(job, 0, "")
            raise
    else:
        failures.requeue_abandoned()
        time.sleep(0.1)
