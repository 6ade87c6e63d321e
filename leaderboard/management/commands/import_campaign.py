"""`mtboard import_campaign`: create or update a campaign from a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from rich.text import Text

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
from leaderboard.management.base import SiteCommand
from leaderboard.models import Campaign, Job, Queue, Submission, TaskVersion
from leaderboard.submissions.checks import ORDER_WARNING


class Command(SiteCommand):
    help = "Create or update a campaign from a campaign file, a findings package or WMT's XML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--wait", action="store_true", help="Return when all is scored.")
        parser.add_argument(
            "--review",
            action="store_true",
            help="Leave changed tasks to be published in the admin.",
        )

    def handle(self, *, file: Path, wait: bool, review: bool, **_: Any) -> None:
        with self.working("Reading") as status:
            campaign = import_campaign(
                from_path(file),
                publish=not review,
                progress=lambda percent, step: status.update(Text(f"{step} ({percent:.0f}%)")),
            )
        jobs = campaign.jobs.exclude(kind=Job.Kind.MAIL)
        failed = []
        if wait:
            from leaderboard.jobs.waiting import run_until_done

            # With Redis, models have a worker of their own, maybe on a machine with a GPU.
            own = jobs.exclude(queue=Queue.MODELS) if settings.REDIS_URL else jobs
            failed = run_until_done(own, "Scoring")
        waiting = jobs.filter(status__in=Job.UNFINISHED).count()
        rest = f" {waiting} jobs are queued for the workers." if waiting else ""
        self.stdout.write(f"{campaign.title} is at {campaign.get_absolute_url()}.{rest}")
        self.print_warnings(campaign, is_scored=not waiting)
        if failed:
            raise CommandError("\n".join(failed), returncode=1)

    def print_warnings(self, campaign: Campaign, is_scored: bool) -> None:
        for version in TaskVersion.objects.filter(task__campaign=campaign).exclude(state="retired"):
            for warning in version.facts["warnings"]:
                self.stderr.write(f"warning: {version.task}: {warning}")
            if not version.spec["metrics"]:
                self.stdout.write(f"{version.task} has no metric, so it only collects outputs.")
            if version.state == "draft" and is_scored:
                self.stdout.write(f"A new version of {version.task} waits for review in the admin.")
        added = Submission.objects.filter(task__campaign=campaign, by_organizer=True).standing()
        for name, warnings in added.values_list("name", "warnings"):
            if ORDER_WARNING in warnings:
                self.stderr.write(f"warning: {name}: {ORDER_WARNING}")
