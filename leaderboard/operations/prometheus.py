"""The queue's figures, for Prometheus."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error
from django.db.models import Count, F, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from leaderboard.models import Job, Queue


def has_token(request: HttpRequest) -> bool:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    return bool(token) and constant_time_compare(given, f"Bearer {token}")


def queue_figures() -> HttpResponse:
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    try:
        return HttpResponse(generate_latest(_QueueFigures()), CONTENT_TYPE_LATEST)
    except Error:
        return HttpResponse("The database is not ready.\n", "text/plain", status=503)


class _QueueFigures:
    """Collects the figures from the database, so that they cover all workers."""

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily, SummaryMetricFamily

        counts = dict(Job.objects.values_list("status").annotate(Count("id")))
        oldest = Job.objects.filter(status=Job.Status.QUEUED).aggregate(at=Min("created"))["at"]
        age = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily(
            "mtboard_queue_depth", "Jobs that are waiting.", counts.get("queued", 0)
        )
        yield GaugeMetricFamily(
            "mtboard_running_runs", "Jobs in progress.", counts.get("running", 0)
        )
        yield GaugeMetricFamily("mtboard_failed_runs", "Jobs that failed.", counts.get("failed", 0))
        yield GaugeMetricFamily(
            "mtboard_oldest_queued_seconds", "Age of the oldest waiting job.", age
        )
        waiting = Job.objects.filter(status=Job.Status.QUEUED)
        depths = dict(waiting.values_list("queue").annotate(Count("id")))
        by_queue = GaugeMetricFamily(
            "mtboard_queued_jobs", "Jobs waiting in a queue.", labels=["queue"]
        )
        for name in Queue.values:
            by_queue.add_metric([name], depths.get(name, 0))
        yield by_queue
        scored = Job.objects.filter(kind=Job.Kind.SCORE, status=Job.Status.DONE)
        totals = scored.aggregate(count=Count("id"), time=Sum(F("finished") - F("started")))
        seconds = (totals["time"] or timedelta()).total_seconds()
        yield SummaryMetricFamily(
            "mtboard_scoring_seconds", "Time spent scoring.", totals["count"], seconds
        )
