"""What is done for each kind of job. The features say so in their `jobs.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from leaderboard.celery import JOB_MODULES
from leaderboard.models import Job


@dataclass(frozen=True)
class Handler:
    # It ends by finishing or postponing the job.
    run: Callable[[Job], None]
    # These are called inside the transaction that changes the job's status.
    on_failure: Callable[[Job, str], None] | None = None
    on_retry: Callable[[Job], None] | None = None


HANDLERS: dict[str, Handler] = {}


def load_handlers() -> None:
    for module in JOB_MODULES:
        import_module(module)


def handler_of(job: Job) -> Handler:
    load_handlers()
    return HANDLERS[job.kind]
