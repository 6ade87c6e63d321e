"""A task as the API lists it."""

from typing import Any

from leaderboard.policy.task_access import TaskAccess


def task_summary(access: TaskAccess) -> dict[str, Any]:
    facts, spec = access.version.facts, access.version.spec
    return {
        **{"slug": access.task.slug, "title": access.task.title, "kind": spec["kind"]},
        **dict(zip(("source_language", "target_language"), facts["languages"], strict=True)),
        **{"metrics": spec["metrics"], "segments": facts["segments"], "format": facts["format"]},
        "open": access.is_open_now,
    }
