"""What all of the site's commands share."""

from typing import Any

from django.core.management import BaseCommand, CommandError

from leaderboard.errors import UnavailableError
from scoring.errors import InputError


class SiteCommand(BaseCommand):
    """A command whose bad input exits 2, with a message and no traceback."""

    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def working(self, text: str) -> Any:
        """A spinner, if someone is watching."""
        from rich.console import Console

        return Console(stderr=True).status(text)

    def execute(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().execute(*arguments, **options)
        except (InputError, UnavailableError) as error:
            raise CommandError(str(error), returncode=2) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None
