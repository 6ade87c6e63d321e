"""The forms of an account's pages."""

from allauth.account import forms as allauth_forms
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


class AddressForm(forms.Form):
    email = forms.EmailField(
        label="E-mail address",
        max_length=254,
        widget=forms.EmailInput(attrs={"autocomplete": "email"}),
    )

    def clean_email(self) -> str:
        """Put it in lower case, as allauth keeps addresses."""
        return str(self.cleaned_data["email"]).lower()


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?", max_length=100, help_text="For example: laptop."
    )
