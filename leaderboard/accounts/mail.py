"""Mail goes through the queue, so that a slow mail server holds nothing up."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.utils import timezone

from leaderboard.errors import UnavailableError
from leaderboard.jobs import queue
from leaderboard.models import Campaign, Job, Queue, Team

# Unlike other work, a mail is given up: its address may never take it.
_TRIED_FOR = timedelta(days=1)


def send_later(campaign: Campaign, addresses: Iterable[str], subject: str, body: str) -> None:
    """One message each, so that nobody learns the others' addresses."""
    subject = " ".join(f"[{campaign.title}] {subject}".split())
    for address in sorted(set(filter(None, addresses))):
        arguments = {"to": address, "subject": subject, "body": body}
        queue.enqueue(
            Job.Kind.MAIL,
            Queue.MAIL,
            campaign=campaign,
            arguments=arguments,
            priority=Job.Priority.LATER,
        )


def tell_team(team: Team, subject: str, body: str) -> None:
    members = User.objects.filter(memberships__team=team, is_active=True)
    send_later(team.campaign, members.values_list("email", flat=True), subject, body)


def deliver(job: Job) -> None:
    message = job.arguments
    try:
        send_mail(message["subject"], message["body"], settings.DEFAULT_FROM_EMAIL, [message["to"]])
    except OSError as error:
        problem = f"The mail server failed ({type(error).__name__})."
        if _failing_for(job) > _TRIED_FOR:
            return queue.finish(job, status=Job.Status.FAILED, message=problem)
        raise UnavailableError(problem) from error
    queue.finish(job)


def _failing_for(job: Job) -> timedelta:
    """The time since the mail's first failure, which is noted if this is it."""
    now = timezone.now()
    since = job.outcome.get("failing_since", now.isoformat())
    queue.held(job).update(outcome={"failing_since": since})
    return now - datetime.fromisoformat(since)
