"""The web server, with workers beside it that never outlive it."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

from django.conf import settings
from django.urls import reverse

from leaderboard.operations.server import listen
from leaderboard.results import drawing
from leaderboard.tasks.offers import offers
from scoring.errors import InputError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(
    host: str, port: int, threads: int, workers: int, announce: Callable[[str], None]
) -> None:
    # A fault in the list of models shows now, rather than in an organizer's form.
    offers()
    is_named = bool(os.environ.get("LEADERBOARD_URL"))
    if host not in _LOOPBACK and not is_named:
        raise InputError(
            "To serve other machines, set LEADERBOARD_URL to the address that they use."
        )
    try:
        server = listen(host, port, threads)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from None
    if not is_named:
        # Links in mail must lead here, also those that the workers write.
        name = f"[{host}]" if ":" in host else host
        settings.SITE_URL = os.environ["LEADERBOARD_URL"] = f"http://{name}:{server.effective_port}"
    stopping = Event()
    keepers = [Thread(target=_keep_workers, args=(workers, stopping))] if workers else []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        for keeper in keepers:
            keeper.start()
        Thread(target=_warm_up, daemon=True).start()
        announce(settings.SITE_URL)
        server.run()
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def _warm_up() -> None:
    """Load the views and Matplotlib, so that the first visitor does not wait for them."""
    reverse("home")
    drawing.render(drawing.intervals, ("", ()))


def _keep_workers(count: int, stopping: Event) -> None:
    """Run `mtboard work`, with so many processes for uploads. It ends with this process."""
    command = [sys.executable, "-m", "leaderboard", "work"]
    command += [f"--embedded-in={os.getpid()}", f"--concurrency={count}"]
    while not stopping.is_set():
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as workers:
            while workers.poll() is None and not stopping.wait(0.2):
                pass
            # With all its children, which are in its process group.
            with suppress(ProcessLookupError):
                os.killpg(workers.pid, signal.SIGKILL)
        if not stopping.is_set():
            time.sleep(1)
