"""Whether today's rules give the scores that a version's files of judgments once gave."""

import numpy as np

from leaderboard.judgments.importing import preview, read_file, stored_file
from leaderboard.judgments.matching import current_names
from leaderboard.judgments.pooling import System, pool
from leaderboard.models import JudgmentFile, Task, TaskVersion
from leaderboard.results.imported import StoredColumn, stored_columns
from leaderboard.results.rereading import READ_DIFFERENTLY
from leaderboard.tasks.loading import load_version
from scoring.errors import InputError
from scoring.human.outside import outside_segments
from scoring.readers.judgments import Judgments


def changed_files(task: Task, version: TaskVersion) -> dict[JudgmentFile, str]:
    """The imported files that are now refused or would give other scores, each with the cause."""
    rows = task.judgment_files.imported_files()
    if version.unsettled["test_set"]:
        return dict.fromkeys(rows, "It cannot be checked until the test set is settled.")
    test_set = load_version(version.spec).test_set
    problems = {}
    loaded = {}
    for row in rows:
        try:
            loaded[row] = read_file(stored_file(row), row.applied, test_set)
        except InputError as error:
            problems[row] = str(error).removeprefix(f"{row.file_name}: ")
    # Without a refused file, the criteria that it is pooled into cannot be compared.
    unknown = {metric for row in problems for metric in row.applied["metrics"]}
    stored = {
        column.metric: column for column in stored_columns(version) if column.metric not in unknown
    }
    for row, judgments in loaded.items():
        metrics = stored.keys() & row.applied["metrics"]
        pooled = {
            other: loaded[other]
            for other in loaded
            if metrics.intersection(other.applied["metrics"])
        }
        try:
            now = _system_scores(task, pooled or {row: judgments}, test_set.size)
        except InputError as error:
            problems[row] = str(error)
            continue
        if not all(
            _are_same(_stored_scores(stored[metric]), now.get(metric, {})) for metric in metrics
        ):
            problems[row] = READ_DIFFERENTLY
    return problems


def mark_unsettled(causes: dict[JudgmentFile, str]) -> None:
    """Store each file's cause, and queue its preview. For the transaction that ends a job."""
    for row, cause in causes.items():
        stored = JudgmentFile.objects.filter(pk=row.pk).first()
        # It may have been removed, or imported again, while it was compared.
        if stored and stored.applied == row.applied:
            stored.applied["unsettled"] = cause
            stored.save(update_fields=["applied"])
            preview(stored)


_Scores = dict[System, float]


def _system_scores(
    task: Task, loaded: dict[JudgmentFile, Judgments], size: int
) -> dict[str, _Scores]:
    """By metric, the scores that these files give now."""
    scores: dict[str, _Scores] = {}
    human_files = []
    for row, judgments in loaded.items():
        names = current_names(judgments, row.applied)
        if row.applied["holds"] == JudgmentFile.Holds.HUMAN:
            human_files.append((judgments, names))
        else:
            segments = outside_segments(judgments, size)
            scores[row.applied["name"]] = {
                pk: float(np.nanmean(segments[name])) for name, pk in names.items() if pk
            }
    for criterion in pool(human_files, task.standardize):
        scores[criterion.metric] = dict(
            zip(criterion.systems, criterion.scores.values, strict=True)
        )
    return scores


def _stored_scores(column: StoredColumn) -> _Scores:
    if column.is_human:
        values = column.results["values"]
    else:
        values = np.nanmean(column.segments["matrix"], axis=1)
    return dict(zip(column.facts["systems"], values, strict=True))


def _are_same(before: _Scores, now: _Scores) -> bool:
    def in_order(scores: _Scores) -> list[tuple[int, float]]:
        """Without bare names, which may be shown in another form now."""
        return sorted((key if isinstance(key, int) else 0, value) for key, value in scores.items())

    return len(before) == len(now) and np.allclose(
        in_order(before), in_order(now), rtol=0, atol=1e-9
    )
