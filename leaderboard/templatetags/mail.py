"""What allauth's pages need in order to say what became of their mail."""

from allauth.account.models import EmailAddress
from django import template
from django.contrib.auth.models import User
from django.http import HttpRequest

from leaderboard.accounts import addresses, mail_states
from leaderboard.accounts.mail_states import MailState

register = template.Library()


@register.simple_tag
def reset_mail(request: HttpRequest) -> MailState | None:
    return mail_states.latest(request, "reset")


@register.simple_tag
def verification_mail(request: HttpRequest) -> MailState | None:
    """The visitor's last such mail, unless it was for another account or has done its work."""
    state = mail_states.latest(request, "verification")
    user = request.user if request.user.is_authenticated else addresses.account_signing_in(request)
    if state is None or user is None:
        return state
    is_awaited = EmailAddress.objects.filter(user=user, email=state.to, verified=False).exists()
    return state if is_awaited else None


@register.simple_tag
def account_to_verify(request: HttpRequest) -> User | None:
    user = addresses.account_signing_in(request)
    return user if user and addresses.may_correct(user) else None
