"""A task as the API lists it."""

from typing import Any

from leaderboard.policy.task_access import TaskAccess


def task_summary(access: TaskAccess) -> dict[str, Any]:
    facts = access.version.facts
    spec = access.version.spec
    source_language, target_language = facts["languages"]
    return {
        "slug": access.task.slug,
        "title": access.task.title,
        "kind": spec["kind"],
        "source_language": source_language,
        "target_language": target_language,
        "metrics": spec["metrics"],
        "segments": facts["segments"],
        "format": facts["format"],
        "open": access.is_open_now,
    }
