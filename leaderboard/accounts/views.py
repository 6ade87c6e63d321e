"""An account's API tokens."""

from typing import cast

from django import forms
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from leaderboard.accounts import tokens
from leaderboard.web.pages import posted_id


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?", max_length=100, help_text="For example: laptop."
    )


@never_cache
@login_required
def tokens_page(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), None
    if "revoke" in request.POST:
        tokens.revoke_token(user, posted_id(request, "revoke"))
        return redirect(request.path)
    form = TokenForm(request.POST or None, label_suffix="")
    if form.is_valid():
        secret, form = (
            tokens.issue_token(user, form.cleaned_data["name"]),
            TokenForm(label_suffix=""),
        )
    return render(
        request,
        "accounts/tokens.html",
        {"form": form, "secret": secret, "tokens": user.tokens.all()},
    )
