"""The Celery application. Each kind of job is a task, whose message carries the job's id."""

import os
import ssl

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
# Workers run side by side, so each keeps to one core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The doors at which the features register their kinds of job.
JOB_MODULES = [
    f"leaderboard.{feature}.jobs"
    for feature in ("accounts", "results", "judgments", "exchange", "operations")
]
_REDIS_OPTIONS = {
    # A frozen Redis then holds up an upload for a second at most.
    "max_retries": 0,
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    # Leases make acknowledgements needless, and one that times out stops its worker for good.
    "ack_emulation": False,
}

app = Celery("leaderboard", broker=settings.REDIS_URL or "memory://localhost", include=JOB_MODULES)
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    # Without remote control, busy workers stop consuming after Redis restarts.
    worker_enable_remote_control=True,
    broker_connection_max_retries=None,
    broker_transport_options=_REDIS_OPTIONS,
)
if settings.REDIS_URL.lower().startswith("rediss:"):
    # Left to itself, kombu accepts any certificate.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def task_name(kind: str) -> str:
    return f"leaderboard.{kind}"
