"""The web server. It reads a whole request before a thread takes it, so slow clients hold none."""

import resource
import time
from typing import Any

from django.conf import settings
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ThreadedTaskDispatcher, WSGITask
from waitress.utilities import RequestEntityTooLarge

from leaderboard.operations.middleware import too_large_message
from leaderboard.policy.finding import RECEIVED
from leaderboard.web.heavy_files import MAY_WAIT
from leaderboard.wsgi import application
from scoring.errors import InputError
from scoring.readers.limits import MEGABYTE

_MOST_CONNECTIONS = 900
# Its socket, and a temporary file each for a large request and a large response.
_FILES_A_CONNECTION = 3
_FILES_A_THREAD = 4
_OTHER_FILES = 32
# While every place is taken, the seconds of silence after which a connection loses its own.
_IDLE_SECONDS = 1
_STALLED_SECONDS = 10
_LARGE_BODY = MEGABYTE


class _Dispatcher:
    """Gives large uploads threads of their own, so that they keep no page waiting."""

    def __init__(self, pages: ThreadedTaskDispatcher, upload_threads: int) -> None:
        self.pages, self.uploads = pages, ThreadedTaskDispatcher()
        self.uploads.set_thread_count(upload_threads)

    def add_task(self, channel: Any) -> None:
        (self.uploads if _is_large(channel.requests[0]) else self.pages).add_task(channel)

    def shutdown(self) -> None:
        self.uploads.shutdown()
        self.pages.shutdown()


def _is_large(request: Any) -> bool:
    return not request.error and request.body_bytes_received > _LARGE_BODY


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    error: Any

    def received(self, data: bytes) -> Any:
        consumed = super().received(data)
        # On deadline night a request may wait for a thread; what counts is when it arrived.
        self.arrived = timezone.now()
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = RequestEntityTooLarge(too_large_message())
            # Or the client would be told to go on, and send it all.
            self.expect_continue = False
        return consumed


class _Task(WSGITask):  # type: ignore[misc]
    def get_environment(self) -> Any:
        environment = super().get_environment()
        environment[RECEIVED] = self.request.arrived
        if _is_large(self.request):
            environment[MAY_WAIT] = True
        return environment


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class, task_class = _Parser, _Task

    def readable(self) -> Any:
        # The loop asks this of every connection in every round.
        if self.server.in_connection_overflow and self._is_silent():
            self.will_close = True
            self.handle_close()
        return super().readable()

    def _is_silent(self) -> bool:
        is_midway = self.request is not None or self.total_outbufs_len
        patience = _STALLED_SECONDS if is_midway else _IDLE_SECONDS
        return not self.requests and time.time() - self.last_activity > patience


def _connection_limit(threads: int) -> int:
    """As many connections as there are files for, once the process has all that it may."""
    reserved = _OTHER_FILES + threads * _FILES_A_THREAD
    wanted = reserved + _MOST_CONNECTIONS * _FILES_A_CONNECTION
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    if files < reserved + (threads + 2) * _FILES_A_CONNECTION:
        raise InputError(f"{files} open files are too few for {threads} threads. Raise ulimit -n.")
    return (files - reserved) // _FILES_A_CONNECTION


def listen(host: str, port: int, threads: int) -> Any:
    # One more than may hold a heavy file, for the uploads that turn out to be light.
    upload_threads = settings.HEAVY_FILES + 1
    server = create_server(
        application,
        host="127.0.0.1" if host == "localhost" else host,
        port=port,
        threads=threads,
        connection_limit=_connection_limit(threads + upload_threads),
        asyncore_use_poll=True,
        max_request_body_size=settings.REQUEST_BYTES,
        # Django's settings decide whether the proxy's headers are believed.
        clear_untrusted_proxy_headers=False,
        ident="mtboard",
    )
    server.channel_class = _Channel
    server.task_dispatcher = _Dispatcher(server.task_dispatcher, upload_threads)
    return server
