from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress

_THEIR_STAGE = "allauth.account.stages.EmailVerificationStage"
_OUR_STAGE = "leaderboard.accounts.stages.VerificationStage"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def get_login_stages(self) -> list[str]:
        stages = super().get_login_stages()
        return [_OUR_STAGE if stage == _THEIR_STAGE else stage for stage in stages]

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        """Keep an account's last address, since one with none is not asked to verify any."""
        others = email_address.user.emailaddress_set.exclude(pk=email_address.pk)
        return bool(others.exists() and super().can_delete_email(email_address))
