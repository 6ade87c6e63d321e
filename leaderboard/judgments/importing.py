"""Importing judgments: a preview first, then all or nothing. A worker does the reading."""

from typing import TYPE_CHECKING, Any

from django.conf import settings

from leaderboard import storage
from leaderboard.campaigns.changes import changing, record
from leaderboard.jobs import queue
from leaderboard.models import ImportedScores, Job, JudgmentFile, Queue, Task, TaskVersion
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.tasks import files, versions
from scoring.errors import InputError, about, quoted
from scoring.human.outside import outside_segments
from scoring.readers.files import File
from scoring.readers.judgment_choices import Choices
from scoring.readers.testset import TestSet

if TYPE_CHECKING:
    from scoring.readers.judgments import Judgments


def require_name(task: Task, holds: str, name: str) -> None:
    """Refuse a file of an outside metric that has no name, or one that another column has."""
    if holds == JudgmentFile.Holds.HUMAN:
        return
    require_outside_name(task, name)
    if posted_metric(task, name):
        raise InputError(
            f"The scores of {quoted(name)} are posted through the API. Choose another name, or"
            " remove those first."
        )


def require_outside_name(task: Task, name: str) -> None:
    """Refuse an empty name, or one that means people or one of the task's own metrics."""
    metrics = list(task.metrics)
    if task.pk:
        for version in task.versions.filter(state=TaskVersion.State.PUBLISHED):
            metrics += version.spec["metrics"]
    taken = {spec.casefold() for spec in metrics} | {"", "human"}
    if name.casefold() in taken or name.startswith(HUMAN_PREFIX):
        raise InputError(
            "An outside metric needs a name, and one that is not a metric of the task."
        )


def posted_metric(task: Task, name: str) -> JudgmentFile | None:
    """The task's posted metric of that name, in any letter case."""
    rows = task.judgment_files.posted() if task.pk else ()
    return next((row for row in rows if row.name.casefold() == name.casefold()), None)


def stage(task: Task, file: File, holds: str, name: str) -> JudgmentFile:
    """Store a file without importing it yet. The same file again is the same import."""
    files.require_size(file)
    require_name(task, holds, name)
    digest = storage.store(file.data)
    with changing(task.campaign_id):
        same = task.judgment_files.filter(digest=digest, holds=holds)
        earlier = (same.filter(name=name) if name else same).first()
        return earlier or task.judgment_files.create(
            file_name=file.name[-255:], digest=digest, holds=holds, name=name
        )


def stored_file(row: JudgmentFile) -> File:
    return File(row.file_name, storage.fetch(row.digest))


def read_file(file: File, choices: dict[str, Any], test_set: TestSet) -> Judgments:
    """Read judgments by an organizer's `choices`, as `choices_of` gives them."""
    # It loads pandas, which the web process can do without.
    from scoring.readers.judgments import read_judgments

    wanted = Choices(
        columns=choices["columns"],
        name=choices["name"],
        first_segment=choices["first_segment"],
        weights=choices["weights"],
        is_metric=choices["holds"] != JudgmentFile.Holds.HUMAN,
    )
    judgments = read_judgments(file, test_set, wanted, settings.LIMITS)
    if wanted.weights and judgments.kind != "mqm":
        raise InputError(f"{file.name}: Weights are for MQM's marked errors, and it has none.")
    if wanted.is_metric:
        with about(file.name):
            outside_segments(judgments, test_set.size)
    return judgments


def choices_of(row: JudgmentFile) -> dict[str, Any]:
    """What an organizer chose about how a file is read and matched."""
    return {name: getattr(row, name) for name in JudgmentFile.CHOICE_FIELDS}


def _start(row: JudgmentFile, kind: str, on_queue: str, priority: int, **arguments: Any) -> Job:
    """Queue a job on a file, and save the choices that it is to use."""
    task = row.task
    with changing(task.campaign_id):
        arguments |= {"file": row.pk, "choices": choices_of(row)}
        row.job = queue.enqueue(
            kind,
            on_queue,
            campaign=task.campaign,
            task=task,
            arguments=arguments,
            priority=priority,
        )
        row.save(update_fields=[*JudgmentFile.CHOICE_FIELDS, "job"])
    return row.job


def preview(row: JudgmentFile) -> Job:
    """Queue the job that reports on a file."""
    return _start(row, Job.Kind.PREVIEW, Queue.INTERACTIVE, Job.Priority.AWAITED)


def apply(
    row: JudgmentFile,
    who: object,
    replace: bool = False,
    priority: int = Job.Priority.AWAITED,
) -> Job:
    """Queue the job that imports a file.

    With `replace`, earlier files of the same criteria go, instead of being pooled with it.
    """
    return _start(row, Job.Kind.JUDGMENTS, Queue.BULK, priority, replace=replace, who=str(who))


def remove(row: JudgmentFile, who: object) -> None:
    """Delete a file with its columns, and rebuild those that other files share."""
    task = row.task
    with changing(task.campaign_id):
        row.delete()
        if row.applied:
            # At once, so that nothing removed is still shown while the rest is recomputed.
            ImportedScores.objects.filter(
                version__task=task, metric__in=row.applied["metrics"]
            ).delete()
            versions.rebuild_columns(task)
        record(task.campaign_id, who, "removed", row.file_name)
