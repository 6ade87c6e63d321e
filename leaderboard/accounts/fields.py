"""A form field for accounts."""

from typing import Any

from django.contrib.auth.models import User

from leaderboard.accounts.lookup import find_account
from leaderboard.web.fields import ListField, shown_in_form


class AccountsField(ListField):
    """Accounts by their typed usernames. A list to pick from would show who has one."""

    def clean(self, value: Any) -> list[User]:
        with shown_in_form():
            accounts = [find_account(name) for name in super().clean(value)]
        return list(dict.fromkeys(accounts))
