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
# Where the API's routes of one task start.
API_TASK = "/campaigns/{slug:campaign}/tasks/{slug:task}"


def campaign_view(view: View) -> View:
    """Call the view with the viewer's `CampaignAccess`, in place of the campaign's slug."""

    @wraps(view)
    def find(request: HttpRequest, campaign: str, **arguments: Any) -> HttpResponse:
        return view(request, access_to_campaign(viewer_of(request), campaign), **arguments)

    return find


def task_view(view: View) -> View:
    """Call the view with the viewer's `TaskAccess`, in place of the two slugs."""

    @wraps(view)
    def find(
        request: HttpRequest, in_campaign: CampaignAccess, task: str, **arguments: Any
    ) -> HttpResponse:
        return view(request, access_to_task(in_campaign, task), **arguments)

    return campaign_view(find)


def submission_view(view: View) -> View:
    """Call the view with the viewer's `TaskAccess` and the submission, in place of its key."""

    @wraps(view)
    def find(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        access, submission = find_submission(viewer_of(request), key)
        return view(request, access, submission, **arguments)

    return find


def campaign_page(
    request: HttpRequest,
    in_campaign: CampaignAccess,
    template: str,
    context: Mapping[str, Any],
    status: int = 200,
) -> HttpResponse:
    """Render a page with what the campaign's header and menu need."""
    frame = {"in_campaign": in_campaign, "campaign": in_campaign.campaign}
    return render(request, template, frame | dict(context), status=status)


def posted_id(request: HttpRequest, name: str) -> int:
    """Return a posted id, or 0, which no row has, if it is no number that fits the database."""
    text = request.POST[name]
    return int(text) if text.isdecimal() and len(text) < 18 else 0
