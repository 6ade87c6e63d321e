"""Compute columns from judgments that have been read: scores, intervals and all pairs' tests."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from leaderboard.judgments.matching import current_names
from leaderboard.judgments.pooling import Criterion, pool
from leaderboard.models import ImportedScores, JudgmentFile, Task, TaskVersion
from leaderboard.models.packing import pack
from leaderboard.results.imported import outside_procedure, outside_rows
from leaderboard.tasks.loading import load_version
from scoring.arrays import Array
from scoring.errors import InputError
from scoring.human import ranking
from scoring.human.outside import outside_metric, outside_score, outside_segments
from scoring.readers.judgments import Judgments
from scoring.significance.comparison import compare
from scoring.significance.pairs import UNTESTED_PAIR
from scoring.significance.ranking import UNTESTED

_HUMAN_FACTS = ("criterion", "kind", "on_lines", "standardized", "agreement", "judged_twice")
_HUMAN_ARRAYS = ("items", "matrix", "raw", "z", "judgments")


def compute_columns(
    task: Task, version: TaskVersion, files: list[tuple[Judgments, dict[str, Any]]]
) -> Iterator[ImportedScores]:
    """Unsaved columns, from each file's judgments and its `JudgmentFile.applied`."""
    human_files = []
    for judgments, applied in files:
        if applied["holds"] == JudgmentFile.Holds.HUMAN:
            human_files.append((judgments, current_names(judgments, applied)))
        else:
            yield from _outside_columns(version, judgments, applied)
    for criterion in pool(human_files, task.standardize):
        yield _human_column(task, version, criterion)


def _human_column(task: Task, version: TaskVersion, criterion: Criterion) -> ImportedScores:
    scores = criterion.scores
    test = ranking.choose_test(scores, task.human_test)
    pairs = ranking.human_pairs(scores, test, task.human_two_sided)
    facts = {
        "description": asdict(ranking.describe_scores(scores)),
        "method": "" if test else UNTESTED,
        "test": test,
        "units": len(scores.items),
        "two_sided": task.human_two_sided,
        "systems": criterion.systems,
        "human": {name: getattr(scores, name) for name in _HUMAN_FACTS},
    }
    return ImportedScores(
        version=version,
        metric=criterion.metric,
        is_human=True,
        facts=facts,
        results=pack(values=scores.values, intervals=ranking.mean_intervals(scores), pairs=pairs),
        segments=pack(**{name: getattr(scores, name) for name in _HUMAN_ARRAYS}),
    )


def _matched_segments(judgments: Judgments, applied: dict[str, Any], size: int) -> dict[int, Array]:
    """An outside metric's segment scores, by submission id."""
    segments = outside_segments(judgments, size)
    names = {name: pk for name, pk in current_names(judgments, applied).items() if pk}
    matched = {pk: segments[name] for name, pk in names.items()}
    if not matched or len(matched) < len(names):
        raise InputError("Match at least one name to a submission, and no two to the same one.")
    return matched


def _untested_results(values: Array) -> bytes:
    """System-level scores have neither intervals nor tests."""
    count = len(values)
    return pack(
        values=values,
        intervals=np.full((count, 2), np.nan),
        pairs=np.full((count, count), UNTESTED_PAIR),
    )


def _outside_columns(
    version: TaskVersion, judgments: Judgments, applied: dict[str, Any]
) -> Iterator[ImportedScores]:
    """A column for each subset, or just one if the file has no segment scores."""
    loaded = load_version(version.spec)
    name = applied["name"]
    matched = _matched_segments(judgments, applied, loaded.test_set.size)
    metric = outside_metric(name, applied["holds"] == JudgmentFile.Holds.HIGHER)
    scores = {str(pk): {name: outside_score(metric, row)} for pk, row in matched.items()}
    matrix = np.array(list(matched.values()))
    facts = {"description": asdict(metric.describe()), "systems": list(matched), "method": ""}
    if judgments.kind == "system":
        yield ImportedScores(
            version=version,
            metric=name,
            is_human=False,
            facts=facts | {"method": UNTESTED},
            results=_untested_results(matrix[:, 0]),
            segments=pack(matrix=matrix),
        )
        return
    procedure = asdict(outside_procedure(loaded.procedure))
    for subset in loaded.subsets.values():
        if subset.reference:
            continue
        rows = outside_rows(loaded, subset, matrix[0])
        ranked = compare(scores, loaded.test_set.documents, rows=rows, **procedure).rankings[name]
        assert ranked.basis.units is not None
        yield ImportedScores(
            version=version,
            metric=name,
            subset=subset.key,
            is_human=False,
            facts=facts | {"units": asdict(ranked.basis.units)},
            results=pack(values=ranked.values, intervals=ranked.intervals, pairs=ranked.pairs),
            segments=b"" if subset.key else pack(matrix=matrix),
        )
