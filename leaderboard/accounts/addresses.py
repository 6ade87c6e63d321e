"""Correct the address of an account that has not verified one.

allauth offers this only where addresses are verified by a code, not by a link. An unverified
address reserves nothing: several accounts may name it, and the one whose link is followed gets it.
"""

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from leaderboard.accounts import mail
from leaderboard.errors import ConflictError


def account_signing_in(request: HttpRequest) -> User | None:
    """Find the account whose sign-up or sign-in, in this session, stopped at verification.

    allauth forgets it after 15 minutes, and when its password changes.
    """
    # Here, since allauth fails on a circular import if this is the first of its modules to load.
    from allauth.account.stages import EmailVerificationStage, LoginStageController

    stage = LoginStageController.enter(request, EmailVerificationStage.key)
    user: User | None = stage.login.user if stage else None
    return user if user and user.is_active else None


def may_correct(user: User) -> bool:
    """Say whether the account is still without a verified address."""
    return not EmailAddress.objects.filter(user=user, verified=True).exists()


def set_only_address(user: User, email: str) -> EmailAddress:
    """Make this the account's one address. Links that went to any other stop working."""
    with transaction.atomic():
        User.objects.select_for_update().get(pk=user.pk)
        if not may_correct(user):
            raise ConflictError("This account's address has been verified. Sign in to change it.")
        # Deleted, never edited: a link names its row, and would verify whatever that then holds.
        EmailAddress.objects.filter(user=user).exclude(email=email).delete()
        address, _ = EmailAddress.objects.update_or_create(
            user=user, email=email, defaults={"primary": True}
        )
        user.email = email
        user.save(update_fields=["email"])
    return address


def correct_and_send(request: HttpRequest, user: User, email: str) -> None:
    """Set the address, and queue its link in place of any that is still waiting."""
    with transaction.atomic():
        address = set_only_address(user, email)
        mail.cancel_waiting(asked_by=user)
        address.send_confirmation(request, signup=True)
