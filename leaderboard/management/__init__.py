"""The `mtboard` command, which is Django's `manage.py`."""

import os
import sys

# These work on the site's data, and so set up an empty data folder first.
_SETTING_UP = (
    "serve",
    "demo",
    "import_campaign",
    "import_judgments",
    "createsuperuser",
    "changepassword",
    "shell",
    "runserver",
)


def main() -> None:
    """Run the command that `sys.argv` names. Django is loaded only if it is needed."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    if command == "submit":
        # It talks to someone else's site, and needs none of its own.
        from leaderboard.management.commands.submit import Command

        return Command().run_from_argv(sys.argv)
    if command in ("--version", "version"):
        from scoring.version import VERSION

        return print(f"mtboard {VERSION}")

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        django.setup()
        if command in _SETTING_UP and not {"-h", "--help"} & set(sys.argv):
            from leaderboard.operations.database import set_up

            set_up()
        execute_from_command_line(["mtboard", *sys.argv[1:]])
    except (ImproperlyConfigured, OperationalError) as error:
        print(f"mtboard: {error}", file=sys.stderr)
        sys.exit(2)
