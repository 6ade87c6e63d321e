"""Call a function in a new process, which is ended if it takes too much memory or time."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, cast

import django
import psutil
from django.conf import settings

from leaderboard.errors import TooLargeError, UnavailableError
from scoring.errors import InputError
from scoring.readers.limits import MEGABYTE, megabytes

_TICK = 0.02
# A new interpreter, since a process with threads cannot safely fork.
_COMMAND = [sys.executable, "-P", "-m", __name__]


def call_in_child[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """The function's result or refusal. It has the file storage, but must not use the database."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "DJANGO_SETTINGS_MODULE": "leaderboard.settings",
    }
    with TemporaryFile() as question, TemporaryFile() as answer:
        pickle.dump((settings.LIMITS, settings.READ_SECONDS), question)
        pickle.dump((function, arguments), question)
        question.seek(0)
        with subprocess.Popen(_COMMAND, stdin=question, stdout=answer, env=environment) as child:
            try:
                _watch(child)
            finally:
                child.kill()
        if answer.seek(0, os.SEEK_END) > settings.LIMITS.file_bytes:
            raise _past_the_limit(f"{megabytes(settings.LIMITS.file_bytes)} of text")
        answer.seek(0)
        outcome = pickle.load(answer)
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Result, outcome)


def _watch(child: subprocess.Popen[bytes]) -> None:
    """Memory is measured from outside, since macOS enforces no limit on it."""
    process = psutil.Process(child.pid)
    while child.returncode is None:
        with suppress(psutil.Error):
            if process.memory_info().rss > settings.READ_MEGABYTES * MEGABYTE:
                child.kill()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_TICK)
    if child.returncode == -signal.SIGKILL:
        raise _past_the_limit(f"{settings.READ_MEGABYTES:,} MB of memory")
    if child.returncode == -signal.SIGALRM:
        raise _past_the_limit(f"{settings.READ_SECONDS:,} seconds")
    if child.returncode:
        raise RuntimeError(f"The process that read a file ended with {child.returncode}.")


def _past_the_limit(limit: str) -> TooLargeError:
    return TooLargeError(
        f"Reading it takes more than the limit of {limit}. Leave out what is not needed, or send"
        " one plain file at a time."
    )


def _answer() -> None:
    question = sys.stdin.buffer
    # The answer gets the standard output to itself, whatever a library prints.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        limits, seconds = pickle.load(question)
        # The signal ends even compiled code, and does so even if the parent is gone.
        signal.alarm(seconds)
        django.setup()
        settings.LIMITS = limits
        function, arguments = pickle.load(question)
        try:
            outcome = function(*arguments)
        except (InputError, UnavailableError) as refusal:
            outcome = refusal
        pickle.dump(outcome, answer)
    # Without taking millions of objects apart first.
    os._exit(0)


if __name__ == "__main__":
    _answer()
