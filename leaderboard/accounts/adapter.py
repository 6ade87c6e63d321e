"""Where the site departs from allauth's defaults. Above all, its mail is queued."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.sites.shortcuts import get_current_site
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest
from django.urls import reverse

from leaderboard.accounts import mail, mail_states
from leaderboard.accounts.links import PLACEHOLDER, Link
from leaderboard.models import Job

_THEIR_STAGE = "allauth.account.stages.EmailVerificationStage"
_OUR_STAGE = "leaderboard.accounts.stages.VerificationStage"
# What a reset sends to an address with no account.
_UNKNOWN_ACCOUNT = "account/email/unknown_account"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def get_login_stages(self) -> list[str]:
        stages = super().get_login_stages()
        return [_OUR_STAGE if stage == _THEIR_STAGE else stage for stage in stages]

    def clean_email(self, email: str) -> str:
        """Check the length again: an address comes here in lower case, which may be longer."""
        MaxLengthValidator(254)(email)
        return email

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        """Keep an account's last address, since one with none is not asked to verify any."""
        others = email_address.user.emailaddress_set.exclude(pk=email_address.pk)
        return bool(others.exists() and super().can_delete_email(email_address))

    def send_confirmation_mail(
        self, request: HttpRequest, emailconfirmation: EmailConfirmationHMAC, signup: bool
    ) -> None:
        """Queue the link that verifies an address, or tell its owner that they have an account."""
        address = emailconfirmation.email_address
        if address.can_set_verified():
            template = "account/email/email_confirmation"
            context = {"user": address.user, "activate_url": PLACEHOLDER}
            link = Link(purpose="verification", user_id=address.user_id)
        else:
            template = "account/email/account_already_exists"
            context = {"password_reset_url": settings.SITE_URL + reverse("account_reset_password")}
            link = None
        job = self._enqueue(template, address.email, context, link, asked_by=address.user)
        mail_states.follow(request, "verification", job)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        """Queue the link that resets a password. The one that allauth has made is dropped."""
        job = self._enqueue(
            "account/email/password_reset_key",
            email,
            context={"username": user.username, "password_reset_url": PLACEHOLDER},
            link=Link(purpose="reset", user_id=user.pk),
        )
        mail_states.follow(self.request, "reset", job)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Queue any other mail of allauth's."""
        job = self._enqueue(template_prefix, email, context)
        if template_prefix == _UNKNOWN_ACCOUNT:
            mail_states.follow(self.request, "reset", job)

    def _enqueue(
        self,
        template: str,
        email: str,
        context: dict[str, Any],
        link: Link | None = None,
        asked_by: User | None = None,
    ) -> Job:
        common = {"email": email, "current_site": get_current_site(self.request)}
        message = self.render_mail(template, email, common | context)
        return mail.send_first(email, message.subject, message.body, link, asked_by)
