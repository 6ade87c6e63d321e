"""A change to a task's files or scoring makes a new version, which is scored before it is shown."""

from django.db import transaction

from leaderboard.campaigns.changes import changing, record
from leaderboard.celery import wake_worker
from leaderboard.errors import ConflictError, RefusedError
from leaderboard.jobs import queue
from leaderboard.models import Job, Task, TaskVersion
from leaderboard.tasks.examining import examine, spec_of

State = TaskVersion.State


def _version(task: Task, state: str) -> TaskVersion | None:
    return task.versions.filter(state=state).first()


def revise(
    task: Task, who: object, publish_when_scored: bool = False, again: bool = False
) -> TaskVersion | None:
    """Follow a saved task's settings. Returns the draft, if there now is one.

    With `again`, or to settle how its files are read, there is one even if nothing changed.
    """
    spec = spec_of(task)
    # Before the lock where a new version is certain, since reading may take a while.
    facts = examine(task) if again else None
    with changing(task.campaign_id):
        published, draft = _version(task, State.PUBLISHED), _version(task, State.DRAFT)
        if draft and draft.spec == spec and not (again or draft.is_unsettled):
            return draft
        if draft:
            draft.delete()
        if published and published.spec == spec and not (again or published.is_unsettled):
            return None
        task.refresh_from_db(fields=["last_version"])
        number = task.last_version = task.last_version + 1
        task.save(update_fields=["last_version"])
        draft = task.versions.create(
            number=number,
            state=State.DRAFT,
            spec=spec,
            facts=facts or examine(task),
            publish_when_scored=publish_when_scored,
        )
        record(task.campaign_id, who, f"made version {number} of", task)
        submissions = task.submissions.order_by("received", "id").values_list("pk", flat=True)
        shared = {
            "kind": Job.Kind.SCORE,
            "campaign_id": task.campaign_id,
            "task": task,
            "version": draft,
        }
        jobs = [
            Job(**shared, submission_id=each, priority=Job.Priority.BULK) for each in submissions
        ]
        Job.objects.bulk_create(jobs)
        transaction.on_commit(wake_worker)
        rebuild_columns(task, is_incidental=True)
        if jobs or (published and published.imported.exists()):
            return draft
        _switch(draft, who)
        return None


def rebuild_columns(task: Task, is_incidental: bool = False) -> None:
    """It `is_incidental` if nobody has changed the judgments or their settings."""
    if task.judgment_files.exclude(applied={}).exists():
        queue.enqueue(
            Job.Kind.JUDGMENTS,
            campaign=task.campaign,
            task=task,
            priority=Job.Priority.BULK,
            arguments={"is_incidental": is_incidental},
        )


def unfinished(draft: TaskVersion) -> int:
    waiting = Job.objects.filter(task=draft.task_id, status__in=Job.UNFINISHED)
    rescoring = waiting.filter(version=draft, kind=Job.Kind.SCORE).count()
    return rescoring + waiting.filter(kind=Job.Kind.JUDGMENTS).count()


def losses(draft: TaskVersion) -> list[str]:
    """What the published version has, and the draft failed to score."""
    published = TaskVersion.objects.get(task=draft.task_id, state=State.PUBLISHED)
    scored = published.jobs.filter(kind=Job.Kind.SCORE, status=Job.Status.DONE).values("submission")
    standing = draft.task.submissions.standing().filter(pk__in=scored)
    failed = draft.jobs.filter(status=Job.Status.FAILED, submission__in=standing)
    lost = [
        f"{name}: {message}" for name, message in failed.values_list("submission__name", "message")
    ]
    before, after = (
        set(each.imported.values_list("metric", flat=True)) for each in (published, draft)
    )
    return lost + [
        f"{metric}: it could not be computed for this version." for metric in before - after
    ]


def _reviewed_draft(task: Task, number: int) -> TaskVersion:
    draft = _version(task, State.DRAFT)
    if draft is None or draft.number != number:
        raise ConflictError("That version is no longer waiting. Look at the task again.")
    return draft


def publish(task: Task, who: object, number: int) -> None:
    with changing(task.campaign_id):
        draft = _reviewed_draft(task, number)
        if unfinished(draft):
            raise RefusedError("The new version is still being scored.")
        _switch(draft, who)


def publish_if_ready(task: Task | None) -> None:
    """Inside the transaction that ends a job."""
    draft = task and _version(task, State.DRAFT)
    if not draft or not draft.publish_when_scored or unfinished(draft) or losses(draft):
        return
    # Today's reading of such a file changes results that nobody asked to change.
    if not draft.task.judgment_files.unsettled().exists():
        _switch(draft, None)


def discard(task: Task, who: object, number: int) -> None:
    """Drop the draft, and put the task's settings back as they are published."""
    with changing(task.campaign_id):
        _reviewed_draft(task, number).delete()
        Task.objects.filter(pk=task.pk).update(**task.versions.get(state=State.PUBLISHED).spec)
        record(task.campaign_id, who, "discarded the new version of", task)


def _switch(draft: TaskVersion, who: object) -> None:
    versions = TaskVersion.objects.filter(task=draft.task_id)
    old = versions.filter(state=State.PUBLISHED)
    Job.objects.filter(version__in=old, status=Job.Status.QUEUED).delete()
    old.update(state=State.RETIRED)
    versions.filter(pk=draft.pk).update(state=State.PUBLISHED)
    record(draft.task.campaign_id, who, f"published version {draft.number} of", draft.task)
