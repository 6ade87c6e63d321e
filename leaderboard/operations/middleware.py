"""What happens before and after every view."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from leaderboard import outages
from leaderboard.errors import UNAVAILABLE, BusyError, PendingError
from leaderboard.operations import health
from leaderboard.policy.finding import RECEIVED
from leaderboard.web import heavy_files
from scoring.errors import InputError
from scoring.readers.limits import megabytes

logger = logging.getLogger(__name__)
Handler = Callable[[HttpRequest], HttpResponse]


def too_large_message() -> str:
    return f"The upload is larger than the limit of {megabytes(settings.LIMITS.file_bytes)}."


def admit_request(get_response: Handler) -> Handler:
    """Note the time, answer probes whatever their host, and refuse a large body unread."""

    def handle(request: HttpRequest) -> HttpResponse:
        request.META.setdefault(RECEIVED, timezone.now())
        if probe := health.probe_for(request):
            return probe(request)
        length = request.META.get("CONTENT_LENGTH") or ""
        size = int(length) if length.isdecimal() else 0
        if size > settings.REQUEST_BYTES:
            return _plain_problem(request, too_large_message(), 413)
        started = time.monotonic()
        response = _within_limits(get_response, request, size)
        if logger.isEnabledFor(logging.INFO):
            _log_request(request, response, seconds=time.monotonic() - started)
        return response

    return handle


def _log_request(request: HttpRequest, response: HttpResponse, seconds: float) -> None:
    facts = {
        "method": request.method,
        # The route rather than the path, which may hold a secret.
        "route": request.resolver_match.route if request.resolver_match else "",
        "status": response.status_code,
        "seconds": round(seconds, 4),
    }
    logger.info("request", extra=facts)


def _within_limits(get_response: Handler, request: HttpRequest, size: int) -> HttpResponse:
    """Run the view, while letting only a few requests at once hold a large or heavy file."""
    with heavy_files.serving_a_request(heavy_files.MAY_WAIT in request.META):
        try:
            if size > heavy_files.LIGHT_BYTES:
                heavy_files.take_place()
            response = get_response(request)
        except BusyError as error:
            response = _plain_problem(request, str(error), error.status)
    if response.status_code == 503:
        response.setdefault("Retry-After", "10")
    return response


def _plain_problem(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Answer with an error that needs neither the session nor the database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(render_to_string("web/problem.html", {"message": message}), status=status)


class Outcomes(MiddlewareMixin):
    """Turns a view's refusal, pending result or outage into a page."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, PendingError):
            return render(request, "web/pending.html", status=202)
        if isinstance(error, InputError):
            status = getattr(error, "status", 400)
            return render(request, "web/problem.html", {"message": str(error)}, status=status)
        if outages.describe(error):
            logger.warning("Unavailable: %s", type(error).__name__)
            return _plain_problem(request, UNAVAILABLE, 503)
        return None
