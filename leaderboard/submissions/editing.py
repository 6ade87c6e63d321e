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
from leaderboard.policy.finding import access_to_campaign, access_to_task, as_organizer
from leaderboard.policy.task_access import TaskAccess


@contextmanager
def _choosing(access: TaskAccess, submission: Submission, action: str) -> Iterator[None]:
    """A team's choice about its entry, checked under the campaign's lock, and recorded."""
    with changing(access.campaign.pk, only_tasks=[access.task.pk]):
        access = access_to_task(
            access_to_campaign(access.in_campaign.viewer, access.campaign.slug), access.task.slug
        )
        if not access.may_choose(submission):
            raise RefusedError(
                "Only its team can change a standing submission, and only until the deadline."
            )
        yield
        record(
            access.campaign.pk, access.in_campaign.user, action, f"{submission} ({submission.key})"
        )


def _mark_primary(access: TaskAccess, submission: Submission) -> None:
    access.peers(submission).update(primary=False)
    Submission.objects.filter(pk=submission.pk).update(primary=True, picked=timezone.now())


def make_primary(access: TaskAccess, submission: Submission) -> None:
    with _choosing(access, submission, "made primary"):
        if not access.task.submissions.not_failed().filter(pk=submission.pk).exists():
            raise RefusedError("It could not be scored, so it cannot be your primary.")
        _mark_primary(access, submission)


def withdraw(access: TaskAccess, submission: Submission) -> None:
    with _choosing(access, submission, "withdrew"):
        Submission.objects.filter(pk=submission.pk).update(withdrawn=True, primary=False)


def require_own(access: TaskAccess, submission: Submission) -> None:
    if not access.in_campaign.is_own(submission.team_id):
        raise RefusedError("Only its team can describe a submission.")


def describe(access: TaskAccess, submission: Submission, changes: Mapping[str, Any]) -> None:
    """Write the fields and answers in `changes`, and no others. No deadline applies."""
    require_own(access, submission)
    with changing(access.campaign.pk, only_tasks=[access.task.pk]):
        current = Submission.objects.get(pk=submission.pk)
        current.name = changes.get("name") or current.name
        current.description = changes.get("description", current.description)
        current.system_type = changes.get("system_type", current.system_type)
        current.answers |= changes["answers"]
        current.save(update_fields=["name", "description", "system_type", "answers"])
        record(
            access.campaign.pk,
            access.in_campaign.user,
            "described",
            f"{submission} ({submission.key})",
        )


def follow_organizer_edit(submission: Submission, changed: Sequence[str]) -> None:
    access = as_organizer(submission.task)
    if submission.primary and {"primary", "phase"} & set(changed):
        _mark_primary(access, submission)
    elif "primary" in changed:
        access.peers(submission).filter(primary=False).update(picked=None)
    if "disqualified" in changed and submission.disqualified:
        mail.tell_team(
            submission.team,
            f"{submission.name} is disqualified",
            f"{submission.disqualified}\n\n{settings.SITE_URL}{submission.get_absolute_url()}",
        )
