"""The sweeper: a plain loop that takes back abandoned runs, and wakes a worker while any wait."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from django.db import Error, connection

from leaderboard.services import failures, queue


def sweep_forever(wake: Callable[[], None], pause: float, heartbeat: Path | None = None) -> None:
    swept = tidied = float("-inf")
    while True:
        now = time.monotonic()
        try:
            if now - swept >= 1:
                swept = now
                failures.requeue_abandoned()
            if now - tidied >= 300:
                tidied = now
                failures.forget_old_reports()
            if queue.has_work():
                wake()
            if heartbeat:
                heartbeat.touch()
        except Error as error:
            logging.getLogger(__name__).warning("The database failed: %s", type(error).__name__)
            connection.close()
            time.sleep(1)
        time.sleep(pause)
