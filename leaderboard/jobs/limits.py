"""What each queue's workers are allowed."""

from typing import NamedTuple

from django.conf import settings

from leaderboard.models import Queue


class Limits(NamedTuple):
    # A job that passes either fails.
    seconds: int
    megabytes: int
    # How many jobs one `mtboard work` does at once, unless it is told otherwise.
    processes: int = 2
    # Added to the workers' nice value, so that they leave the cores to more urgent ones.
    niceness: int = 0
    # The seconds between two looks at the table, for a worker without Redis.
    pause: float = 0.25


def limits_of(queue: str) -> Limits:
    seconds, megabytes = settings.RUN_SECONDS, settings.RUN_MEGABYTES
    match Queue(queue):
        case Queue.UPLOADS:
            return Limits(seconds, megabytes, pause=0.04)
        case Queue.INTERACTIVE:
            return Limits(seconds, megabytes, pause=0.08)
        case Queue.BULK:
            # One process more than there can be exports.
            return Limits(seconds, megabytes, processes=settings.BACKGROUND_RUNS + 1, niceness=5)
        case Queue.MODELS:
            return Limits(settings.MODEL_SECONDS, settings.MODEL_MEGABYTES, processes=1, niceness=5)
        case Queue.MAIL:
            return Limits(seconds=120, megabytes=500, processes=1)
