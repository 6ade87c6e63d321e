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
from leaderboard.models import Job, Queue, Submission, Task, TaskVersion
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import access_to_campaign, access_to_task, as_organizer
from leaderboard.policy.task_access import TaskAccess
from leaderboard.submissions.checks import Checked, dry_run
from leaderboard.submissions.quotas import require_quota
from scoring.readers.files import File
from scoring.readers.system_names import system_name


def require_open(access: TaskAccess) -> None:
    if reason := access.why_not_submit():
        raise RefusedError(reason)


def submit(
    access: TaskAccess, file: File, details: Mapping[str, Any], nonce: str = ""
) -> Submission:
    """Accept an output. `details` are fields of `Submission`.

    The same `nonce` and file again give the first submission, even after the deadline.
    """
    if (
        earlier := already_accepted(access.in_campaign, file, nonce)
        .filter(task=access.task)
        .first()
    ):
        return earlier
    require_open(access)
    return accept([(access, dry_run(access, file))], details, nonce)[0]


def _request_key(nonce: str, file: File) -> str:
    return nonce and storage.digest_of(f"{nonce} {storage.digest_of(file.data)}".encode())


def already_accepted(in_campaign: CampaignAccess, file: File, nonce: str) -> SubmissionQuerySet:
    if not nonce or not in_campaign.team:
        return Submission.objects.none()
    return in_campaign.team.submissions.filter(request_key=_request_key(nonce, file)).order_by("pk")


def accept(
    uploads: Sequence[tuple[TaskAccess, Checked]], details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    """Accept outputs from one file, for one task or several: all, or none."""
    try:
        return _accept(uploads, details, nonce)
    except RefusedError:
        # If it was stored before the refusal, the note of that is rolled back. It is to be removed.
        storage.keep(storage.digest_of(uploads[0][1].file.data))
        raise


def _accept(
    uploads: Sequence[tuple[TaskAccess, Checked]], details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    in_campaign, file = uploads[0][0].in_campaign, uploads[0][1].file
    assert in_campaign.team is not None
    # A team's uploads take turns, so that none is stored and then refused for quota. The
    # campaign's lock comes later, so that slow storage holds up no other team.
    with one_at_a_time(f"upload:{in_campaign.team.pk}"):
        tasks = [access.task for access, _ in uploads]
        if earlier := list(already_accepted(in_campaign, file, nonce).filter(task__in=tasks)):
            return earlier
        for access, _ in uploads:
            require_quota(access)
        digest, request_key = storage.store(file.data), _request_key(nonce, file)
        accepted = []
        with changing(in_campaign.campaign.pk, only_tasks=[task.pk for task in tasks]):
            # The task may have been closed or released while the file was read.
            in_campaign = access_to_campaign(in_campaign.viewer, in_campaign.campaign.slug)
            for stale, result in uploads:
                access = access_to_task(in_campaign, stale.task.slug)
                require_open(access)
                require_quota(access)
                submission = Submission(
                    **details,
                    task=access.task,
                    team=in_campaign.team,
                    phase=access.open_phase,
                    uploader=in_campaign.user,
                    received=access.now,
                    after_release=access.task.is_released,
                    request_key=request_key,
                )
                accepted.append(_insert(submission, result, digest, access, Queue.UPLOADS))
    return accepted


def add_for_team(
    submission: Submission, result: Checked, digest: str, access: TaskAccess
) -> Submission:
    """An organizer's addition, to which no deadline or quota applies. Inside `changing`."""
    submission.by_organizer = True
    result = replace(result, warnings=[*result.warnings, *result.order_warnings])
    return _insert(submission, result, digest, access, Queue.BULK)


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
    submission: Submission, result: Checked, digest: str, access: TaskAccess, on_queue: str
) -> Submission:
    submission.name = submission.name or system_name(result.file.name)[:100] or "unnamed"
    submission.file_name, submission.digest = result.file.name[-255:], digest
    submission.member, submission.system = result.member, result.system
    submission.text_digest, submission.warnings = result.text_digest, result.warnings
    if submission.primary:
        access.peers(submission).update(primary=False)
        submission.picked = submission.picked or timezone.now()
    submission.save()
    versions = access.task.versions.exclude(state=TaskVersion.State.RETIRED)
    for version, state in versions.values_list("pk", "state"):
        is_awaited = on_queue == Queue.UPLOADS and state == TaskVersion.State.PUBLISHED
        queue.enqueue(
            Job.Kind.SCORE,
            Queue.UPLOADS if is_awaited else Queue.BULK,
            campaign=access.campaign,
            task=access.task,
            version_id=version,
            submission=submission,
            priority=Job.Priority.AWAITED if is_awaited else Job.Priority.LATER,
        )
    return submission
