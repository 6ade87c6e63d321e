"""The forms of an account's pages."""

from allauth.account import forms as allauth_forms
from allauth.account.adapter import get_adapter
from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from leaderboard.accounts import addresses


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    def try_save(self, request: HttpRequest) -> tuple[User, None]:
        """Make the account, also if another one has its address.

        allauth would only pretend to. There would then be no address to correct, and trying to
        correct it, or to sign in, would show that the address is taken.
        """
        self.account_already_exists = False
        with transaction.atomic():
            user = self.save(request)
            # allauth leaves out an address that is in use.
            addresses.set_only_address(user, self.cleaned_data["email"])
        return user, None


class ResetForm(allauth_forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """Find the accounts to mail: the first and last, of however many name the address."""
        email = str(super().clean_email())
        by_age: list[User] = sorted(self.users, key=lambda user: user.pk)  # type: ignore[has-type]
        self.users = list(dict.fromkeys(by_age[:1] + by_age[-1:]))
        return email


class AddressForm(forms.Form):
    email = forms.EmailField(
        label="E-mail address",
        max_length=254,
        widget=forms.EmailInput(attrs={"autocomplete": "email"}),
    )

    def clean_email(self) -> str:
        """Put it in lower case, as allauth keeps addresses."""
        return str(get_adapter().clean_email(self.cleaned_data["email"].lower()))


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?", max_length=100, help_text="For example: laptop."
    )
