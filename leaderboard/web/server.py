"""The web server. It reads a whole request before a thread takes it, so slow clients hold none."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from leaderboard.queries.access import RECEIVED
from leaderboard.web.middleware import too_large_message
from leaderboard.wsgi import application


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
        return environment


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class, task_class = _Parser, _Task


def listen(host: str, port: int, threads: int) -> Any:
    server = create_server(
        application,
        host="127.0.0.1" if host == "localhost" else host,
        port=port,
        threads=threads,
        connection_limit=900,
        asyncore_use_poll=True,
        max_request_body_size=settings.REQUEST_BYTES,
        # Django's settings decide whether the proxy's headers are believed.
        clear_untrusted_proxy_headers=False,
        ident="mtboard",
    )
    server.channel_class = _Channel
    return server
