"""The Celery application. A message only says that the database has work; see `jobs.py`."""

import logging
import os
import ssl
import time

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
# Workers run side by side, so each keeps to one core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

WORK = "leaderboard.work"
_PAUSE_AFTER_FAILURE = 3
_REDIS_OPTIONS = {
    # A frozen Redis then holds up an upload for a second at most.
    "max_retries": 0,
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    # Leases make acknowledgements needless, and one that times out stops its worker for good.
    "ack_emulation": False,
}

app = Celery(
    "leaderboard",
    broker=settings.REDIS_URL or "memory://localhost",
    include=["leaderboard.operations.handlers"],
)
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    # The last resort, for a job that does not let its watchdog act.
    task_time_limit=settings.RUN_SECONDS + 60,
    worker_prefetch_multiplier=1,
    # Without remote control, busy workers stop consuming after Redis restarts.
    worker_enable_remote_control=bool(settings.REDIS_URL),
    broker_connection_max_retries=None,
    broker_transport_options=(_REDIS_OPTIONS if settings.REDIS_URL else {"polling_interval": 0.01}),
)
if settings.REDIS_URL.lower().startswith("rediss:"):
    # Left to itself, kombu accepts any certificate.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
_last_failure = float("-inf")


def wake_worker() -> None:
    """A broker that is down is no fault: the sweeper tries again."""
    global _last_failure
    if not settings.REDIS_URL or time.monotonic() - _last_failure < _PAUSE_AFTER_FAILURE:
        return
    try:
        app.send_task(WORK)
    except Exception as error:
        _last_failure = time.monotonic()
        logging.getLogger(__name__).warning("Redis is not reachable: %s", type(error).__name__)
