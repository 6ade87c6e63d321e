"""The sweeper: a plain loop that takes back abandoned jobs, and wakes a worker while any wait."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection, transaction
from django.utils import timezone

from leaderboard import outages
from leaderboard.jobs import failures, queue
from leaderboard.models import CacheEntry

logger = logging.getLogger(__name__)


def sweep_forever(wake: Callable[[], None], pause: float, heartbeat: Path | None = None) -> None:
    swept = tidied = float("-inf")
    was_cut_off = False
    while True:
        now = time.monotonic()
        try:
            if was_cut_off:
                failures.requeue_after_outage()
            if now - swept >= 1:
                swept = now
                failures.requeue_abandoned()
            if now - tidied >= 300:
                tidied = now
                _forget_what_has_expired()
            if queue.has_work():
                wake()
            # A database that hangs raises nothing, but no lease is renewed either.
            was_cut_off = time.monotonic() - now > settings.LEASE_SECONDS / 2
        except Exception as error:
            if not isinstance(error, Error) and not outages.describe(error):
                raise
            logger.warning("The sweep failed: %s", type(error).__name__)
            was_cut_off = outages.describe(error) is not None
            connection.close()
            time.sleep(1)
        else:
            if heartbeat:
                _beat(heartbeat)
        time.sleep(pause)


def _beat(heartbeat: Path) -> None:
    try:
        heartbeat.touch()
    except OSError as error:
        logger.warning("Cannot touch %s: %s", heartbeat, error.strerror)


def _forget_what_has_expired() -> None:
    failures.forget_old_reports()
    SessionStore.clear_expired()
    expired = CacheEntry.objects.filter(expires__lt=timezone.now())
    with transaction.atomic():
        # A request may hold one as a lock, and to wait for it could be a deadlock.
        free = expired.select_for_update(skip_locked=True).values("pk")
        CacheEntry.objects.filter(pk__in=free).delete()
