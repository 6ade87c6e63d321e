"""The workers of some queues. They are forked from one process, and so share its loaded code."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from threading import Thread

from celery import signals
from django.conf import settings
from django.db import Error, connection, connections

from leaderboard.celery import app, task_name
from leaderboard.jobs import queue
from leaderboard.jobs.handlers import load_handlers
from leaderboard.jobs.limits import limits_of
from leaderboard.jobs.sweeping import sweep_forever
from leaderboard.models import Queue
from leaderboard.tasks.offers import offers
from scoring.metrics.scorer import Scorer

# What one child process does, for as long as it lives.
Role = Callable[[], None]


def run_workers(processes: Mapping[Queue, int], name: str, with_sweeper: bool) -> None:
    """Keep so many processes at work on each queue, until a signal ends them."""
    load_handlers()
    if Queue.MODELS in processes:
        # A fault in the list of models shows now, rather than in each job.
        offers()
    if processes.keys() - {Queue.MAIL, Queue.MODELS}:
        _load_kernels()
    if Queue.INTERACTIVE in processes:
        # It takes a second to load, which the first pair of each process would wait for.
        import_module("scipy.stats")
    roles: list[Role] = [sweep_forever] if with_sweeper else []
    for queue_name, count in processes.items():
        if settings.REDIS_URL:
            roles.append(partial(_consume_messages, queue_name, count, name))
        else:
            roles += [partial(_poll_table, queue_name)] * count
    connections.close_all()
    # A collection would write to every object, and so copy the memory that the children share.
    gc.freeze()
    _supervise(roles)


def _load_kernels() -> None:
    """Load the common metrics' compiled code, so that no upload waits for it."""
    Scorer([["a b c d."]], ["bleu", "chrf", "nist", "ribes", "wer"]).explain(["a b d c."])


def _consume_messages(queue_name: Queue, processes: int, name: str) -> None:
    limits = limits_of(queue_name)
    os.nice(limits.niceness)
    # With any receiver here, Celery leaves logging and standard output alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    # Django's system checks would load every view, in each worker.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--hostname={name}.{queue_name}@%h",
            f"--queues={queue_name}",
            f"--concurrency={processes}",
            # The last resort, for a job that does not let its watchdog act.
            f"--time-limit={limits.seconds + 60}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _poll_table(queue_name: Queue) -> None:
    """Run the same tasks without a broker, as their jobs appear in the table."""
    limits = limits_of(queue_name)
    os.nice(limits.niceness)
    while True:
        try:
            ready = queue.first_ready(queue_name, 1)
        except Error:
            connection.close()
            time.sleep(1)
            continue
        if ready:
            app.tasks[task_name(ready[0].kind)](ready[0].pk)
        else:
            time.sleep(limits.pause)


def _supervise(roles: list[Role]) -> None:
    """Start a child for each role, and another whenever one dies."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    children = [_start(role) for role in roles]
    try:
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(0.5)
                children = [
                    child if child.is_alive() else _start(role)
                    for role, child in zip(roles, children, strict=True)
                ]
    finally:
        # A Celery worker finishes its jobs first.
        for child in children:
            child.terminate()
        for child in children:
            child.join()


def _start(role: Role) -> BaseProcess:
    child = get_context("fork").Process(target=_play, args=(role, os.getpid()))
    child.start()
    return child


def _play(role: Role, parent: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent(parent)
    try:
        role()
    except KeyboardInterrupt:
        sys.exit(130)


def end_with_parent(parent: int) -> None:
    """End this process soon after the one with that id, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    Thread(target=watch, daemon=True).start()
