"""Wiring: the API, made of each feature's routes, and how its errors read."""

from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from leaderboard.accounts.api_auth import BearerToken, anyone
from leaderboard.campaigns.api import router as campaigns
from leaderboard.errors import PendingError, UnavailableError
from leaderboard.exchange.api import router as exchange
from leaderboard.judgments.api import router as judgments
from leaderboard.results.api import router as results
from leaderboard.submissions.api import router as submissions
from leaderboard.tasks.api import router as tasks
from scoring.errors import InputError
from scoring.version import VERSION

api = NinjaAPI(
    title="mtboard",
    version=VERSION,
    urls_namespace="api",
    auth=[BearerToken(), anyone],
    docs_url=None,
)


for _router in (campaigns, tasks, submissions, results, judgments, exchange):
    api.add_router("", _router)


def _problem(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, InputError):
        return JsonResponse({"detail": str(error)}, status=getattr(error, "status", 400))
    if isinstance(error, Http404):
        return JsonResponse({"detail": str(error) or "Not found."}, status=404)
    if isinstance(error, AuthenticationError):
        return JsonResponse({"detail": "Send a token, as Authorization: Bearer TOKEN."}, status=401)
    if isinstance(error, ValidationError):
        problems = (f"{each['loc'][-1]}: {each['msg']}." for each in error.errors)
        return JsonResponse({"detail": " ".join(problems)}, status=400)
    is_pending = isinstance(error, PendingError)
    detail = "It is being computed." if is_pending else "The site cannot reach its storage."
    status = 202 if is_pending else 503
    return JsonResponse(
        {"detail": f"{detail} Ask again shortly."}, status=status, headers={"Retry-After": "2"}
    )


for _error in (
    *(InputError, Http404, AuthenticationError, ValidationError),
    *(PendingError, UnavailableError, OperationalError, InterfaceError),
):
    api.add_exception_handler(_error, _problem)
