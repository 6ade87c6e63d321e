"""Whether today's rules give the scores that a version's files of judgments once gave."""

import numpy as np

from leaderboard.models import JudgmentFile, Task, TaskVersion
from leaderboard.queries.columns import HUMAN_PREFIX, StoredColumn, stored_columns
from leaderboard.queries.testsets import materials
from leaderboard.services.judgments import read_file
from leaderboard.work import judgment_files as files
from leaderboard.work.columns import current_names, stored_systems
from scoring.errors import InputError, about
from scoring.human.outside import outside_segments
from scoring.human.pooling import human_scores
from scoring.readers.judgments import Judgments


def changed_columns(task: Task, version: TaskVersion) -> list[str]:
    """A sentence for each imported file that is now refused, or would now give other scores."""
    test_set, rows = materials(version.spec).test_set, task.judgment_files.exclude(applied={})
    problems, loaded = {}, {}
    for row in rows:
        try:
            loaded[row] = read_file(files.stored_file(row), row.applied, test_set)
        except InputError as error:
            problems[row] = f"{error} Its scores stay as they are until you settle that."
    # Without a refused file, the criteria that it is pooled into cannot be compared.
    unknown = {metric for row in problems for metric in row.applied["metrics"]}
    stored = {each.metric: each for each in stored_columns(version) if each.metric not in unknown}
    for row, judgments in loaded.items():
        metrics = stored.keys() & row.applied["metrics"]
        pooled = {other: loaded[other] for other in loaded if metrics & {*other.applied["metrics"]}}
        try:
            with about(row.file_name):
                now = _system_scores(task, pooled or {row: judgments}, test_set.size)
        except InputError as error:
            problems[row] = f"{error} Its scores stay as they are until you settle that."
            continue
        if not all(_are_same(_stored_scores(stored[each]), now.get(each, {})) for each in metrics):
            problems[row] = (
                f"{row.file_name}: It is now read differently, and would give other scores. Preview"
                " it, and import it again."
            )
    return [problems[row] for row in rows if row in problems]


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
