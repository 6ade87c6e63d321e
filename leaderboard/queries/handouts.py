"""What participants get of a task's source, and what its organizers should know about that."""

from typing import Any

from leaderboard.models import TaskVersion
from leaderboard.queries.testsets import Materials, materials
from scoring.readers.files import File
from scoring.readers.public import follows_labels, offered_columns, safe_columns
from scoring.reports import handouts


def handout_facts(loaded: Materials) -> dict[str, Any]:
    """The part of a version's facts that this module reads."""
    test_set = loaded.public.test_set
    return {
        "source_columns": safe_columns(test_set) if test_set.source_columns else None,
        "source_is_alone": test_set.source_is_alone,
        "follows_labels": follows_labels(test_set),
    }


def has_source(version: TaskVersion) -> bool:
    """Whether there is one to download. A table may have no column to hand out."""
    facts = version.facts
    if (names := facts.get("source_columns")) is None:
        return bool(facts["has_source"])
    return bool(offered_columns(names, version.task.source_columns, facts["source_is_alone"]))


def source_file(version: TaskVersion) -> File | None:
    """The source for participants, or None if no column of it may be handed out."""
    loaded, picked = materials(version.spec), version.task.source_columns
    test_set = loaded.public.test_set
    if test_set.source_is_alone and not (picked and test_set.source_columns):
        original = loaded.files("source")[0]
        return File(f"source{original.extension}", original.data)
    columns = offered_columns(safe_columns(test_set), picked, test_set.source_is_alone)
    if test_set.source_columns and not columns:
        return None
    return handouts.source_file(test_set, columns)


def warnings(version: TaskVersion) -> list[str]:
    """For the organizers: those about the gold, and about what participants get or do not get."""
    facts, picked = version.facts, version.task.source_columns
    found = list(facts["warnings"])
    if facts.get("follows_labels"):
        found.append(
            "In the order that participants get, equal labels stand together, which gives them"
            " away. Shuffle the items, and give them new ids."
        )
    names = facts.get("source_columns") or []
    offered = offered_columns(names, picked, facts.get("source_is_alone", False))
    if not picked and (held_back := [name for name in names if name not in offered]):
        found.append(
            "The source file also holds the gold, so participants do not get its columns"
            f" {', '.join(held_back)}. Name all that they need as the task's source columns."
        )
    return found
