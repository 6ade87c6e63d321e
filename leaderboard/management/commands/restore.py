"""`mtboard restore`: fill an empty site from a backup."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.management.base import SiteCommand
from leaderboard.operations.backups.contents import described
from leaderboard.operations.backups.restoring import restore
from scoring.errors import InputError


class Command(SiteCommand):
    help = "Fill an empty site, on SQLite or PostgreSQL, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        with self.working("Restoring the files and the database"):
            outcome = restore(file)
        self.stdout.write(f"Restored {file}.")
        for note in outcome.notes:
            self.stdout.write(note)
        if outcome.lacking:
            raise InputError(
                f"The backup lacks {described(outcome.lacking)}. All else is restored."
                " Put them in the file store; work that needs them waits until then."
            )
