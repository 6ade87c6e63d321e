"""The API object, who is calling, and how errors read."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer

from leaderboard.errors import PendingError, UnavailableError
from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.access import campaign_access, task_access, viewer_of
from leaderboard.services import accounts, reports
from scoring.errors import InputError
from scoring.version import VERSION


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        user = accounts.owner_of(token)
        if user is None:
            raise HttpError(401, "This token is unknown, or was revoked.")
        request.user = user
        return user


def _anyone(request: HttpRequest) -> bool:
    """Reading needs no token, and a browser's session counts. Writing always takes a token."""
    return True


WRITING = [Token()]
api = NinjaAPI(
    title="mtboard", version=VERSION, urls_namespace="api", auth=[Token(), _anyone], docs_url=None
)


def _patient(run: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(run)
    def wait(*arguments: Any, **options: Any) -> HttpResponse:
        with reports.waiting_up_to(reports.LONG_WAIT):
            return run(*arguments, **options)

    return wait


api.add_decorator(_patient, mode="view")


def find_campaign(request: HttpRequest, campaign: str) -> Access:
    return campaign_access(viewer_of(request), campaign)


def find_task(request: HttpRequest, campaign: str, task: str) -> TaskAccess:
    return task_access(find_campaign(request, campaign), task)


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
