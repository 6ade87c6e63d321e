"""A task as the API lists it."""

from typing import Any

from leaderboard.policy.task_access import TaskAccess


def task_summary(task: TaskAccess) -> dict[str, Any]:
    facts, spec = task.version.facts, task.version.spec
    return {
        **{"slug": task.task.slug, "title": task.task.title, "kind": spec["kind"]},
        **dict(zip(("source_language", "target_language"), facts["languages"], strict=True)),
        **{"metrics": spec["metrics"], "segments": facts["segments"], "format": facts["format"]},
        "open": task.is_open_now,
    }
