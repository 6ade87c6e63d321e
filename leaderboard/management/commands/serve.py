"""`mtboard serve`: run the whole site with one command."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Run the whole site: web server, workers and sweeper."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="Default: this machine only.")
        parser.add_argument(
            "--workers",
            type=int,
            default=2,
            help="Processes for uploads, beside those of the other queues. 0: all run elsewhere.",
        )
        parser.add_argument("--threads", type=int, default=6, help="Threads of the web server.")

    def handle(self, *, host: str, port: int, threads: int, workers: int, **_: Any) -> None:
        from leaderboard.operations.serving import serve

        serve(host, port, threads, workers, self.announce)

    def announce(self, address: str) -> None:
        """Tell the user where to go, once the server listens."""
        self.stdout.write(f"Serving at {address}/ (Ctrl+C stops it)")
        if not User.objects.filter(is_superuser=True).exists():
            self.stdout.write("To sign in as an organizer, first run: mtboard createsuperuser")
        self.stdout.flush()
