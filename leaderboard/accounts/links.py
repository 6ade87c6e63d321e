"""The links that verify an address or reset a password.

A job holds only what its link is for. The link is made as the mail is sent, so that neither the
database nor a backup ever has it, and so that its life does not run out in the queue.
"""

from typing import Literal, TypedDict

from allauth.account import app_settings
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.account.utils import filter_users_by_email, user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

# No username or address can hold this.
PLACEHOLDER = "<the link>"

type Purpose = Literal["verification", "reset"]


class Link(TypedDict):
    purpose: Purpose
    user_id: int


def make_url(link: Link, address: str) -> str | None:
    """Make the link for a mail to this address. None if the address may no longer have it."""
    with transaction.atomic():
        # Locked, so that the address is not corrected between the check and the making.
        user = User.objects.select_for_update().filter(pk=link["user_id"], is_active=True).first()
        if user is None:
            return None
        make_path = _reset_path if link["purpose"] == "reset" else _verification_path
        path = make_path(user, address)
    return f"{settings.SITE_URL}{path}" if path else None


def _verification_path(user: User, address: str) -> str | None:
    unverified = EmailAddress.objects.filter(user=user, email=address, verified=False).first()
    if unverified is None:
        return None
    return reverse("account_confirm_email", args=[EmailConfirmationHMAC(unverified).key])


def _reset_path(user: User, address: str) -> str | None:
    if user not in filter_users_by_email(address):
        return None
    key = app_settings.PASSWORD_RESET_TOKEN_GENERATOR().make_token(user)
    return reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key])
