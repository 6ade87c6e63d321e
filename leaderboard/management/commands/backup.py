"""`mtboard backup`: write the whole site to a zip."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.management.base import SiteCommand
from leaderboard.operations.backups.writing import back_up
from scoring.errors import InputError


class Command(SiteCommand):
    help = "Write the database and all files to one zip. The site may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            with self.working("Copying the database and the files"):
                back_up(file)
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(
            f"Wrote {file}. It holds the references and the accounts; keep it private."
        )
