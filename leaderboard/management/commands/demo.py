"""`mtboard demo`: serve a made-up campaign."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.utils.crypto import get_random_string

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
from leaderboard.management.commands import serve
from leaderboard.models import Campaign, Member
from scoring.errors import InputError

FOLDER = Path(__file__).parents[2] / "demo"


class Command(serve.Command):
    help = "Load a small made-up campaign, and serve it with fresh logins."

    def handle(self, **options: Any) -> None:
        from leaderboard.jobs.waiting import run_until_done

        if (
            Campaign.objects.exclude(slug="demo").exists()
            and not User.objects.filter(username="demo-organizer").exists()
        ):
            raise InputError(
                "This site has real campaigns. Set LEADERBOARD_DATA_DIR to a new folder."
            )
        campaign = import_campaign(from_path(FOLDER / "campaign.toml"))
        if failed := run_until_done(campaign.jobs.all(), "Scoring (the first time also compiles)"):
            raise InputError(" ".join(failed))
        self.passwords: dict[str, str] = {}
        self.renew_login("demo-organizer", is_superuser=True)
        participant = self.renew_login("demo-participant", is_superuser=False)
        team, _ = campaign.teams.get_or_create(name="Newcomers")
        Member.objects.get_or_create(campaign=campaign, user=participant, defaults={"team": team})
        super().handle(**options)

    def renew_login(self, name: str, is_superuser: bool) -> User:
        """Make or find the account, and give it a new password to announce."""
        self.passwords[name] = get_random_string(14)
        user, _ = User.objects.get_or_create(
            username=name, defaults={"email": f"{name}@example.org"}
        )
        user.set_password(self.passwords[name])
        user.is_staff = user.is_superuser = is_superuser
        user.save()
        return user

    def announce(self, address: str) -> None:
        self.stdout.write(f"Sign in at {address}/accounts/login/")
        for name, password in self.passwords.items():
            self.stdout.write(f"  {name}  password: {password}")
        self.stdout.write(f"As the participant, upload {FOLDER / 'try-me.txt'}")
        self.stdout.write(f"  at {address}/campaigns/demo/tasks/de-en/submit/")
        super().announce(address)
