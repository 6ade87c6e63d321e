"""`mtboard submit`: a participant's client for the API."""

import os
import secrets
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from leaderboard.management.base import SiteCommand
from scoring.errors import InputError

TRIES = 5


class Command(SiteCommand):
    help = "Upload an output to a site, wait, and print its scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target", metavar="CAMPAIGN[/TASK]", help="Without a task, a file for several."
        )
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--url", default=os.environ.get("MTBOARD_URL"), help="Default: MTBOARD_URL."
        )
        parser.add_argument(
            "--token", default=os.environ.get("MTBOARD_TOKEN"), help="Default: MTBOARD_TOKEN."
        )
        parser.add_argument("--name", default="", help="The system's name. Default: the file's.")
        parser.add_argument("--description", default="")
        parser.add_argument("--system-type", default="")
        parser.add_argument("--answer", action="append", default=[], metavar="QUESTION=TEXT")
        parser.add_argument("--primary", action="store_true")
        parser.add_argument("--constrained", action="store_true")
        parser.add_argument("--check", action="store_true", help="A dry run, which uses no quota.")
        parser.add_argument("--no-wait", action="store_true")

    def handle(self, *, target: str, file: Path, url: str, token: str, **options: Any) -> None:
        import httpx

        if not url or not token or not token.isascii():
            raise InputError(
                "Set MTBOARD_URL to the site's address, and MTBOARD_TOKEN to a token from your"
                " account."
            )
        try:
            files = {"file": (file.name, file.read_bytes())}
            headers = {
                "Authorization": f"Bearer {token.strip()}",
                "Idempotency-Key": secrets.token_hex(),
            }
            self.client = httpx.Client(
                base_url=f"{url.rstrip('/')}/api/v1", headers=headers, timeout=120
            )
        except (OSError, httpx.InvalidURL) as error:
            raise InputError(str(error)) from None
        campaign, _, task = target.partition("/")
        path = f"/campaigns/{campaign}" + (f"/tasks/{task}" if task else "")
        if options["check"]:
            return self.print_check(self.call("POST", f"{path}/validate", files=files))
        answer = self.call("POST", f"{path}/submissions", files=files, data=_details(options))
        for note in answer.get("left_out", ()):
            self.stderr.write(f"left out: {note}")
        finished = [
            self.follow(submission, wait=not options["no_wait"])
            for submission in answer.get("submissions", [answer])
        ]
        if failed := [
            submission["message"] for submission in finished if submission["status"] == "failed"
        ]:
            raise CommandError(" ".join(failed))

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Return the API's answer, trying again if the site is away.

        An upload can be sent again safely, since it carries its idempotency key.
        """
        import httpx

        for attempt in range(TRIES):
            time.sleep(attempt)
            try:
                response = self.client.request(method, path, **options)
            except httpx.HTTPError as error:
                problem = str(error) or type(error).__name__
                continue
            is_json = response.headers.get("Content-Type", "").startswith("application/json")
            if response.is_success and is_json:
                return response.json()
            problem = response.json()["detail"] if is_json else f"HTTP {response.status_code}"
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                problem = problem if is_json else "The upload is larger than the site's limit."
            if not response.is_server_error:
                raise InputError(problem)
        raise CommandError(f"The site did not answer: {problem}")

    def print_check(self, answer: dict[str, Any]) -> None:
        for part in answer.get("placements", [answer]):
            if "file" in part:
                problem = part["problem"].removeprefix(f"{part['file']}: ")
                self.stdout.write(f"{part['file']}: {part['task'] or 'left out'}. {problem}")
            self.print_reading(part)
            for warning in part["warnings"]:
                self.stderr.write(f"warning: {warning}")
        if not answer["valid"]:
            raise InputError("It cannot be submitted as it is.")
        self.stdout.write("It can be submitted.")

    def print_reading(self, answer: dict[str, Any]) -> None:
        for name, text in answer.get("reading", {}).items():
            self.stderr.write(f"  {name}: {text}", style_func=str)

    def follow(self, submission: dict[str, Any], wait: bool) -> dict[str, Any]:
        """Print a submission's warnings and scores, and return its last state."""
        self.stdout.write(f"{submission['task']}: accepted, {submission['url']}")
        for warning in submission["warnings"]:
            self.stderr.write(f"warning: {warning}")
        pause = 0.1
        while wait and submission["status"] in ("queued", "scoring"):
            time.sleep(pause := min(1.5 * pause, 3))
            submission = self.call("GET", f"/submissions/{submission['id']}")
        self.print_reading(submission)
        for metric, score in submission["scores"].items():
            interval = f" [{score['ci'][0]:.6g}, {score['ci'][1]:.6g}]" if score["ci"] else ""
            value = "undefined" if score["value"] is None else f"{score['value']:.6g}"
            value = {"waiting": "still to come", "failed": "failed"}.get(score["status"], value)
            self.stdout.write(f"  {metric}  {value}{interval}")
        if submission["status"] == "scored" and not submission["scores"]:
            self.stdout.write("  It is valid. The task shows no scores in this phase.")
        return submission


def _details(options: dict[str, Any]) -> dict[str, Any]:
    """The form fields that go with the file."""
    names = ("name", "description", "system_type", "primary", "constrained")
    details = {name: options[name] for name in names}
    for answer in options["answer"]:
        slug, _, text = answer.partition("=")
        details[f"answer_{slug}"] = text
    return details
