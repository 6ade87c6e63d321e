"""Check that a task's files and settings fit together."""

from collections.abc import Callable
from typing import Any

from leaderboard import storage
from leaderboard.models import Task, TaskVersion
from leaderboard.policy.task_access import PUBLIC_PART, SMALLEST_PUBLIC_SUBSET
from leaderboard.tasks.facts import version_facts
from leaderboard.tasks.loading import LoadedVersion, load_version
from leaderboard.tasks.offers import require_offered
from leaderboard.tasks.subsets import SubsetFacts
from leaderboard.web.heavy_files import Readings, read_safely
from leaderboard.web.progress import Progress, Step, no_progress
from scoring.errors import InputError
from scoring.languages import language_code
from scoring.metrics.contract import Kind
from scoring.metrics.registry import look_up
from scoring.readers.files import File
from scoring.readers.public import require_columns
from scoring.significance.procedure import Procedure

MOST_METRICS = 30
_LONGEST_METRIC = 300


def spec_of(task: Task) -> dict[str, Any]:
    """Return the settings that scores depend on, as a `TaskVersion` stores them."""
    return {name: getattr(task, name) for name in Task.SCORING_FIELDS}


def examine(
    task: Task, *, progress: Progress = no_progress, readings: Readings | None = None
) -> dict[str, Any]:
    """Check that the files and settings fit together, and return the facts of such a version."""
    _require_valid_metrics(task)
    Procedure(task.test).require_fit(Kind(task.kind))
    language_code(task.source_language)
    progress(Step("Reading the test set"))
    return read_task_files(task, _read_facts, progress=progress, readings=readings)


def _require_valid_metrics(task: Task) -> None:
    has_repeats = len(set(task.metrics)) < len(task.metrics)
    if has_repeats or len(task.metrics) > MOST_METRICS:
        raise InputError(f"Name up to {MOST_METRICS} metrics, each of them once.")
    for spec in task.metrics:
        look_up(spec, task.kind)
        if len(spec) > _LONGEST_METRIC:
            raise InputError(
                f"A metric with its options can have {_LONGEST_METRIC} characters at most."
            )
    # A task that has a model which is no longer offered keeps its scores, and can still be edited.
    published = _published(task)
    standing = published.spec["metrics"] if published else ()
    added = [spec for spec in task.metrics if spec not in standing]
    require_offered(added)
    if published and added:
        _refuse_imported_names(task, added)


def _refuse_imported_names(task: Task, specs: list[str]) -> None:
    """Refuse a metric whose column would be hidden by one of the same name from a file."""
    for file in task.judgment_files.imported_files():
        imported = {name.casefold() for name in file.applied.get("metrics", ())}
        if spec := next((spec for spec in specs if spec.casefold() in imported), None):
            raise InputError(
                f"The task has scores called {spec} from the file {file}. Import it under another"
                " name, or remove it."
            )


def _published(task: Task) -> TaskVersion | None:
    return task.versions.filter(state=TaskVersion.State.PUBLISHED).first() if task.pk else None


def read_task_files(
    task: Task,
    read: Callable[..., dict[str, Any]],
    *,
    progress: Progress | None = None,
    readings: Readings | None = None,
) -> dict[str, Any]:
    """Call `read` with the task's `LoadedVersion`: in a child process, if its files are heavy."""
    loaded = load_version(spec_of(task))
    unread = () if loaded.is_read else task.files
    files = (File(each["name"], storage.fetch(each["digest"])) for each in unread)
    return read_safely(files, read, loaded, progress=progress, readings=readings)


def _read_facts(loaded: LoadedVersion, progress: Progress) -> dict[str, Any]:
    require_columns(loaded.test_set, loaded.spec["source_columns"])
    progress(Step("Preparing the metrics"))
    return version_facts(loaded)


def require_large_parts(task: Task, facts: dict[str, Any]) -> None:
    """Refuse a public part that would give segments away, unless the task has one already."""
    published = _published(task)
    had_small_part = published is not None and _has_small_part(published.facts)
    if _has_small_part(facts) and not had_small_part:
        raise InputError(
            f"The public part and the rest each need {SMALLEST_PUBLIC_SUBSET} segments or more"
            " that have a reference. A score on fewer would give those away."
        )


def _has_small_part(facts: dict[str, Any]) -> bool:
    """Whether the public part, or the rest, has some references but only a few."""
    subsets = {each["key"]: SubsetFacts(**each).referenced_part for each in facts["subsets"]}
    if PUBLIC_PART not in subsets or not facts["references"]:
        return False
    public = subsets[PUBLIC_PART].segments
    rest = facts["segments"] - facts.get("unreferenced", 0) - public
    return any(0 < size < SMALLEST_PUBLIC_SUBSET for size in (public, rest))
