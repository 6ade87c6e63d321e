"""What a team or an organizer may do with a submission once it is accepted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.utils import timezone

from leaderboard.accounts import mail
from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import RefusedError
from leaderboard.models import Submission
from leaderboard.policy.finding import as_organizer, campaign_access, task_access
from leaderboard.policy.task_access import TaskAccess


@contextmanager
def _choosing(task: TaskAccess, submission: Submission, action: str) -> Iterator[None]:
    """A team's choice about its entry, checked under the campaign's lock, and recorded."""
    with changing(task.campaign.pk):
        task = task_access(campaign_access(task.access.viewer, task.campaign.slug), task.task.slug)
        if not task.may_choose(submission):
            raise RefusedError(
                "Only its team can change a standing submission, and only until the deadline."
            )
        yield
        record(task.campaign.pk, task.access.user, action, f"{submission} ({submission.key})")


def _mark_primary(task: TaskAccess, submission: Submission) -> None:
    task.peers(submission).update(primary=False)
    Submission.objects.filter(pk=submission.pk).update(primary=True, picked=timezone.now())


def make_primary(task: TaskAccess, submission: Submission) -> None:
    with _choosing(task, submission, "made primary"):
        if not task.task.submissions.not_failed().filter(pk=submission.pk).exists():
            raise RefusedError("It could not be scored, so it cannot be your primary.")
        _mark_primary(task, submission)


def withdraw(task: TaskAccess, submission: Submission) -> None:
    with _choosing(task, submission, "withdrew"):
        Submission.objects.filter(pk=submission.pk).update(withdrawn=True, primary=False)


def require_own(task: TaskAccess, submission: Submission) -> None:
    if not task.access.is_own(submission.team_id):
        raise RefusedError("Only its team can describe a submission.")


def describe(task: TaskAccess, submission: Submission, changes: Mapping[str, Any]) -> None:
    """Write the fields and answers in `changes`, and no others. No deadline applies."""
    require_own(task, submission)
    with changing(task.campaign.pk):
        current = Submission.objects.get(pk=submission.pk)
        current.name = changes.get("name") or current.name
        current.description = changes.get("description", current.description)
        current.system_type = changes.get("system_type", current.system_type)
        current.answers |= changes["answers"]
        current.save(update_fields=["name", "description", "system_type", "answers"])
        record(task.campaign.pk, task.access.user, "described", f"{submission} ({submission.key})")


def follow_organizer_edit(submission: Submission, changed: Sequence[str]) -> None:
    task = as_organizer(submission.task)
    if submission.primary and {"primary", "phase"} & set(changed):
        _mark_primary(task, submission)
    elif "primary" in changed:
        task.peers(submission).filter(primary=False).update(picked=None)
    if "disqualified" in changed and submission.disqualified:
        mail.tell_team(
            submission.team,
            f"{submission.name} is disqualified",
            f"{submission.disqualified}\n\n{settings.SITE_URL}{submission.get_absolute_url()}",
        )
