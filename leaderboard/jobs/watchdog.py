"""Beside every job, a thread renews its lease and enforces its limits."""

import faulthandler
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread, get_ident

import psutil
from django.conf import settings
from django.db import Error, connection

from leaderboard import storage
from leaderboard.jobs import failures, queue
from leaderboard.jobs.handing_back import hand_back, persist
from leaderboard.jobs.limits import limits_of
from leaderboard.models import Job
from scoring.readers.limits import MEGABYTE

logger = logging.getLogger(__name__)

_TICK = 0.1
# Seconds past the time limit that waiting may add. Celery's own limit comes later still.
_LONGEST_WAIT = 30
# A call to the storage is ordinary work for this many seconds, and waiting after that.
_ORDINARY_CALL = 2


def memory_message(job: Job) -> str:
    return f"It needed more than the limit of {limits_of(job.queue).megabytes:,} MB of memory."


@contextmanager
def watched(job: Job) -> Iterator[None]:
    watchdog = _Watchdog(job)
    # Code that never releases the interpreter stops the watchdog too, and an embedded worker has
    # no Celery above it to end it. This timer needs no interpreter.
    faulthandler.dump_traceback_later(
        watchdog.limits.seconds + 2 * _LONGEST_WAIT, exit=True, file=2
    )
    Thread(target=watchdog.watch, daemon=True).start()
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        watchdog.done.set()


class _Watchdog:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.limits = limits_of(job.queue)
        self.done = Event()
        self.worker_thread = get_ident()
        self.process = psutil.Process()
        self.baseline = self.process.memory_info().rss
        self.is_cut_off = self.was_cut_off = False

    def watch(self) -> None:
        started = ticked = renewed = time.monotonic()
        # Of the time since the start, what was not spent waiting for the storage or the database.
        worked = 0.0
        while not self.done.wait(_TICK):
            now = time.monotonic()
            if not self.is_cut_off and storage.seconds_waiting(self.worker_thread) < _ORDINARY_CALL:
                worked += now - ticked
            if worked > self.limits.seconds:
                self.fail(f"It took longer than the limit of {self.limits.seconds:,} seconds.")
            elif self.is_past_memory_limit():
                self.fail(memory_message(self.job))
            elif now - started > self.limits.seconds + _LONGEST_WAIT:
                self.stop_waiting()
            elif now - renewed > settings.LEASE_SECONDS / 4:
                renewed = now
                self.renew()
            ticked = time.monotonic()
        if self.was_cut_off:
            persist(partial(queue.excuse, self.job))

    def is_past_memory_limit(self) -> bool:
        used = self.process.memory_info().rss - self.baseline
        return bool(used > self.limits.megabytes * MEGABYTE)

    def renew(self) -> None:
        try:
            queue.renew(self.job)
            self.is_cut_off = False
        except Error:
            self.is_cut_off = self.was_cut_off = True
        connection.close()

    def fail(self, message: str) -> None:
        """End the process, since compiled code cannot be interrupted. Another is started."""
        logger.error("%s: %s", self.job, message)
        try:
            failures.fail(self.job, message)
        finally:
            os._exit(1)

    def stop_waiting(self) -> None:
        """Give up on a storage or database that hangs, before Celery kills the process."""
        logger.warning("%s has waited too long, and goes back in the queue", self.job)
        try:
            hand_back(self.job, "The storage or the database did not answer.")
        finally:
            os._exit(1)
