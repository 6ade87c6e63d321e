from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.management.base import SiteCommand
from leaderboard.services.backups import restore


class Command(SiteCommand):
    help = "Fill an empty site, on SQLite or PostgreSQL, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        with self.working("Restoring the files and the database"):
            restore(file)
        self.stdout.write(f"Restored {file}.")
