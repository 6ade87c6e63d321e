"""Queue mail. A worker sends it, so that no request waits for the mail server."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from leaderboard.accounts.delivery import deliver
from leaderboard.accounts.links import Link
from leaderboard.jobs import queue
from leaderboard.models import Campaign, Job, Queue, Team


def send_later(campaign: Campaign, addresses: Iterable[str], subject: str, body: str) -> None:
    """Queue a campaign's mail, once for each address, so that nobody learns the others'."""
    jobs = [
        Job(
            kind=Job.Kind.MAIL,
            queue=Queue.MAIL,
            priority=Job.Priority.LATER,
            campaign=campaign,
            arguments={"to": address, "subject": f"[{campaign.title}] {subject}", "body": body},
        )
        for address in sorted(set(filter(None, addresses)))
    ]
    _enqueue(jobs)


def tell_team(team: Team, subject: str, body: str) -> None:
    """Queue a mail to each of the team's members."""
    members = User.objects.filter(memberships__team=team, is_active=True)
    send_later(team.campaign, members.values_list("email", flat=True), subject, body)


def send_first(
    to: str, subject: str, body: str, link: Link | None = None, asked_by: User | None = None
) -> Job:
    """Queue a mail that someone is waiting for, ahead of the campaigns' mail.

    With a `link`, the body has `links.PLACEHOLDER` in its place. The job belongs to no campaign,
    so no organizer sees it.
    """
    job = Job(
        kind=Job.Kind.MAIL,
        queue=Queue.MAIL,
        priority=Job.Priority.AWAITED,
        user=asked_by,
        arguments={"to": to, "subject": subject, "body": body, "link": link},
    )
    _enqueue([job])
    return job


def cancel_waiting(asked_by: User) -> None:
    """Take the mail that an account asked for out of the queue."""
    Job.objects.filter(kind=Job.Kind.MAIL, status=Job.Status.QUEUED, user=asked_by).delete()


def _enqueue(jobs: list[Job]) -> None:
    queue.enqueue_all(jobs)
    if not settings.HAS_MAIL_SERVER:
        transaction.on_commit(lambda: _put_in_outbox(jobs), robust=True)


def _put_in_outbox(jobs: list[Job]) -> None:
    """Do the jobs here and now: the outbox cannot stall, and there may be no worker."""
    for job in jobs:
        if claimed := queue.claim(Job.objects.filter(pk=job.pk)):
            deliver(claimed)
