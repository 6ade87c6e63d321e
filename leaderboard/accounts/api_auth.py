"""Who is calling the API."""

from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from leaderboard.accounts import tokens


class BearerToken(HttpBearer):
    """Lets a caller in as the owner of the token that they send."""

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        user = tokens.owner_of(token)
        if user is None:
            raise HttpError(401, "This token is unknown, or was revoked.")
        request.user = user
        return user


def anyone(request: HttpRequest) -> bool:
    """Let every caller in, as the browser's session if there is one. For reading only."""
    return True


WRITING = [BearerToken()]
