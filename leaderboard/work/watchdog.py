"""Beside every run, a thread renews its lease and enforces its limits."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psutil
from django.conf import settings
from django.db import Error, connection

from leaderboard.models import Run
from leaderboard.services import failures, queue
from scoring.readers.limits import MEGABYTE

_TICK = 0.1


def memory_message() -> str:
    return f"It needed more than the limit of {settings.RUN_MEGABYTES:,} MB of memory."


@contextmanager
def watched(run: Run) -> Iterator[None]:
    done = Event()
    baseline = psutil.Process().memory_info().rss
    Thread(target=_watch, args=(run, done, baseline), daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _watch(run: Run, done: Event, baseline: int) -> None:
    started = renewed = time.monotonic()
    process = psutil.Process()
    while not done.wait(_TICK):
        now = time.monotonic()
        if now - started > settings.RUN_SECONDS:
            _stop(run, f"It took longer than the limit of {settings.RUN_SECONDS:,} seconds.")
        elif process.memory_info().rss - baseline > settings.RUN_MEGABYTES * MEGABYTE:
            _stop(run, memory_message())
        elif now - renewed > settings.LEASE_SECONDS / 4:
            renewed = now
            with suppress(Error):
                queue.renew(run)
            connection.close()


def _stop(run: Run, message: str) -> None:
    """Compiled code cannot be interrupted, so the process ends; its supervisor starts another."""
    logging.getLogger(__name__).error("%s: %s", run, message)
    try:
        failures.fail(run, message)
    finally:
        os._exit(1)
