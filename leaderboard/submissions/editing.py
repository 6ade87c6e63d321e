"""What a team or an organizer may do with a submission once it is accepted."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from leaderboard.accounts import mail
from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import RefusedError
from leaderboard.models import Submission
from leaderboard.policy.finding import as_organizer, refreshed
from leaderboard.policy.task_access import TaskAccess
from leaderboard.submissions.forms import DescriptionForm


@contextmanager
def _choosing(access: TaskAccess, submission: Submission, action: str) -> Iterator[None]:
    """A team's choice about its entry, checked under the campaign's lock, and recorded."""
    with changing(access.campaign.pk, only_tasks=[access.task.pk]):
        if not refreshed(access).may_choose(submission):
            raise RefusedError(
                "Only its team can change a standing submission, and only until the deadline."
            )
        yield
        _record(access, action, submission)


def _record(access: TaskAccess, action: str, submission: Submission) -> None:
    record(access.campaign.pk, access.in_campaign.user, action, f"{submission} ({submission.key})")


def mark_primary(
    access: TaskAccess, submission: Submission, picked: datetime | None = None
) -> None:
    """Make a saved submission its team's only primary in its phase, with no check of rights."""
    access.peers(submission).update(primary=False)
    submission.primary = True
    submission.picked = picked or timezone.now()
    Submission.objects.filter(pk=submission.pk).update(primary=True, picked=submission.picked)


def make_primary(access: TaskAccess, submission: Submission) -> None:
    """Take a team's pick of its official entry."""
    with _choosing(access, submission, "made primary"):
        if not access.task.submissions.not_failed().filter(pk=submission.pk).exists():
            raise RefusedError("It could not be scored, so it cannot be your primary.")
        mark_primary(access, submission)


def withdraw(access: TaskAccess, submission: Submission) -> None:
    """Take a submission off the board, at its team's wish. It still uses quota."""
    with _choosing(access, submission, "withdrew"):
        Submission.objects.filter(pk=submission.pk).update(withdrawn=True, primary=False)


def describe(
    access: TaskAccess, submission: Submission, form: DescriptionForm, only: Collection[str]
) -> None:
    """Write the form's fields and answers that `only` names. No deadline applies."""
    # Before the form's errors, which could tell of the team's hidden answers.
    if not access.in_campaign.is_own(submission.team_id):
        raise RefusedError("Only its team can describe a submission.")
    changes = form.details(only)
    with changing(access.campaign.pk, only_tasks=[access.task.pk]):
        current = Submission.objects.get(pk=submission.pk)
        current.name = changes.get("name") or current.name
        current.description = changes.get("description", current.description)
        current.system_type = changes.get("system_type", current.system_type)
        current.answers |= changes["answers"]
        current.save(update_fields=["name", "description", "system_type", "answers"])
        _record(access, "described", submission)


def follow_organizer_edit(submission: Submission, changed: Sequence[str]) -> None:
    """Do what follows from an organizer's saved changes: keep one primary, and mail the team."""
    access = as_organizer(submission.task)
    if submission.primary and {"primary", "phase"} & set(changed):
        mark_primary(access, submission)
    elif "primary" in changed:
        access.peers(submission).filter(primary=False).update(picked=None)
    if "disqualified" in changed and submission.disqualified:
        mail.tell_team(
            submission.team,
            f"{submission.name} is disqualified",
            f"{submission.disqualified}\n\n{settings.SITE_URL}{submission.get_absolute_url()}",
        )
