"""A change to a task's files or scoring makes a new version, which is scored before it is shown."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction

from leaderboard import storage
from leaderboard.celery import wake_worker
from leaderboard.errors import ConflictError, RefusedError, TooLargeError
from leaderboard.heavy_files import read_safely
from leaderboard.models import Run, Task, TaskVersion
from leaderboard.policy import PUBLIC_VIEW, SMALLEST_PUBLIC_SUBSET
from leaderboard.queries.facts import version_facts
from leaderboard.queries.testsets import Materials, materials
from leaderboard.services import queue
from leaderboard.services.changes import changing, record
from scoring.errors import InputError
from scoring.languages import language_code
from scoring.metrics.contract import Kind
from scoring.metrics.registry import look_up
from scoring.readers.files import File
from scoring.readers.limits import megabytes
from scoring.readers.public import require_columns
from scoring.significance.procedure import Procedure

State = TaskVersion.State
MOST_METRICS = 30


def require_size(file: File) -> None:
    if len(file.data) > settings.LIMITS.file_bytes:
        limit = megabytes(settings.LIMITS.file_bytes)
        raise TooLargeError(f"{file.name}: It is larger than the limit of {limit}.")


def set_files(task: Task, role: str, files: list[File]) -> None:
    """Roles: source, references, documents, subsets, resources."""
    for file in files:
        require_size(file)
    stored = [
        {"role": role, "name": file.name, "digest": storage.store(file.data)} for file in files
    ]
    others = [each for each in task.files if each["role"] != role]
    task.files = sorted([*others, *stored], key=lambda each: each["role"])


def spec_of(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in Task.SCORING_FIELDS}


def examine(task: Task) -> dict[str, Any]:
    """Check that the files and settings fit together, and return the facts of such a version."""
    if not 0 < len(task.metrics) <= MOST_METRICS or len(set(task.metrics)) < len(task.metrics):
        raise InputError(f"Name from 1 to {MOST_METRICS} metrics, each of them once.")
    for spec in task.metrics:
        look_up(spec, task.kind)
        if len(spec) > 300:
            raise InputError("A metric with its options can have 300 characters at most.")
    Procedure(task.test).require_fit(Kind(task.kind))
    language_code(task.source_language)
    return read_task_files(task, _read_facts)


def read_task_files(task: Task, read: Callable[[Materials], dict[str, Any]]) -> dict[str, Any]:
    """Call a function on the task's materials: in a child process, if its files are heavy."""
    loaded = materials(spec_of(task))
    unread = () if loaded.is_read else task.files
    files = (File(each["name"], storage.fetch(each["digest"])) for each in unread)
    return read_safely(files, read, loaded)


def _read_facts(loaded: Materials) -> dict[str, Any]:
    require_columns(loaded.test_set, loaded.spec["source_columns"])
    return version_facts(loaded)


def require_large_parts(task: Task, facts: dict[str, Any]) -> None:
    """Refuse a public part that would give segments away, unless the task has such a one."""
    published = _version(task, State.PUBLISHED) if task.pk else None
    if _has_small_part(facts) and not (published and _has_small_part(published.facts)):
        raise InputError(
            f"The public part and the rest each need {SMALLEST_PUBLIC_SUBSET} segments or more."
            " A score on fewer would give their references away."
        )


def _has_small_part(facts: dict[str, Any]) -> bool:
    sizes = (view["segments"] for view in facts["views"] if view["key"] == PUBLIC_VIEW)
    return any(min(size, facts["segments"] - size) < SMALLEST_PUBLIC_SUBSET for size in sizes)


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
            "kind": Run.Kind.SCORE,
            "campaign_id": task.campaign_id,
            "task": task,
            "version": draft,
        }
        runs = [
            Run(**shared, submission_id=each, priority=Run.Priority.BULK) for each in submissions
        ]
        Run.objects.bulk_create(runs)
        transaction.on_commit(wake_worker)
        rebuild_columns(task, is_incidental=True)
        if runs or (published and published.columns.exists()):
            return draft
        _switch(draft, who)
        return None


def rebuild_columns(task: Task, is_incidental: bool = False) -> None:
    """It `is_incidental` if nobody has changed the judgments or their settings."""
    if task.judgment_files.exclude(applied={}).exists():
        queue.enqueue(
            Run.Kind.JUDGMENTS,
            campaign=task.campaign,
            task=task,
            priority=Run.Priority.BULK,
            arguments={"is_incidental": is_incidental},
        )


def unfinished(draft: TaskVersion) -> int:
    waiting = Run.objects.filter(task=draft.task_id, status__in=Run.UNFINISHED)
    rescoring = waiting.filter(version=draft, kind=Run.Kind.SCORE).count()
    return rescoring + waiting.filter(kind=Run.Kind.JUDGMENTS).count()


def losses(draft: TaskVersion) -> list[str]:
    """What the published version has, and the draft failed to score."""
    published = TaskVersion.objects.get(task=draft.task_id, state=State.PUBLISHED)
    scored = published.runs.filter(kind=Run.Kind.SCORE, status=Run.Status.DONE).values("submission")
    standing = draft.task.submissions.standing().filter(pk__in=scored)
    failed = draft.runs.filter(status=Run.Status.FAILED, submission__in=standing)
    lost = [
        f"{name}: {message}" for name, message in failed.values_list("submission__name", "message")
    ]
    before, after = (
        set(each.columns.values_list("metric", flat=True)) for each in (published, draft)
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
    """Inside the transaction that ends a run."""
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
    Run.objects.filter(version__in=old, status=Run.Status.QUEUED).delete()
    old.update(state=State.RETIRED)
    versions.filter(pk=draft.pk).update(state=State.PUBLISHED)
    record(draft.task.campaign_id, who, f"published version {draft.number} of", draft.task)
