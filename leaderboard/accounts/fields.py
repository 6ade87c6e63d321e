"""A form field for accounts."""

from typing import Any

from django.contrib.auth.models import User

from leaderboard.accounts.lookup import find_account
from leaderboard.web.fields import ListField, shown_in_form


class AccountsField(ListField):
    """Typed rather than picked, since a list would show everyone who has an account."""

    def clean(self, value: Any) -> list[User]:
        with shown_in_form():
            return list(dict.fromkeys(map(find_account, super().clean(value))))
