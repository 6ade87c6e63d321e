"""Call a function in a new process, which is ended if it takes too much memory or time."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from tempfile import TemporaryFile
from typing import Any, cast

import django
import psutil
from django.conf import settings

from leaderboard.errors import TooLargeError, UnavailableError
from leaderboard.web.progress import Progress, no_progress
from scoring.errors import InputError
from scoring.readers.limits import MEGABYTE, megabytes

_TICK_SECONDS = 0.02
# A new interpreter, since a process with threads cannot safely fork.
_COMMAND = [sys.executable, "-P", "-m", __name__]


def call_in_child[Result](
    function: Callable[..., Result], *arguments: Any, progress: Progress | None = None
) -> Result:
    """Call the function in a new process, and return its result or raise its refusal.

    It has the file storage, but must not use the database. If there is a `progress`, the function
    gets one as a keyword, whose steps are passed on to it.
    """
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "DJANGO_SETTINGS_MODULE": "leaderboard.settings",
    }
    steps, steps_in_child = Pipe(duplex=False)
    with TemporaryFile() as question, TemporaryFile() as answer, steps, steps_in_child:
        steps_descriptor = steps_in_child.fileno() if progress else None
        pickle.dump((settings.LIMITS, settings.READ_SECONDS, steps_descriptor), question)
        pickle.dump((function, arguments), question)
        question.seek(0)
        with subprocess.Popen(
            _COMMAND,
            stdin=question,
            stdout=answer,
            env=environment,
            pass_fds=[steps_in_child.fileno()],
        ) as child:
            try:
                # Or a step that the child's end cut short would be waited for.
                steps_in_child.close()
                _watch(child, steps, progress or no_progress)
            finally:
                child.kill()
        if answer.seek(0, os.SEEK_END) > settings.LIMITS.file_bytes:
            raise _past_the_limit(f"{megabytes(settings.LIMITS.file_bytes)} of text")
        answer.seek(0)
        outcome = pickle.load(answer)
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Result, outcome)


def _watch(child: subprocess.Popen[bytes], steps: Connection, progress: Progress) -> None:
    """Wait for the child, pass on its steps, and raise if it was ended at a limit.

    Memory is measured from outside, since macOS enforces no limit on it.
    """
    process = psutil.Process(child.pid)
    while child.returncode is None:
        with suppress(psutil.Error):
            if process.memory_info().rss > settings.READ_MEGABYTES * MEGABYTE:
                child.kill()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_TICK_SECONDS)
        _pass_on(steps, progress)
    if child.returncode == -signal.SIGKILL:
        raise _past_the_limit(f"{settings.READ_MEGABYTES:,} MB of memory")
    if child.returncode == -signal.SIGALRM:
        raise _past_the_limit(f"{settings.READ_SECONDS:,} seconds")
    if child.returncode:
        raise RuntimeError(f"The process that read a file ended with {child.returncode}.")


def _pass_on(steps: Connection, progress: Progress) -> None:
    """Report the steps that have arrived. The pipe ends when the child does."""
    with suppress(EOFError, OSError):
        while steps.poll():
            progress(steps.recv())


def _past_the_limit(limit: str) -> TooLargeError:
    return TooLargeError(
        f"Reading it takes more than the limit of {limit}. Leave out what is not needed, or send"
        " one plain file at a time."
    )


def _answer() -> None:
    """Run in the child: read the call from the standard input, and write its outcome."""
    question = sys.stdin.buffer
    # The answer gets the standard output to itself, whatever a library prints.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        limits, seconds, steps_descriptor = pickle.load(question)
        # The signal ends even compiled code, and does so even if the parent is gone.
        signal.alarm(seconds)
        django.setup()
        settings.LIMITS = limits
        function, arguments = pickle.load(question)
        options = {}
        if steps_descriptor is not None:
            options["progress"] = Connection(steps_descriptor, readable=False).send
        try:
            outcome = function(*arguments, **options)
        except (InputError, UnavailableError) as refusal:
            outcome = refusal
        pickle.dump(outcome, answer)
    # Without taking millions of objects apart first.
    os._exit(0)


if __name__ == "__main__":
    _answer()
