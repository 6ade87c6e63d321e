"""Saving a task, and what follows from each kind of change."""

from collections.abc import Collection
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q

from leaderboard.models import Campaign, Task, TaskVersion
from leaderboard.queries.testsets import materials
from leaderboard.services import mail, versions
from leaderboard.services.changes import changing, record
from scoring.errors import InputError
from scoring.metrics.contract import Kind
from scoring.metrics.presets import PRESETS, USUAL_METRICS


def fill_in_metrics(task: Task, preset: str = "") -> None:
    if preset:
        if preset not in PRESETS:
            raise InputError(f"Unknown preset. Use one of {', '.join(PRESETS)}.")
        task.kind = str(PRESETS[preset].kind)
        task.metrics = list(dict.fromkeys([*PRESETS[preset].metrics, *task.metrics]))
    task.metrics = task.metrics or list(USUAL_METRICS.get(cast(Kind, task.kind), ()))


def save_task(
    task: Task, fields: Collection[str], who: object, publish_when_scored: bool = False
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
        return versions.revise(task, who, publish_when_scored)


def _follow_changes(before: Task, task: Task) -> None:
    if any(getattr(before, name) != getattr(task, name) for name in Task.HUMAN_FIELDS):
        versions.rebuild_columns(task)
    if task.results_published and not before.results_published:
        _announce([task])
    if (
        task.keeps_file_order
        and before.files != task.files
        and _item_ids(before) != _item_ids(task)
    ):
        # The order that teams had is gone, and the new one may be the gold's.
        task.keeps_file_order = False
        task.save(update_fields=["keeps_file_order"])


def _item_ids(task: Task) -> list[str]:
    """There are none in files that an upgrade made unreadable."""
    try:
        return materials(versions.spec_of(task)).test_set.item_ids
    except InputError:
        return []


def remember_releases(campaign_id: int) -> None:
    """Mark for good what others can download now. Nobody can from a draft."""
    is_released = Q(references_released=True) | Q(outputs_released=True)
    visible = Task.objects.exclude(campaign__visibility=Campaign.Visibility.DRAFT)
    visible.filter(is_released, campaign=campaign_id).update(was_released=True)


def switch_on(tasks: list[Task], flag: str, who: object) -> None:
    """Publish or release several tasks of one campaign; each team gets one mail."""
    changed = [task for task in tasks if not getattr(task, flag)]
    if changed:
        with changing(changed[0].campaign_id):
            Task.objects.filter(pk__in=[task.pk for task in changed]).update(**{flag: True})
            remember_releases(changed[0].campaign_id)
            for task in changed:
                record(task.campaign_id, who, "changed", task, f"{flag}: False → True")
            if flag == "results_published":
                _announce(changed)


def _announce(tasks: list[Task]) -> None:
    members = User.objects.filter(memberships__team__submissions__task__in=tasks, is_active=True)
    links = "\n".join(
        f"{task.title}: {settings.SITE_URL}{task.get_absolute_url()}" for task in tasks
    )
    mail.send_later(
        tasks[0].campaign,
        members.values_list("email", flat=True).distinct(),
        "Results are published",
        f"The organizers have published the results of:\n\n{links}",
    )
