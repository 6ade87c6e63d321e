"""Saving a task, and what follows from each kind of change."""

from collections.abc import Collection
from typing import cast

from leaderboard.campaigns.changes import changing
from leaderboard.models import Task, TaskVersion
from leaderboard.tasks import examining, versions
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.switches import announce_results, remember_releases
from leaderboard.web.heavy_files import Readings
from scoring.errors import InputError
from scoring.metrics.contract import Kind
from scoring.metrics.presets import PRESETS, USUAL_METRICS


def fill_in_metrics(task: Task, preset: str = "") -> None:
    """Add a preset's kind and metrics. A task that still has none gets its kind's usual ones."""
    if preset:
        if preset not in PRESETS:
            raise InputError(f"Unknown preset. Use one of {', '.join(PRESETS)}.")
        task.kind = str(PRESETS[preset].kind)
        task.metrics = list(dict.fromkeys([*PRESETS[preset].metrics, *task.metrics]))
    task.metrics = task.metrics or list(USUAL_METRICS.get(cast(Kind, task.kind), ()))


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
