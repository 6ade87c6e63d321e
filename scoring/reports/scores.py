"""Scores without comparison, as tables and as JSON."""

from collections.abc import Iterable, Mapping
from typing import Any

from scoring.arrays import optional
from scoring.metrics.description import NO_REFERENCE, Description
from scoring.metrics.explanation import Breakdown
from scoring.metrics.scorer import Score
from scoring.reports.table import Cell, Column, Table

Scores = Mapping[str, Mapping[str, Score]]


def metric_column(metric: Description) -> Column:
    return Column(metric.title + ("" if metric.higher_is_better else " ↓"), metric.decimals)


def signature_notes(metrics: Iterable[Description]) -> list[str]:
    return [f"{metric.title}: {metric.signature}" for metric in metrics]


def coverage_notes(covered: Mapping[str, int], segments: int) -> list[str]:
    """A sentence on the metrics that stand on fewer than all segments, given by title."""
    if not covered:
        return []
    *others, last = covered
    names = f"{', '.join(others)} and {last}" if others else last
    if not (count := covered[last]):
        return [f"{names} {'have' if others else 'has'} no score. {NO_REFERENCE}"]
    verb = "stand" if others else "stands"
    return [f"{names} {verb} on the segments that have a reference: {count:,} of {segments:,}."]


def _coverage_notes(scores: Scores) -> list[str]:
    first = list(next(iter(scores.values())).values())
    size = len(first[0].statistics)
    counts = {score.metric.title: len(score.counted) for score in first}
    return coverage_notes({title: count for title, count in counts.items() if count < size}, size)


def _metrics(scores: Scores) -> list[Description]:
    return [score.metric.describe() for score in next(iter(scores.values())).values()]


def score_table(scores: Scores) -> Table:
    metrics = _metrics(scores)
    rows: list[list[Cell]] = [
        [name, *(score.value for score in system.values())] for name, system in scores.items()
    ]
    reasons = [
        f"{name}: {score.metric.title} is undefined. {score.reason}"
        for name, system in scores.items()
        for score in system.values()
        if score.reason and score.reason != NO_REFERENCE
    ]
    columns = [Column("System"), *map(metric_column, metrics)]
    notes = [*_coverage_notes(scores), *reasons, *signature_notes(metrics)]
    return Table("Scores", columns, rows, notes=notes)


def segment_table(scores: Scores) -> Table:
    metrics = _metrics(scores)
    rows: list[list[Cell]] = []
    for name, system in scores.items():
        by_line = zip(*(score.segments.tolist() for score in system.values()), strict=True)
        rows += [[name, line, *map(optional, row)] for line, row in enumerate(by_line, 1)]
    columns = [Column("System"), Column("Line", 0), *map(metric_column, metrics)]
    notes = [*_coverage_notes(scores), *signature_notes(metrics)]
    return Table("Segment scores", columns, rows, notes=notes)


def breakdown_table(breakdown: Breakdown, prefix: str = "") -> Table:
    first, *rest = breakdown.columns
    columns = [Column(first), *(Column(title, breakdown.decimals) for title in rest)]
    return Table(prefix + breakdown.title, columns, breakdown.rows)


def score_json(score: Score, segments: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"value": score.value, "signature": score.signature}
    if score.reason:
        entry["reason"] = score.reason
    if score.covered is not None:
        entry["referenced_segments"] = len(score.counted)
    if segments:
        entry["segments"] = list(map(optional, score.segments.tolist()))
    if segments and score.spans is not None:
        entry["error_spans"] = [[span._asdict() for span in own] for own in score.spans]
    if warnings := score.warnings:
        entry["warnings"] = warnings
    return entry


def systems_json(scores: Scores, segments: bool) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "scores": {spec: score_json(each, segments) for spec, each in system.items()},
        }
        for name, system in scores.items()
    ]
