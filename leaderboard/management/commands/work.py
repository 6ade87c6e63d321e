import os
import sys
import warnings
from argparse import SUPPRESS, ArgumentParser
from threading import Thread
from typing import Any

from django.conf import settings

from leaderboard.management.base import SiteCommand
from scoring.errors import InputError


class Command(SiteCommand):
    help = "Run a Celery worker, on REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency", type=int, default=2, help="Processes, each of which uses one core."
        )
        parser.add_argument("--name", default=str(os.getpid()), help="Celery's name for it.")
        parser.add_argument("--embedded", action="store_true", help=SUPPRESS)

    def handle(self, *, concurrency: int, name: str, embedded: bool, **_: Any) -> None:
        if embedded:
            Thread(target=_end_with_parent, daemon=True).start()
        elif not settings.REDIS_URL:
            raise InputError(
                "Set REDIS_URL. Without Redis, `mtboard serve` runs the workers itself."
            )
        from leaderboard.celery import app
        from leaderboard.operations import handlers

        pool = ["--concurrency", str(concurrency)]
        if embedded:
            pool = ["--pool", "solo"]
            handlers.sweep_once_ready()
            # Celery warns root against a broker that others can write to; this one is private.
            warnings.filterwarnings("ignore", "You're running the worker with superuser")
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", "--hostname", f"{name}@%h", *pool, *quiet])


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
