"""Tell Celery's workers of jobs. A message may be lost or doubled: the table is the record."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings

from leaderboard.celery import app, task_name
from leaderboard.models import Job

logger = logging.getLogger(__name__)

# Seconds in which Redis is left alone after it has failed, since each try takes one.
_PAUSE_AFTER_FAILURE = 3
_last_failure = float("-inf")


def announce(jobs: Iterable[Job]) -> None:
    """Send a message for each job. If Redis is away, the sweeper sends them later."""
    if not _is_worth_trying():
        return
    with _failure_noted():
        for job in jobs:
            app.send_task(task_name(job.kind), [job.pk], queue=job.queue, priority=job.priority)


def announce_lost(queue: str, ready: list[Job]) -> None:
    """Send messages for a queue's first jobs, until it has as many as there are jobs."""
    if not ready or not _is_worth_trying():
        return
    with _failure_noted(), app.connection_for_write() as connection:
        present = connection.default_channel.queue_declare(queue).message_count
        announce(ready[: max(0, len(ready) - present)])


def _is_worth_trying() -> bool:
    return bool(settings.REDIS_URL) and time.monotonic() - _last_failure >= _PAUSE_AFTER_FAILURE


@contextmanager
def _failure_noted() -> Iterator[None]:
    global _last_failure
    try:
        yield
    except Exception as error:
        _last_failure = time.monotonic()
        logger.warning("Redis is not reachable: %s", type(error).__name__)
