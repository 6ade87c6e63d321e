"""Check that a task's files and settings fit together."""

from collections.abc import Callable
from typing import Any

from leaderboard import storage
from leaderboard.models import Task, TaskVersion
from leaderboard.policy.task_access import PUBLIC_PART, SMALLEST_PUBLIC_SUBSET
from leaderboard.tasks.facts import version_facts
from leaderboard.tasks.loading import LoadedVersion, load_version
from leaderboard.web.heavy_files import read_safely
from scoring.errors import InputError
from scoring.languages import language_code
from scoring.metrics.contract import Kind
from scoring.metrics.registry import look_up
from scoring.readers.files import File
from scoring.readers.public import require_columns
from scoring.significance.procedure import Procedure

MOST_METRICS = 30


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


def read_task_files(task: Task, read: Callable[[LoadedVersion], dict[str, Any]]) -> dict[str, Any]:
    """Call a function on the task's materials: in a child process, if its files are heavy."""
    loaded = load_version(spec_of(task))
    unread = () if loaded.is_read else task.files
    files = (File(each["name"], storage.fetch(each["digest"])) for each in unread)
    return read_safely(files, read, loaded)


def _read_facts(loaded: LoadedVersion) -> dict[str, Any]:
    require_columns(loaded.test_set, loaded.spec["source_columns"])
    return version_facts(loaded)


def require_large_parts(task: Task, facts: dict[str, Any]) -> None:
    """Refuse a public part that would give segments away, unless the task has such a one."""
    published = task.pk and task.versions.filter(state=TaskVersion.State.PUBLISHED).first()
    if _has_small_part(facts) and not (published and _has_small_part(published.facts)):
        raise InputError(
            f"The public part and the rest each need {SMALLEST_PUBLIC_SUBSET} segments or more."
            " A score on fewer would give their references away."
        )


def _has_small_part(facts: dict[str, Any]) -> bool:
    sizes = (subset["segments"] for subset in facts["subsets"] if subset["key"] == PUBLIC_PART)
    return any(min(size, facts["segments"] - size) < SMALLEST_PUBLIC_SUBSET for size in sizes)
