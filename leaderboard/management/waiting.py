"""See some runs through from a command, whether or not a server is running."""

import time

from django.db.models import QuerySet
from rich.console import Console
from rich.progress import Progress

from leaderboard import jobs
from leaderboard.models import Run
from leaderboard.services import failures, queue
from leaderboard.work.watchdog import watched


def see_through(runs: QuerySet[Run], title: str) -> list[str]:
    """This process works on them too. Returns the messages of those that failed."""
    waiting = runs.filter(status__in=Run.UNFINISHED)
    pending = list(waiting.values_list("pk", flat=True))
    with Progress(console=Console(stderr=True), disable=not pending) as progress:
        bar = progress.add_task(title, total=len(pending))
        while left := waiting.count():
            progress.update(bar, completed=max(0, len(pending) - left))
            if run := queue.claim(runs):
                try:
                    with watched(run):
                        jobs.perform(run)
                except KeyboardInterrupt:
                    queue.postpone(run, 0, "")
                    raise
            else:
                failures.requeue_abandoned()
                time.sleep(0.1)
        progress.update(bar, completed=len(pending))
    failed = (
        runs.filter(pk__gte=min(pending, default=0), status=Run.Status.FAILED)
        if pending
        else runs.none()
    )
    return [f"{run.submission or run}: {run.message}" for run in failed]
