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


class RevokeTokens:
    """Ends an account's tokens with its password, since whoever had that could have made one.

    It is listed among the password validators: Django tells those of every change, however made.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        """Any password will do."""

    def get_help_text(self) -> str:
        return "A new password revokes all API tokens of the account."

    def password_changed(self, password: str, user: User) -> None:
        user.tokens.all().delete()


def find_account(name: str, by_address: bool = False) -> User:
    """Find an account by its username.

    `by_address` is for the site's own operator: anyone else would learn whose an address is. An
    address counts only once it is verified, since anyone can sign up with anyone's.
    """
    wanted = Q(username__iexact=name)
    if by_address and "@" in name:
        wanted = Q(emailaddress__email__iexact=name, emailaddress__verified=True)
    user = User.objects.filter(wanted).first()
    if user is None:
        what = "username or verified address" if by_address else "username"
        raise InputError(f"No account has the {what} {quoted(name)}.")
    return user
