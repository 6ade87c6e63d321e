"""Tell Celery's workers of jobs. A message may be lost or doubled: the table is the record."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings

from leaderboard.celery import app, task_name
from leaderboard.models import Job

logger = logging.getLogger(__name__)

# Seconds in which Redis is left alone after it has failed, since each try takes one.
_PAUSE_AFTER_FAILURE = 3
_last_failure = float("-inf")
# For each queue, the ids and attempts of the jobs that the last sweep saw waiting.
_seen: dict[str, set[tuple[int, int]]] = defaultdict(set)


def announce(jobs: Iterable[Job]) -> None:
    """Send a message for each job. If Redis is away, the sweeper sends them later."""
    if not _is_worth_trying():
        return
    with _failure_noted():
        _send(jobs)


def announce_missing(queue: str, ready: list[Job]) -> None:
    """Send the messages that a queue's first jobs may lack. For the sweeper.

    Each attempt gets one more when it is first seen here, since a job that is put back gets no
    other. After that, they get some only while there are fewer messages than jobs.
    """
    if not _is_worth_trying():
        return
    seen = _seen[queue]
    with _failure_noted():
        if unseen := [job for job in ready if (job.pk, job.attempt) not in seen]:
            _send(unseen)
        elif ready:
            _send(ready[: max(0, len(ready) - _count_messages(queue))])
        _seen[queue] = {(job.pk, job.attempt) for job in ready}


def _send(jobs: Iterable[Job]) -> None:
    for job in jobs:
        app.send_task(task_name(job.kind), [job.pk], queue=job.queue, priority=job.priority)


def _count_messages(queue: str) -> int:
    with app.connection_for_write() as connection:
        return int(connection.default_channel.queue_declare(queue).message_count)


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
