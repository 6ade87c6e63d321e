"""Addresses for those who run the site."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error
from django.db.models import Count, F, Min, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import constant_time_compare

from leaderboard import storage
from leaderboard.errors import UnavailableError
from leaderboard.models import Run


def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", "text/plain", headers={"Content-Length": "3"})


def readiness(request: HttpRequest) -> HttpResponse:
    """Redis is not asked: uploads are accepted without it."""
    try:
        Run.objects.exists()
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


def metrics(request: HttpRequest) -> HttpResponse:
    if not _has_token(request) and not getattr(request.user, "is_superuser", False):
        raise Http404
    return _figures()


def _scrape(request: HttpRequest) -> HttpResponse:
    response = _figures() if _has_token(request) else HttpResponseNotFound("", "text/plain")
    add_never_cache_headers(response)
    return response


def _has_token(request: HttpRequest) -> bool:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    return bool(token) and constant_time_compare(given, f"Bearer {token}")


def _figures() -> HttpResponse:
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    try:
        return HttpResponse(generate_latest(_QueueFigures()), CONTENT_TYPE_LATEST)
    except Error:
        return HttpResponse("The database is not ready.\n", "text/plain", status=503)


class _QueueFigures:
    """Read from the database, so that they cover all workers."""

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily, SummaryMetricFamily

        counts = dict(Run.objects.values_list("status").annotate(Count("id")))
        oldest = Run.objects.filter(status=Run.Status.QUEUED).aggregate(at=Min("created"))["at"]
        age = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily(
            "mtboard_queue_depth", "Runs that are waiting.", counts.get("queued", 0)
        )
        yield GaugeMetricFamily(
            "mtboard_running_runs", "Runs in progress.", counts.get("running", 0)
        )
        yield GaugeMetricFamily("mtboard_failed_runs", "Runs that failed.", counts.get("failed", 0))
        yield GaugeMetricFamily(
            "mtboard_oldest_queued_seconds", "Age of the oldest waiting run.", age
        )
        scored = Run.objects.filter(kind=Run.Kind.SCORE, status=Run.Status.DONE)
        totals = scored.aggregate(count=Count("id"), time=Sum(F("finished") - F("started")))
        seconds = (totals["time"] or timedelta()).total_seconds()
        yield SummaryMetricFamily(
            "mtboard_scoring_seconds", "Time spent scoring.", totals["count"], seconds
        )
