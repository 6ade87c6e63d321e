"""Put a job back in the queue during an outage, so that its worker is not taken for dead."""

import time
from collections.abc import Callable
from functools import partial
from threading import Thread

from django.db import Error, connection

from leaderboard.jobs import queue
from leaderboard.models import Job

_LONGEST_PAUSE = 30
FIRST_MAIL_PAUSE = 20
# Each try at a silent mail server holds up the other mail until it times out.
_LONGEST_MAIL_PAUSE = 900


def hand_back(job: Job, outage: str) -> None:
    """Postpone the job, now or once the database can be written to again."""
    write = partial(_postpone, job, f"{outage} It will be tried again.")
    try:
        write()
    except Error:
        # In a thread, since Celery kills a task that takes too long.
        Thread(target=persist, args=(write,), daemon=True).start()


def persist(write: Callable[[], None]) -> None:
    """Try a write until the database takes it. For a thread with a connection of its own."""
    while True:
        try:
            return write()
        except Error:
            time.sleep(1)
        finally:
            connection.close()


def _postpone(job: Job, message: str) -> None:
    if job.kind == Job.Kind.MAIL:
        pause = min(FIRST_MAIL_PAUSE * 2 ** (job.attempt - 1), _LONGEST_MAIL_PAUSE)
    else:
        pause = min(3 * job.attempt, _LONGEST_PAUSE)
    queue.postpone(job, pause, message)
    queue.excuse(job)
