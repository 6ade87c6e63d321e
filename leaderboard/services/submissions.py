"""Accepting an upload, and what its team may do with it afterwards."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings

from leaderboard import policy, storage
from leaderboard.errors import QuotaError, RefusedError
from leaderboard.models import Run, Submission, Task, TaskVersion, Team
from leaderboard.policy import Access, TaskAccess
from leaderboard.queries.access import as_organizer
from leaderboard.queries.submissions import quota_left
from leaderboard.services import mail, queue
from leaderboard.services.changes import changing, record
from leaderboard.services.checks import Checked, dry_run
from scoring.readers.files import File, plain_stem

DESCRIBING_FIELDS = ("name", "description", "system_type", "answers")


def require_open(task: TaskAccess) -> None:
    if reason := task.why_not_submit():
        raise RefusedError(reason)


def require_quota(task: TaskAccess) -> None:
    left = quota_left(task, task.open_phase)
    if left.total == 0:
        raise QuotaError(f"Your team has used its whole quota for {task.task.title}.")
    if left.today == 0:
        raise QuotaError(
            f"Your team has used today's quota for {task.task.title}. A new day starts at midnight"
            " Anywhere on Earth (12:00 UTC)."
        )


def submit(task: TaskAccess, file: File, details: Mapping[str, Any], nonce: str = "") -> Submission:
    """`details` are fields of `Submission`. The same `nonce` and file again make no second one."""
    require_open(task)
    return accept([(task, dry_run(task, file))], details, nonce)[0]


def _request_key(nonce: str, digest: str) -> str:
    return nonce and storage.digest_of(f"{nonce} {digest}".encode())


def already_accepted(access: Access, file: File, nonce: str) -> list[Submission]:
    key = _request_key(nonce, storage.digest_of(file.data))
    return list(access.team.submissions.filter(request_key=key)) if key and access.team else []


def accept(
    uploads: Sequence[tuple[TaskAccess, Checked]], details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    """Outputs from one file, for one task or several. All are accepted, or none."""
    access, file = uploads[0][0].access, uploads[0][1].file
    digest = storage.store(file.data)
    request_key = _request_key(nonce, digest)
    accepted = []
    with changing(access.campaign.pk):
        for task, result in uploads:
            require_open(task)
            repeated = task.task.submissions.filter(team=access.team, request_key=request_key)
            if request_key and (earlier := repeated.first()):
                accepted.append(earlier)
                continue
            require_quota(task)
            submission = Submission(
                **details,
                task=task.task,
                team=access.team,
                phase=task.open_phase,
                uploader=access.user,
                received=task.now,
                request_key=request_key,
            )
            accepted.append(_insert(submission, result, digest, task, Run.Priority.UPLOAD))
    return accepted


def add_for_team(
    submission: Submission, result: Checked, digest: str, task: TaskAccess
) -> Submission:
    """An organizer's addition, to which no deadline or quota applies. Inside `changing`."""
    submission.by_organizer = True
    return _insert(submission, result, digest, task, Run.Priority.BULK)


def add_systems(task: Task, systems: Sequence[tuple[str, Checked]], who: object) -> None:
    """Each as the primary submission of a team of the same name."""
    with changing(task.campaign_id):
        for name, result in systems:
            team = team_called(task, name)
            if not task.submissions.filter(
                team=team, name=name, text_digest=result.text_digest
            ).exists():
                submission = Submission(task=task, team=team, name=name, primary=True)
                add_for_team(
                    submission, result, storage.store(result.file.data), as_organizer(task)
                )
                record(task.campaign_id, who, "added the system", name, f"to {task}")


def team_called(task: Task, name: str) -> Team:
    teams = task.campaign.teams
    return (
        teams.filter(name=name).first()
        or teams.filter(name__iexact=name).first()
        or teams.create(name=name)
    )


def _insert(
    submission: Submission, result: Checked, digest: str, task: TaskAccess, priority: int
) -> Submission:
    submission.name = submission.name or plain_stem(result.file.name)[:100] or "unnamed"
    submission.file_name, submission.digest = result.file.name[-255:], digest
    submission.member, submission.system = result.member, result.system
    submission.text_digest, submission.warnings = result.text_digest, result.warnings
    if submission.primary:
        policy.phase_peers(task.task, submission, task.main_phase).update(primary=False)
    submission.save()
    for version in task.task.versions.exclude(state=TaskVersion.State.RETIRED).only(
        "state", "task"
    ):
        queue.enqueue(
            Run.Kind.SCORE,
            campaign=task.campaign,
            task=task.task,
            version=version,
            submission=submission,
            priority=priority
            if version.state == TaskVersion.State.PUBLISHED
            else Run.Priority.BULK,
        )
    return submission


def _require_choice(task: TaskAccess, submission: Submission) -> None:
    if not task.may_choose(submission):
        raise RefusedError(
            "Only its team can change a standing submission, and only until the deadline."
        )


def _mark_primary(task: TaskAccess, submission: Submission) -> None:
    policy.phase_peers(task.task, submission, task.main_phase).update(primary=False)
    Submission.objects.filter(pk=submission.pk).update(primary=True)


def make_primary(task: TaskAccess, submission: Submission) -> None:
    _require_choice(task, submission)
    with changing(task.campaign.pk):
        _mark_primary(task, submission)
        record(
            task.campaign.pk, task.access.user, "made primary", f"{submission} ({submission.key})"
        )


def withdraw(task: TaskAccess, submission: Submission) -> None:
    _require_choice(task, submission)
    with changing(task.campaign.pk):
        Submission.objects.filter(pk=submission.pk).update(withdrawn=True, primary=False)
        record(task.campaign.pk, task.access.user, "withdrew", f"{submission} ({submission.key})")


def require_own(task: TaskAccess, submission: Submission) -> None:
    if not task.access.is_own(submission.team_id):
        raise RefusedError("Only its team can describe a submission.")


def describe(task: TaskAccess, submission: Submission, details: Mapping[str, Any]) -> None:
    """Descriptions are due long after the deadline."""
    require_own(task, submission)
    fields = {name: details[name] for name in DESCRIBING_FIELDS}
    with changing(task.campaign.pk):
        Submission.objects.filter(pk=submission.pk).update(
            **fields | {"name": fields["name"] or submission.name}
        )
        record(task.campaign.pk, task.access.user, "described", f"{submission} ({submission.key})")


def follow_organizer_edit(submission: Submission, changed: Sequence[str]) -> None:
    if submission.primary:
        _mark_primary(as_organizer(submission.task), submission)
    if "disqualified" in changed and submission.disqualified:
        mail.tell_team(
            submission.team,
            f"{submission.name} is disqualified",
            f"{submission.disqualified}\n\n{settings.SITE_URL}{submission.get_absolute_url()}",
        )
