"""The worker's side of the queue. Celery wakes a worker; the database says what to do."""

import logging
import time
import traceback
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

from celery import signals
from django.conf import settings
from django.db import Error, close_old_connections

from leaderboard import outages
from leaderboard.accounts import mail
from leaderboard.celery import WORK, app, wake_worker
from leaderboard.exchange import archive, jobs, package, snapshots
from leaderboard.jobs import failures, queue, reports, watchdog
from leaderboard.jobs.handing_back import hand_back
from leaderboard.jobs.sweeping import sweep_forever
from leaderboard.judgments import matching, rebuilding
from leaderboard.judgments.agreement import compute_agreement
from leaderboard.models import Job, TaskVersion
from leaderboard.operations import upgrading
from leaderboard.results import evaluating
from leaderboard.results.pair_details import _pair
from scoring.errors import InputError
from scoring.metrics.scorer import Scorer

logger = logging.getLogger(__name__)


def report(job: Job) -> None:
    assert job.version is not None
    queue.finish(job, result=compute(job.kind, job.version, job.arguments))


def compute(kind: str, version: TaskVersion, arguments: dict[str, Any]) -> dict[str, Any]:
    return (_pair if kind == Job.Kind.PAIR else compute_agreement)(version, arguments)


HANDLERS: dict[str, Callable[[Job], None]] = {
    Job.Kind.SCORE: evaluating.score,
    Job.Kind.PAIR: report,
    Job.Kind.CORRELATION: report,
    Job.Kind.PREVIEW: matching.preview,
    Job.Kind.JUDGMENTS: rebuilding.rebuild,
    Job.Kind.MAIL: mail.deliver,
    Job.Kind.IMPORT: jobs.import_upload,
    Job.Kind.FREEZE: snapshots.freeze,
    Job.Kind.PACKAGE: package.build_package,
    Job.Kind.ARCHIVE: archive.build_archive,
    Job.Kind.UPGRADE: upgrading.refresh,
}
# A message keeps a worker going for this long, so that it can still be shut down promptly.
_SECONDS_A_MESSAGE = 5
is_busy = Event()


def perform(job: Job) -> None:
    """Take the job to a status. In an outage it goes back in the queue, however often."""
    started = time.monotonic()
    try:
        _attempt(job)
    except Exception as error:
        outage = outages.describe(error)
        if outage is None:
            raise
        logger.warning("%s waits: %s", job, outage)
        hand_back(job, outage)
    logger.info(
        "job ended", extra={"job": job.pk, "kind": job.kind, "seconds": time.monotonic() - started}
    )


def _attempt(job: Job) -> None:
    """Run the handler and record its failure. An outage, in either step, is raised."""
    try:
        with reports.computed_here(compute):
            HANDLERS[job.kind](job)
    except queue.LostLeaseError:
        return
    except Exception as error:
        if outages.describe(error):
            raise
        failures.fail(job, _explain(job, error))


def _explain(job: Job, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return watchdog.memory_message()
    # Without the error's own text, which may quote a reference.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s raised %s\n%s", job, type(error).__name__, frames)
    return "It failed through a fault in the site. An organizer can retry it."


@app.task(name=WORK)  # type: ignore[untyped-decorator]
def work() -> None:
    is_busy.set()
    try:
        close_old_connections()
        until = time.monotonic() + _SECONDS_A_MESSAGE
        while job := queue.claim():
            with watchdog.watched(job):
                perform(job)
            if time.monotonic() > until:
                wake_worker()
                break
    except Error as error:
        logger.warning("The database failed: %s", type(error).__name__)
        # On a full disk the sweeper can still read, and would wake this worker again at once.
        time.sleep(1)
    finally:
        is_busy.clear()


def sweep_once_ready() -> None:
    """For the embedded worker. Without Redis, only this process can reach its broker."""

    def wake() -> None:
        if not is_busy.is_set():
            work.delay()

    def start(**_: object) -> None:
        arguments = (wake_worker, 1) if settings.REDIS_URL else (wake, 0.04)
        Thread(target=sweep_forever, args=arguments, daemon=True).start()

    signals.worker_ready.connect(start, weak=False)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_the_sites_logging(**_: object) -> None:
    """With any receiver here, Celery leaves logging and standard output alone."""


@signals.worker_init.connect  # type: ignore[untyped-decorator]
def load_kernels(**_: object) -> None:
    """Before the pool forks, so that no upload waits for the common ones."""
    Scorer([["a b c d."]], ["bleu", "chrf", "nist", "ribes", "wer"]).explain(["a b d c."])
