"""Addresses for those who run the site."""

from collections.abc import Callable

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils.cache import add_never_cache_headers

from leaderboard import storage
from leaderboard.errors import UnavailableError
from leaderboard.models import Job
from leaderboard.operations.prometheus import has_token, queue_figures


def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", "text/plain", headers={"Content-Length": "3"})


def readiness(request: HttpRequest) -> HttpResponse:
    """Say whether the database and the storage answer. Uploads are accepted without Redis."""
    try:
        Job.objects.exists()
        storage.probe()
    except (Error, UnavailableError) as error:
        part = "database" if isinstance(error, Error) else "file storage"
        return HttpResponse(f"The {part} is not ready.\n", "text/plain", status=503)
    return health(request)


def probe_for(request: HttpRequest) -> Callable[[HttpRequest], HttpResponse] | None:
    """The view for a request that may come past the proxy, with any host and no TLS."""
    if request.path == "/metrics" and settings.SESSION_COOKIE_NAME not in request.COOKIES:
        return _scrape
    return {"/healthz": health, "/readyz": readiness}.get(request.path)


def _scrape(request: HttpRequest) -> HttpResponse:
    response = queue_figures() if has_token(request) else HttpResponseNotFound("", "text/plain")
    add_never_cache_headers(response)
    return response
