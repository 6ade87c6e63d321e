"""The step of signing in that asks for a verified address.

It is apart from the adapter, which allauth loads too early for its own stages to be imported.
"""

from typing import Any

from allauth.account.stages import EmailVerificationStage


class VerificationStage(EmailVerificationStage):  # type: ignore[misc]
    """Asks for a verified address, except where that would lock someone out for good.

    Only an administrator makes a superuser or an account with no address, and nobody could mend
    the only superuser's.
    """

    def handle(self) -> Any:
        user = self.login.user
        has_address = user and (user.email or user.emailaddress_set.exists())
        if user and (user.is_superuser or not has_address):
            return None, True
        return super().handle()
