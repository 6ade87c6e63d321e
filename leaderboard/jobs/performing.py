"""The worker's side of the queue: claim a job, run its handler, and record how that ended."""

import logging
import time
import traceback

from django.db import Error, close_old_connections

from leaderboard import outages
from leaderboard.celery import app, task_name
from leaderboard.jobs import failures, queue, watchdog
from leaderboard.jobs.handing_back import hand_back
from leaderboard.jobs.handlers import HANDLERS, Handler, handler_of
from leaderboard.models import Job
from scoring.errors import InputError

logger = logging.getLogger(__name__)


def register(kind: str, handler: Handler) -> None:
    """Make a kind of job a Celery task of its own."""

    def task(job_id: int) -> None:
        work_on(job_id)

    HANDLERS[kind] = handler
    app.task(name=task_name(kind))(task)


def work_on(job_id: int) -> None:
    """Do the job, unless it is done, taken or not ready. The sweeper announces that one again."""
    try:
        close_old_connections()
        if job := queue.claim(Job.objects.filter(pk=job_id)):
            with watchdog.watched(job):
                perform(job)
    except Error as error:
        logger.warning("The database failed: %s", type(error).__name__)
        # On a full disk the table can still be read, and the job would come again at once.
        time.sleep(1)


def perform(job: Job) -> None:
    """Take a claimed job to a status. In an outage it goes back in the queue, however often."""
    started = time.monotonic()
    try:
        _attempt(job)
    except Exception as error:
        outage = outages.describe(error)
        if outage is None:
            raise
        logger.warning("%s waits: %s", job, outage)
        hand_back(job, outage)
    facts = {"job": job.pk, "kind": job.kind, "queue": job.queue}
    logger.info("job ended", extra=facts | {"seconds": time.monotonic() - started})


def _attempt(job: Job) -> None:
    """Run the handler and record its failure. An outage, in either step, is raised."""
    try:
        handler_of(job).run(job)
    except queue.LostLeaseError:
        return
    except Exception as error:
        if outages.describe(error):
            raise
        # If it was deleted with its version or campaign, so were the rows that it worked on.
        if queue.held(job).exists():
            failures.fail(job, _explain(job, error))


def _explain(job: Job, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return watchdog.memory_message(job)
    # Without the error's own text, which may quote a reference.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s raised %s\n%s", job, type(error).__name__, frames)
    return "It failed through a fault in the site. An organizer can retry it."
