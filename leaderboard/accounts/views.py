"""The pages of an account that allauth does not have."""

from typing import cast

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from leaderboard.accounts import addresses, tokens
from leaderboard.accounts.forms import AddressForm, TokenForm
from leaderboard.web.pages import posted_id


@never_cache
@login_required
def tokens_page(request: HttpRequest) -> HttpResponse:
    """List, make and revoke API tokens. A new one is shown this once."""
    user = cast(User, request.user)
    if "revoke" in request.POST:
        tokens.revoke_token(user, posted_id(request, "revoke"))
        return redirect(request.path)
    secret = None
    form = TokenForm(request.POST or None, label_suffix="")
    if form.is_valid():
        secret = tokens.issue_token(user, form.cleaned_data["name"])
        form = TokenForm(label_suffix="")
    context = {"form": form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "accounts/tokens.html", context)


@never_cache
def correction_page(request: HttpRequest) -> HttpResponse:
    """Send the link that verifies an address again, to the same address or a corrected one."""
    if request.user.is_authenticated:
        return redirect("account_email")
    user = addresses.account_signing_in(request)
    if user is None or not addresses.may_correct(user):
        messages.info(request, "To change your address, sign in with your username and password.")
        return redirect("account_login")
    form = AddressForm(request.POST or None, initial={"email": user.email})
    status = 200
    if form.is_valid():
        email = form.cleaned_data["email"]
        if ratelimit.consume(request, action="correct_email", user=user, key=email):
            addresses.correct_and_send(request, user, email)
            return redirect("account_email_verification_sent")
        form.add_error(None, "That is too many mails in a short time. Try again in an hour.")
        status = 429
    context = {"form": form, "username": user.username}
    return render(request, "accounts/correction.html", context, status=status)
