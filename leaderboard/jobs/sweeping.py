"""The sweeper: a plain loop that takes back abandoned jobs, and replaces lost messages."""

import logging
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from leaderboard import outages
from leaderboard.jobs import failures, messages, queue
from leaderboard.models import Job, Queue

logger = logging.getLogger(__name__)

_TIDIED_EVERY = timedelta(hours=1)


def sweep_forever(heartbeat: Path | None = None) -> None:
    """Sweep once a second. `heartbeat` is a file to touch after each round that worked."""
    was_cut_off = False
    while True:
        was_cut_off = sweep(was_cut_off, heartbeat)
        time.sleep(1)


def sweep(was_cut_off: bool = False, heartbeat: Path | None = None) -> bool:
    """One round. Returns whether the database was away, so that no lease could be renewed."""
    started = time.monotonic()
    try:
        if was_cut_off:
            failures.requeue_after_outage()
        failures.requeue_abandoned()
        failures.forget_failed_reports()
        _order_tidying()
        if settings.REDIS_URL:
            for name in Queue:
                messages.announce_missing(name, queue.first_ready(name, queue.MOST_ANNOUNCED))
    except Exception as error:
        if not isinstance(error, Error) and not outages.describe(error):
            raise
        logger.warning("The sweep failed: %s", type(error).__name__)
        connection.close()
        return outages.describe(error) is not None
    if heartbeat:
        _beat(heartbeat)
    # A database that hangs raises nothing, but no lease is renewed either.
    return bool(time.monotonic() - started > settings.LEASE_SECONDS / 2)


def _order_tidying() -> None:
    earlier = Job.objects.filter(kind=Job.Kind.TIDY)
    if not earlier.exclude(finished__lt=timezone.now() - _TIDIED_EVERY).exists():
        queue.enqueue(Job.Kind.TIDY, Queue.BULK, priority=Job.Priority.LATER)


def _beat(heartbeat: Path) -> None:
    try:
        heartbeat.touch()
    except OSError as error:
        logger.warning("Cannot touch %s: %s", heartbeat, error.strerror)
