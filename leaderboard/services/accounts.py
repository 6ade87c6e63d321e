"""API tokens, of which only a hash is kept, and finding people by name."""

import secrets

from django.contrib.auth.models import User
from django.db.models import Q

from leaderboard.models import Token
from leaderboard.storage import digest_of
from scoring.errors import InputError, quoted


def issue_token(user: User, name: str) -> str:
    secret = f"mtb_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=digest_of(secret.encode()))
    return secret


def revoke_token(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def owner_of(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret.encode()), is_active=True).first()


def find_account(name: str) -> User:
    """An address counts only once it is verified: anyone can sign up with anyone's."""
    verified = Q(emailaddress__email__iexact=name, emailaddress__verified=True)
    user = User.objects.filter(verified if "@" in name else Q(username__iexact=name)).first()
    if user is None:
        raise InputError(f"No account has the username or verified address {quoted(name)}.")
    return user
