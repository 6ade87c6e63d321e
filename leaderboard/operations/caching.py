"""Pages are kept for visitors, until their task or campaign changes or one of its dates passes."""

import re
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.core.cache import caches
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_max_age, patch_cache_control

from leaderboard.models import Campaign
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import RECEIVED
from leaderboard.policy.viewers import Viewer
from leaderboard.storage import digest_of

_CAMPAIGN = re.compile(r"(?:/api/v1)?/campaigns/([-\w]+)/(?:tasks/([-\w]+))?")
_LARGEST = 1_000_000
Handler = Callable[[HttpRequest], HttpResponse]


def _revision(campaign: str, task: str | None) -> str | None:
    """The revision of the task with these slugs, or else of the campaign."""
    # In plain SQL, since building the query would cost more than all the rest of a hit.
    with connection.cursor() as cursor:
        if task:
            cursor.execute(
                "SELECT t.revision FROM leaderboard_task t JOIN leaderboard_campaign c"
                " ON c.id = t.campaign_id WHERE c.slug = %s AND t.slug = %s",
                [campaign, task],
            )
        else:
            cursor.execute("SELECT revision FROM leaderboard_campaign WHERE slug = %s", [campaign])
        row = cursor.fetchone()
    return row[0] if row else None


def visitor_cache(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        match = _CAMPAIGN.match(request.path)
        is_known = (
            settings.SESSION_COOKIE_NAME in request.COOKIES or "HTTP_AUTHORIZATION" in request.META
        )
        if not match or is_known or request.method != "GET":
            return _revalidated(get_response(request))
        now, pages = request.META[RECEIVED], caches["pages"]
        key = digest_of(f"{request.get_host()} {request.get_full_path()}".encode())
        try:
            # Read first, so that a change during rendering outdates what is kept.
            revision = _revision(match[1], match[2])
        except Error:
            revision = None
        kept = pages.get(key)
        if kept and kept[0] == revision and (kept[1] is None or now < kept[1]):
            return HttpResponse(kept[2], headers=kept[3])
        response = _revalidated(get_response(request))
        is_plain = response.status_code == 200 and not response.streaming and not response.cookies
        if revision and is_plain and len(response.content) <= _LARGEST:
            until = CampaignAccess(
                Viewer(None, now), Campaign.objects.get(slug=match[1])
            ).next_change()
            if seconds := get_max_age(response):
                until = min(filter(None, [until, now + timedelta(seconds=seconds)]))
            pages.set(key, (revision, until, response.content, dict(response.headers)))
        return response

    return handle


def _revalidated(response: HttpResponse) -> HttpResponse:
    """Tell proxies not to keep the page: what it shows depends on who asks, and when."""
    if not response.has_header("Cache-Control"):
        patch_cache_control(response, private=True, no_cache=True)
    return response
