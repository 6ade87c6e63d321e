"""API tokens, of which only a hash is kept."""

import secrets

from django.contrib.auth.models import User

from leaderboard.models import Token
from leaderboard.storage import digest_of


def issue_token(user: User, name: str) -> str:
    """Make a token, and return its secret, which cannot be looked up later."""
    secret = f"mtb_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=digest_of(secret.encode()))
    return secret


def revoke_token(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def owner_of(secret: str) -> User | None:
    """Find the active account that has this token."""
    return User.objects.filter(tokens__digest=digest_of(secret.encode()), is_active=True).first()


class RevokeTokens:
    """Ends an account's tokens with its password, since whoever had that could have made one.

    It is listed among the password validators: Django tells those of every change, however made.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        """Accept any password."""

    def get_help_text(self) -> str:
        return "A new password revokes all API tokens of the account."

    def password_changed(self, password: str, user: User) -> None:
        user.tokens.all().delete()
