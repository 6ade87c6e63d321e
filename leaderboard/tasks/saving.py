"""Saving a task, and what follows from each kind of change."""

from collections.abc import Collection
from typing import Any, cast

from leaderboard.campaigns.changes import changing
from leaderboard.models import Task, TaskVersion
from leaderboard.tasks import examining, versions
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.offers import is_learned
from leaderboard.tasks.switches import announce_results, remember_releases
from leaderboard.web.heavy_files import Readings
from leaderboard.web.progress import Progress, no_progress
from scoring.errors import InputError, NoReferenceError
from scoring.metrics.contract import Kind
from scoring.metrics.presets import NO_METRIC, PRESETS, USUAL_METRICS


def fill_in_metrics(task: Task, preset: str = "") -> bool:
    """Add a preset's kind and metrics, and turn `none` into an empty list.

    A task that names nothing gets its kind's usual metrics. Returns whether it did.
    """
    if NO_METRIC in map(str.lower, task.metrics):
        if preset or len(task.metrics) > 1:
            raise InputError(
                f"{NO_METRIC} says that the task has no metric. Give it alone, with no preset."
            )
        task.metrics = []
        return False
    if preset:
        if preset not in PRESETS:
            raise InputError(f"Unknown preset. Use one of {', '.join(PRESETS)}.")
        task.kind = str(PRESETS[preset].kind)
        task.metrics = list(dict.fromkeys([*PRESETS[preset].metrics, *task.metrics]))
    if task.metrics:
        return False
    task.metrics = list(USUAL_METRICS.get(cast(Kind, task.kind), ()))
    return True


def settle_metrics_and_examine(
    task: Task,
    are_usual: bool,
    *,
    progress: Progress = no_progress,
    readings: Readings | None = None,
) -> dict[str, Any]:
    """`examine` a task. Usual metrics, which nobody named, are dropped if it has no references."""
    try:
        return examining.examine(task, progress=progress, readings=readings)
    except NoReferenceError:
        if not are_usual:
            raise
    task.metrics = list(filter(is_learned, task.metrics))
    return examining.examine(task, progress=progress, readings=readings)


def save_task(
    task: Task,
    fields: Collection[str],
    who: object,
    publish_when_scored: bool = False,
    readings: Readings | None = None,
) -> TaskVersion | None:
    """Save a new task, or these `fields` of a stored one, which others may have changed since.

    Returns the new version, if one is waiting to be scored and published.
    """
    with changing(task.campaign_id):
        before = Task.objects.filter(pk=task.pk).first()
        task.save(update_fields=fields if before else None)
        remember_releases(task.campaign_id)
        if before:
            task.refresh_from_db()
            _follow_changes(before, task)
        return versions.revise(task, who, publish_when_scored, readings=readings)


def _follow_changes(before: Task, task: Task) -> None:
    if any(getattr(before, name) != getattr(task, name) for name in Task.HUMAN_FIELDS):
        versions.rebuild_columns(task)
    if task.results_published and not before.results_published:
        announce_results([task])
    if (
        task.keeps_file_order
        and before.files != task.files
        and _item_ids(before) != _item_ids(task)
    ):
        # The order that teams had is gone, and the new one may be the gold's.
        task.keeps_file_order = False
        task.save(update_fields=["keeps_file_order"])


def _item_ids(task: Task) -> list[str]:
    """The ids of a task's items. There are none in files that an upgrade made unreadable."""
    try:
        return load_version(examining.spec_of(task)).test_set.item_ids
    except InputError:
        return []
