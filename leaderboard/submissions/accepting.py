"""Accept outputs as submissions, from a team or an organizer, and queue their scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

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
from leaderboard.submissions.editing import mark_primary
from leaderboard.submissions.quotas import require_quota
from scoring.readers.files import File
from scoring.readers.system_names import system_name


def require_open(access: TaskAccess) -> None:
    """Refuse, with the policy's reason, unless the viewer may submit now."""
    if reason := access.why_not_submit():
        raise RefusedError(reason)


def submit(
    access: TaskAccess, file: File, details: Mapping[str, Any], nonce: str = ""
) -> Submission:
    """Accept an output. `details` are fields of `Submission`.

    The same `nonce` and file again give the first submission, even after the deadline.
    """
    repeats = already_accepted(access.in_campaign, file, nonce)
    if earlier := repeats.filter(task=access.task).first():
        return earlier
    require_open(access)
    return accept([(access, dry_run(access, file))], details, nonce)[0]


def _request_key(nonce: str, file: File) -> str:
    """What a repeat of the request has too. Without a nonce, nothing counts as a repeat."""
    if not nonce:
        return ""
    return storage.digest_of(f"{nonce} {storage.digest_of(file.data)}".encode())


def already_accepted(in_campaign: CampaignAccess, file: File, nonce: str) -> SubmissionQuerySet:
    """The submissions that the viewer's team made by sending this very request before."""
    if not nonce or not in_campaign.team:
        return Submission.objects.none()
    return in_campaign.team.submissions.filter(request_key=_request_key(nonce, file)).order_by("pk")


def accept(
    uploads: Sequence[tuple[TaskAccess, Checked]], details: Mapping[str, Any], nonce: str
) -> list[Submission]:
    """Accept outputs from one file, for one task or several: all, or none."""
    access, result = uploads[0]
    try:
        return _accept(access.in_campaign, result.file, uploads, details, nonce)
    except RefusedError:
        # If it was stored before the refusal, the note of that is rolled back. It is to be removed.
        storage.keep(storage.digest_of(result.file.data))
        raise


def _accept(
    in_campaign: CampaignAccess,
    file: File,
    uploads: Sequence[tuple[TaskAccess, Checked]],
    details: Mapping[str, Any],
    nonce: str,
) -> list[Submission]:
    assert in_campaign.team is not None
    # A team's uploads take turns, so that none is stored and then refused for quota. The
    # campaign's lock comes later, so that slow storage holds up no other team.
    with one_at_a_time(f"upload:{in_campaign.team.pk}"):
        tasks = [access.task for access, _ in uploads]
        if earlier := list(already_accepted(in_campaign, file, nonce).filter(task__in=tasks)):
            return earlier
        for access, _ in uploads:
            require_quota(access)
        digest = storage.store(file.data)
        request_key = _request_key(nonce, file)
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
    """Add an organizer's submission, with no deadline or quota. Call it inside `changing`."""
    submission.by_organizer = True
    result = replace(result, warnings=[*result.warnings, *result.order_warnings])
    return _insert(submission, result, digest, access, Queue.BULK)


def add_systems(task: Task, systems: Sequence[tuple[str, Checked]], who: object) -> None:
    """Add each as the primary submission of a team of the same name, unless it is there."""
    with changing(task.campaign_id):
        for name, result in systems:
            team = teams.team_called(task.campaign, name)
            same = task.submissions.filter(team=team, name=name, text_digest=result.text_digest)
            if same.exists():
                continue
            submission = Submission(task=task, team=team, name=name, primary=True)
            digest = storage.store(result.file.data)
            add_for_team(submission, result, digest, as_organizer(task))
            record(task.campaign_id, who, "added the system", name, f"to {task}")


def _insert(
    submission: Submission, result: Checked, digest: str, access: TaskAccess, on_queue: str
) -> Submission:
    """Save a submission, and queue its scoring for the published version and any draft."""
    submission.name = submission.name or system_name(result.file.name)[:100] or "unnamed"
    submission.file_name = result.file.name[-255:]
    submission.digest = digest
    submission.member = result.member
    submission.system = result.system
    submission.text_digest = result.text_digest
    submission.warnings = result.warnings
    submission.save()
    if submission.primary:
        mark_primary(access, submission, picked=submission.picked)
    versions = access.task.versions.exclude(state=TaskVersion.State.RETIRED)
    for version_id, state in versions.values_list("pk", "state"):
        is_awaited = on_queue == Queue.UPLOADS and state == TaskVersion.State.PUBLISHED
        queue.enqueue(
            Job.Kind.SCORE,
            Queue.UPLOADS if is_awaited else Queue.BULK,
            campaign=access.campaign,
            task=access.task,
            version_id=version_id,
            submission=submission,
            priority=Job.Priority.AWAITED if is_awaited else Job.Priority.LATER,
        )
    return submission
