"""`mtboard sweep`: run the sweeper by itself."""

import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Run the sweeper, which hands out again whatever work was lost."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--heartbeat", type=Path, help="A file to touch after each round.")

    def handle(self, *, heartbeat: Path | None, **_: Any) -> None:
        from leaderboard.jobs.sweeping import sweep_forever

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        sweep_forever(heartbeat)
