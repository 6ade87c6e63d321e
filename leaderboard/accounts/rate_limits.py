"""How often an account may upload or invite."""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

from leaderboard.errors import QuotaError
from leaderboard.jobs.turns import one_at_a_time


def rate_limit(request: HttpRequest, action: str) -> None:
    """Count one action, or refuse it. Requests that come together are counted in turn."""
    if not request.user.is_authenticated:
        return
    allowed, seconds = settings.PACES[action]
    key = f"pace:{action}:{request.user.pk}"
    with one_at_a_time(key):
        now = time.time()
        recent = [moment for moment in cache.get(key, ()) if moment > now - seconds]
        if len(recent) >= allowed:
            raise QuotaError("That is too many in a short time. Wait a little, and try again.")
        cache.set(key, [*recent, now], seconds)
