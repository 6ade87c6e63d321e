"""Accepting an upload, and what its team may do with it afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from leaderboard import storage
from leaderboard.campaigns import teams
from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import RefusedError
from leaderboard.jobs import queue
from leaderboard.jobs.turns import one_at_a_time
from leaderboard.models import Run, Submission, Task, TaskVersion
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.campaign_access import Access
from leaderboard.policy.finding import as_organizer, campaign_access, task_access
from leaderboard.policy.task_access import TaskAccess
from leaderboard.submissions.checks import Checked, dry_run
from leaderboard.submissions.quotas import require_quota
from scoring.readers.files import File
from scoring.readers.system_names import system_name


def require_open(task: TaskAccess) -> None:
    if reason := task.why_not_submit():
        raise RefusedError(reason)


def submit(task: TaskAccess, file: File, details: Mapping[str, Any], nonce: str = "") -> Submission:
    """Accept an output. `details` are fields of `Submission`.

    The same `nonce` and file again give the first submission, even after the deadline.
    """
    if earlier := already_accepted(task.access, file, nonce).filter(task=task.task).first():
        return earlier
    require_open(task)
    return accept([(task, dry_run(task, file))], details, nonce)[0]


def _request_key(nonce: str, file: File) -> str:
    return nonce and storage.digest_of(f"{nonce} {storage.digest_of(file.data)}".encode())


def already_accepted(access: Access, file: File, nonce: str) -> SubmissionQuerySet:
    if not nonce or not access.team:
        return Submission.objects.none()
    return access.team.submissions.filter(request_key=_request_key(nonce, file)).order_by("pk")


def accept(
    uploads: Sequence[tuple[TaskAccess, Checked]], details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    """Accept outputs from one file, for one task or several: all, or none."""
    access, file = uploads[0][0].access, uploads[0][1].file
    assert access.team is not None
    # A team's uploads take turns, so that none is stored and then refused for quota. The
    # campaign's lock comes later, so that slow storage holds up no other team.
    with one_at_a_time(f"upload:{access.team.pk}"):
        tasks = [task.task for task, _ in uploads]
        if earlier := list(already_accepted(access, file, nonce).filter(task__in=tasks)):
            return earlier
        for task, _ in uploads:
            require_quota(task)
        digest, request_key = storage.store(file.data), _request_key(nonce, file)
        accepted = []
        with changing(access.campaign.pk):
            # The task may have been closed or released while the file was read.
            access = campaign_access(access.viewer, access.campaign.slug)
            for stale, result in uploads:
                task = task_access(access, stale.task.slug)
                require_open(task)
                require_quota(task)
                submission = Submission(
                    **details,
                    task=task.task,
                    team=access.team,
                    phase=task.open_phase,
                    uploader=access.user,
                    received=task.now,
                    after_release=task.task.is_released,
                    request_key=request_key,
                )
                accepted.append(_insert(submission, result, digest, task, Run.Priority.UPLOAD))
    return accepted


def add_for_team(
    submission: Submission, result: Checked, digest: str, task: TaskAccess
) -> Submission:
    """An organizer's addition, to which no deadline or quota applies. Inside `changing`."""
    submission.by_organizer = True
    result = replace(result, warnings=[*result.warnings, *result.order_warnings])
    return _insert(submission, result, digest, task, Run.Priority.BULK)


def add_systems(task: Task, systems: Sequence[tuple[str, Checked]], who: object) -> None:
    """Each as the primary submission of a team of the same name."""
    with changing(task.campaign_id):
        for name, result in systems:
            team = teams.team_called(task.campaign, name)
            if not task.submissions.filter(
                team=team, name=name, text_digest=result.text_digest
            ).exists():
                submission = Submission(task=task, team=team, name=name, primary=True)
                add_for_team(
                    submission, result, storage.store(result.file.data), as_organizer(task)
                )
                record(task.campaign_id, who, "added the system", name, f"to {task}")


def _insert(
    submission: Submission, result: Checked, digest: str, task: TaskAccess, priority: int
) -> Submission:
    submission.name = submission.name or system_name(result.file.name)[:100] or "unnamed"
    submission.file_name, submission.digest = result.file.name[-255:], digest
    submission.member, submission.system = result.member, result.system
    submission.text_digest, submission.warnings = result.text_digest, result.warnings
    if submission.primary:
        task.peers(submission).update(primary=False)
        submission.picked = submission.picked or timezone.now()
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
