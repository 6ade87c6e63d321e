"""`mtboard work`: run the workers of some queues."""

import os
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings

from leaderboard.jobs.limits import limits_of
from leaderboard.management.base import SiteCommand
from leaderboard.models import Queue
from scoring.errors import InputError, quoted


class Command(SiteCommand):
    help = "Run a Celery worker for each of some queues, on REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queues",
            default=",".join(Queue),
            metavar="NAME,...",
            help=f"Default: all, which are {', '.join(Queue)}.",
        )
        parser.add_argument(
            "--concurrency",
            type=int,
            help="Processes for each of those queues, each of which uses one core. Default: 2, and"
            " 1 for models and mail.",
        )
        parser.add_argument(
            "--name", default=str(os.getpid()), help="Celery calls each worker NAME.QUEUE."
        )
        # `serve` passes its process id. --concurrency is then that of uploads alone.
        parser.add_argument("--embedded-in", type=int, help=SUPPRESS)

    def handle(
        self, *, queues: str, concurrency: int | None, name: str, embedded_in: int | None, **_: Any
    ) -> None:
        processes = {each: limits_of(each).processes for each in _parse_queues(queues)}
        if concurrency is not None:
            if concurrency < 1:
                raise InputError("--concurrency must be 1 or more.")
            processes |= dict.fromkeys([Queue.UPLOADS] if embedded_in else processes, concurrency)
        if not embedded_in and not settings.REDIS_URL:
            raise InputError(
                "Set REDIS_URL. Without Redis, `mtboard serve` runs the workers itself."
            )
        from leaderboard.operations import workers

        if embedded_in:
            workers.end_with_parent(embedded_in)
        workers.run_workers(processes, name, with_sweeper=bool(embedded_in))


def _parse_queues(text: str) -> list[Queue]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in Queue:
            raise InputError(f"Unknown queue {quoted(name)}. Use some of {', '.join(Queue)}.")
    return list(map(Queue, names))
