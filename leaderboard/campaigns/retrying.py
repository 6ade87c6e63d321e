"""An organizer's retry of failed jobs."""

from collections.abc import Iterable

from django.db import transaction

from leaderboard.campaigns.changes import record
from leaderboard.jobs import failures
from leaderboard.models import Job


def retry_jobs(jobs: Iterable[Job], who: object) -> int:
    """Queue the failed ones again, and record that. Returns how many they were."""
    count = 0
    for job in jobs:
        with transaction.atomic():
            if failures.retry(job):
                record(job.campaign_id, who, "retried", job)
                count += 1
    return count
