"""What the views share: finding their campaign or task, and the frame of their page."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import (
    access_to_campaign,
    access_to_task,
    find_submission,
    viewer_of,
)

View = Callable[..., HttpResponse]


def campaign_view(view: View) -> View:
    @wraps(view)
    def find(request: HttpRequest, campaign: str, **arguments: Any) -> HttpResponse:
        return view(request, access_to_campaign(viewer_of(request), campaign), **arguments)

    return find


def task_view(view: View) -> View:
    @wraps(view)
    def find(
        request: HttpRequest, access: CampaignAccess, task: str, **arguments: Any
    ) -> HttpResponse:
        return view(request, access_to_task(access, task), **arguments)

    return campaign_view(find)


def submission_view(view: View) -> View:
    @wraps(view)
    def find(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        return view(request, *find_submission(viewer_of(request), key), **arguments)

    return find


def campaign_page(
    request: HttpRequest,
    access: CampaignAccess,
    template: str,
    context: Mapping[str, Any],
    status: int = 200,
) -> HttpResponse:
    frame = {"access": access, "campaign": access.campaign}
    return render(request, template, frame | dict(context), status=status)


def posted_id(request: HttpRequest, name: str) -> int:
    text = request.POST[name]
    return int(text) if text.isdecimal() and len(text) < 18 else 0


API_TASK = "/campaigns/{slug:campaign}/tasks/{slug:task}"
