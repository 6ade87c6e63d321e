"""Signing in with an address that another account has verified."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest


class UnverifiedAddressBackend(ModelBackend):
    """Tries the accounts that name an address without having verified it. They still must.

    allauth tries them only while nobody has verified it. Whoever gave their own account an
    address would then learn, from being turned away, that it is taken.
    """

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **credentials: Any,
    ) -> User | None:
        if not (password and (email := credentials.get("email"))):
            return None
        accounts = User.objects.filter(
            is_active=True, emailaddress__email=email.lower(), emailaddress__verified=False
        )
        return next((user for user in accounts if user.check_password(password)), None)
