"""Whether today's rules give the scores that a version's files of judgments once gave."""

import numpy as np

from leaderboard.judgments import matching as files
from leaderboard.judgments.importing import preview, read_file
from leaderboard.judgments.rebuilding import current_names, stored_systems
from leaderboard.models import JudgmentFile, Task, TaskVersion
from leaderboard.results.imported import HUMAN_PREFIX, StoredColumn, stored_columns
from leaderboard.results.rereading import READ_DIFFERENTLY
from leaderboard.tasks.loading import load_version
from scoring.errors import InputError
from scoring.human.outside import outside_segments
from scoring.human.pooling import human_scores
from scoring.readers.judgments import Judgments


def changed_files(task: Task, version: TaskVersion) -> dict[JudgmentFile, str]:
    """The imported files that are now refused or would give other scores, each with the cause."""
    rows = task.judgment_files.exclude(applied={})
    if version.unsettled["test_set"]:
        return dict.fromkeys(rows, "It cannot be checked until the test set is settled.")
    test_set = load_version(version.spec).test_set
    problems, loaded = {}, {}
    for row in rows:
        try:
            loaded[row] = read_file(files.stored_file(row), row.applied, test_set)
        except InputError as error:
            problems[row] = str(error).removeprefix(f"{row.file_name}: ")
    # Without a refused file, the criteria that it is pooled into cannot be compared.
    unknown = {metric for row in problems for metric in row.applied["metrics"]}
    stored = {each.metric: each for each in stored_columns(version) if each.metric not in unknown}
    for row, judgments in loaded.items():
        metrics = stored.keys() & row.applied["metrics"]
        pooled = {other: loaded[other] for other in loaded if metrics & {*other.applied["metrics"]}}
        try:
            now = _system_scores(task, pooled or {row: judgments}, test_set.size)
        except InputError as error:
            problems[row] = str(error)
            continue
        if not all(_are_same(_stored_scores(stored[each]), now.get(each, {})) for each in metrics):
            problems[row] = READ_DIFFERENTLY
    return problems


def mark_unsettled(causes: dict[JudgmentFile, str]) -> None:
    """Inside the transaction that ends a job. Each file gets a preview by today's rules."""
    for row, cause in causes.items():
        stored = JudgmentFile.objects.filter(pk=row.pk).first()
        # It may have been removed, or imported again, while it was compared.
        if stored and stored.applied == row.applied:
            stored.applied["unsettled"] = cause
            stored.save(update_fields=["applied"])
            preview(stored)


# By a submission's id, or else by a name.
_Scores = dict[int | str, float]


def _system_scores(
    task: Task, loaded: dict[JudgmentFile, Judgments], size: int
) -> dict[str, _Scores]:
    found: dict[str, _Scores] = {}
    human = []
    for row, judgments in loaded.items():
        names = current_names(judgments, row.applied)
        if row.applied["holds"] == JudgmentFile.Holds.HUMAN:
            human.append((judgments, files.system_keys(names)))
        else:
            segments = outside_segments(judgments, size)
            found[row.applied["name"]] = {
                each: float(np.nanmean(segments[name])) for name, each in names.items() if each
            }
    for scores in human_scores(human, task.standardize) if human else ():
        found[HUMAN_PREFIX + scores.criterion] = dict(
            zip(stored_systems(scores), scores.values, strict=True)
        )
    return found


def _stored_scores(column: StoredColumn) -> _Scores:
    values = (
        column.results["values"] if column.is_human else np.nanmean(column.segments["matrix"], 1)
    )
    return dict(zip(column.facts["systems"], values, strict=True))


def _are_same(before: _Scores, now: _Scores) -> bool:
    def in_order(scores: _Scores) -> list[tuple[int, float]]:
        """Without bare names, which may be shown in another form now."""
        return sorted((key if isinstance(key, int) else 0, value) for key, value in scores.items())

    return len(before) == len(now) and np.allclose(in_order(before), in_order(now), 0, 1e-9)
