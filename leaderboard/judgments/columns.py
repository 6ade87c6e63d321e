"""Compute columns from judgments that have been read: scores, intervals and all pairs' tests."""

from collections.abc import Callable, Iterable, Iterator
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
from scoring.metrics.contract import Metric
from scoring.readers.judgments import Judgments
from scoring.significance.design import Design
from scoring.significance.pairs import PAIR, UNTESTED_PAIR, against, pair_matrix
from scoring.significance.ranking import UNTESTED
from scoring.significance.samples import Sample, measure

NO_PAIRS = np.empty((0, 0), PAIR)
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
    matched = _matched_segments(judgments, applied, load_version(version.spec).test_set.size)
    if judgments.kind != "system":
        yield from segment_columns(version, applied, matched)
        return
    matrix = np.array(list(matched.values()))
    yield ImportedScores(
        version=version,
        metric=applied["name"],
        is_human=False,
        facts=_outside_facts(applied, matched) | {"method": UNTESTED},
        results=_untested_results(matrix[:, 0]),
        segments=pack(matrix=matrix),
    )


def _metric_of(applied: dict[str, Any]) -> Metric:
    return outside_metric(applied["name"], applied["holds"] == JudgmentFile.Holds.HIGHER)


def _outside_facts(applied: dict[str, Any], systems: Iterable[int]) -> dict[str, Any]:
    description = asdict(_metric_of(applied).describe())
    if signature := applied.get("signature"):
        description["signature"] += f"|{signature}"
    return {"description": description, "systems": list(systems), "method": ""}


def segment_columns(
    version: TaskVersion,
    applied: dict[str, Any],
    segments: dict[int, Array],
    known_pairs: Callable[[str], Array] = lambda subset: NO_PAIRS,
) -> Iterator[ImportedScores]:
    """An outside metric's column on each subset, from its segment scores by submission id.

    `known_pairs` gives a subset's pairs among the first submissions, which are not tested again.
    """
    loaded = load_version(version.spec)
    test_set = loaded.test_set
    procedure = outside_procedure(loaded.procedure)
    metric = _metric_of(applied)
    matrix = np.array(list(segments.values())).reshape(-1, test_set.size)
    scored = [(metric, outside_score(metric, row).statistics) for row in matrix]
    for subset in loaded.subsets.values():
        if subset.reference:
            continue
        rows = outside_rows(loaded, subset, matrix[0]) if segments else subset.rows
        design = Design(procedure, test_set.size, test_set.documents, rows)
        yield ImportedScores(
            version=version,
            metric=applied["name"],
            subset=subset.key,
            is_human=False,
            facts=_outside_facts(applied, segments)
            | {"units": asdict(design.summary), "scored_segments": design.segments},
            results=_tested_results(measure(design, scored), known_pairs(subset.key)),
            segments=b"" if subset.key else pack(matrix=matrix),
        )


def _tested_results(samples: list[Sample], known_pairs: Array) -> bytes:
    pairs = [
        known_pairs[at, :at]
        if at < len(known_pairs)
        else against(ours, samples[:at], ours.design.procedure.test)
        for at, ours in enumerate(samples)
    ]
    return pack(
        values=np.array([sample.value for sample in samples]),
        intervals=np.array([sample.interval for sample in samples]).reshape(-1, 2),
        pairs=pair_matrix(pairs),
    )
