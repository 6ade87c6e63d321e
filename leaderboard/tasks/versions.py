"""A change to a task's files or scoring makes a new version, which is scored before it is shown."""

from typing import Any

from django.db.models import Q, QuerySet

from leaderboard.campaigns.changes import changing, record
from leaderboard.errors import ConflictError, RefusedError
from leaderboard.jobs import queue
from leaderboard.jobs.turns import one_at_a_time
from leaderboard.models import Job, Queue, Result, Task, TaskVersion
from leaderboard.models.fields import random_key
from leaderboard.tasks.examining import examine, spec_of
from leaderboard.tasks.metric_names import computes, find_metric
from leaderboard.web.heavy_files import Readings

State = TaskVersion.State
# A lock. Scores that no version has are removed under it, and a new version may be about to.
NEW_DESIGNS = "new designs"


def _version(task: Task, state: str) -> TaskVersion | None:
    return task.versions.filter(state=state).first()


def revise(
    task: Task,
    who: object,
    publish_when_scored: bool = False,
    again: bool = False,
    readings: Readings | None = None,
) -> TaskVersion | None:
    """Follow a saved task's settings. Returns the draft, if there now is one.

    With `again`, or to settle how its files are read, there is one even if nothing changed. With
    `again`, it also reuses no result.
    """
    spec = spec_of(task)
    # Before the lock where a new version is certain, since reading may take a while.
    facts = examine(task) if again else None
    with changing(task.campaign_id):
        published = _version(task, State.PUBLISHED)
        draft = _version(task, State.DRAFT)
        if draft and draft.spec == spec and not (again or draft.is_unsettled):
            return draft
        salt = ""
        if again:
            salt = random_key()
        elif newest := draft or published:
            salt = newest.salt
        if draft:
            draft.delete()
        if published and published.spec == spec and not (again or published.is_unsettled):
            return None
        draft = _new_draft(
            task,
            spec=spec,
            facts=facts or examine(task, readings=readings),
            salt=salt,
            publish_when_scored=publish_when_scored,
        )
        record(task.campaign_id, who, f"made version {draft.number} of", task)
        jobs = _order_scoring(draft)
        rebuild_columns(task, is_incidental=True)
        if jobs or (published and published.imported.exists()):
            return draft
        _switch(draft, who)
        return None


def _new_draft(task: Task, **fields: Any) -> TaskVersion:
    task.refresh_from_db(fields=["last_version"])
    task.last_version += 1
    task.save(update_fields=["last_version"])
    with one_at_a_time(NEW_DESIGNS):
        return task.versions.create(number=task.last_version, state=State.DRAFT, **fields)


def _order_scoring(draft: TaskVersion) -> list[Job]:
    """Queue a job for each submission. It computes only the results that are not stored yet."""
    task = draft.task
    submissions = task.submissions.order_by("received", "id").values_list("pk", flat=True)
    return queue.enqueue_all(
        [
            Job(
                kind=Job.Kind.SCORE,
                queue=Queue.BULK,
                priority=Job.Priority.LATER,
                campaign_id=task.campaign_id,
                task=task,
                version=draft,
                submission_id=submission,
            )
            for submission in submissions
        ]
    )


def rebuild_columns(task: Task, is_incidental: bool = False) -> None:
    """Queue the job that computes a task's imported columns again, if it has any.

    It `is_incidental` if nobody has changed the judgments or their settings.
    """
    if task.judgment_files.exclude(applied={}).exists():
        queue.enqueue(
            Job.Kind.JUDGMENTS,
            campaign=task.campaign,
            task=task,
            priority=Job.Priority.LATER,
            arguments={"is_incidental": is_incidental},
        )


def _leading_metric(version: TaskVersion) -> str:
    """The one of its own metrics that the task is ranked by, or else the first, if it has any."""
    specs: list[str] = version.spec["metrics"]
    return find_metric(version.task.ranked_by, specs) or next(iter(specs), "")


def unfinished(draft: TaskVersion) -> QuerySet[Job]:
    """The jobs that a draft waits for.

    A slow metric may follow it, unless a row would lose that score, or the board would be ranked
    by it in place of another.
    """
    published = TaskVersion.objects.get(task=draft.task_id, state=State.PUBLISHED)
    done = Result.objects.filter(output__version=published, status=Result.Status.DONE)
    matters = Q(pk__in=[])
    for spec in published.spec["metrics"]:
        scored = done.filter(metric=spec).values("output__submission")
        matters |= Q(arguments__metric=spec, submission__in=scored)
    if (leading := _leading_metric(draft)) != _leading_metric(published):
        matters |= Q(arguments__metric=leading)
    standing = draft.task.submissions.standing().values("pk")
    is_needed = ~Q(queue=Queue.MODELS) | Q(matters, submission__in=standing)
    return Job.objects.filter(
        Q(kind=Job.Kind.JUDGMENTS)
        | Q(kind=Job.Kind.SCORE, version=draft)
        | Q(is_needed, kind=Job.Kind.METRIC, version=draft),
        task=draft.task_id,
        status__in=Job.UNFINISHED,
    )


def losses(draft: TaskVersion) -> list[str]:
    """What the published version has, and the draft failed to score."""
    published = TaskVersion.objects.get(task=draft.task_id, state=State.PUBLISHED)
    standing = draft.task.submissions.standing().filter(outputs__version=published)
    failed = draft.jobs.filter(status=Job.Status.FAILED, submission__in=standing.values("pk"))
    done = Result.objects.filter(output__version=published, status=Result.Status.DONE)

    def is_loss(job: Job) -> bool:
        """Whether a whole row goes, a score that the row has, or its rank."""
        if job.kind != Job.Kind.METRIC:
            return True
        specs = [job.arguments["metric"]]
        if specs == [_leading_metric(draft)]:
            specs.append(_leading_metric(published))
        return done.filter(output__submission=job.submission_id, metric__in=specs).exists()

    jobs = failed.select_related("submission")
    lost = [f"{job.subject}: {job.message}" for job in jobs if is_loss(job)]
    before = set(published.imported.values_list("metric", flat=True))
    after = set(draft.imported.values_list("metric", flat=True))
    for metric in before - after:
        if computes(draft, metric):
            lost.append(f"{metric}, as it was posted: this version computes its own.")
        else:
            lost.append(f"{metric}: it could not be computed for this version.")
    return lost


def _reviewed_draft(task: Task, number: int) -> TaskVersion:
    draft = _version(task, State.DRAFT)
    if draft is None or draft.number != number:
        raise ConflictError("That version is no longer waiting. Look at the task again.")
    return draft


def publish(task: Task, who: object, number: int) -> None:
    """Publish the draft that was reviewed as version `number`, once it is scored."""
    with changing(task.campaign_id):
        draft = _reviewed_draft(task, number)
        if unfinished(draft).exists():
            raise RefusedError("The new version is still being scored.")
        _switch(draft, who)


def publish_if_ready(task: Task | None) -> None:
    """Publish a scored draft that needs no review. For the transaction that ends a job."""
    draft = task and _version(task, State.DRAFT)
    if not draft or not draft.publish_when_scored or unfinished(draft).exists() or losses(draft):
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
    """Put a draft in the published version's place, and drop the jobs queued for that."""
    versions = TaskVersion.objects.filter(task=draft.task_id)
    old = versions.filter(state=State.PUBLISHED)
    Job.objects.filter(version__in=old, status=Job.Status.QUEUED).delete()
    old.update(state=State.RETIRED)
    versions.filter(pk=draft.pk).update(state=State.PUBLISHED)
    record(draft.task.campaign_id, who, f"published version {draft.number} of", draft.task)
