"""How well metrics agree with people. Error rates are negated, so positive means agreement."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, optional
from scoring.human import coefficients
from scoring.human.coefficients import Interval
from scoring.human.scores import HumanScores
from scoring.metrics.scorer import Score

STATISTICS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kendall": "Kendall",
    "pairwise_accuracy": "Pairwise accuracy",
    "soft_pairwise_accuracy": "Soft pairwise accuracy",
}
NOT_LINES = (
    "The segment ids of these judgments do not seem to be line numbers: {}. No segment-level"
    " figures are given."
)
# The ids are doubted if no metric stands this many spreads above shifted ids, and there are
# enough segments, that is, a spread this small, to expect that one would.
_STANDS_OUT = 3.0
_TIGHT = 0.04


class Correlation(NamedTuple):
    metric: str
    level: str
    statistic: str
    value: float | None
    ci: Interval
    n: int


class MetricPair(NamedTuple):
    """Two metrics, compared.

    `a` has the higher system-level Pearson correlation; p is Williams's, one-sided.
    """

    a: str
    b: str
    difference: float
    p: float | None


@dataclass(frozen=True)
class Agreement:
    criterion: str
    correlations: list[Correlation]
    metric_pairs: list[MetricPair]
    # For each metric and system: the metric's score and the human one.
    points: dict[str, dict[str, tuple[float, float]]]
    note: str = ""


def correlate(
    human: HumanScores,
    scores: Mapping[str, Mapping[str, Score]],
    *,
    leave_out: Collection[str] = (),
    judged_only: bool = False,
    rows: Array | None = None,
) -> Agreement:
    """Measure each metric's agreement with one criterion, by system and by segment.

    `scores` are keyed by system, then by metric. A judged system without any is left out. A
    metric's score covers the judged segments if `judged_only`, else `rows`, else all.
    """
    # In a fixed order, so that intervals do not depend on the order of the file.
    scored = [at for at in np.argsort(human.values) if human.systems[at] in scores]
    specs = list(dict.fromkeys(spec for at in scored for spec in scores[human.systems[at]]))
    note = doubt_of_ids(human, scores)
    aligned = human.kind != "system" and not note
    human = human.only([at for at in scored if human.systems[at] not in leave_out])
    human_p = coefficients.permutation_p_values(human.matrix) if human.kind != "system" else None

    correlations: list[Correlation] = []
    points: dict[str, dict[str, tuple[float, float]]] = {}
    merits: dict[str, Array] = {}
    for spec in specs:
        system_scores = [scores[name].get(spec) for name in human.systems]
        values = np.full(len(system_scores), np.nan)
        for at, score in enumerate(system_scores):
            if score:
                judged = human.items[~np.isnan(human.matrix[at])]
                part = judged if judged_only and aligned else rows
                values[at] = _value(score, part)
        kept = np.flatnonzero(~np.isnan(values))
        used = [score for at in kept if (score := system_scores[at])]
        sign = used[0].metric.describe().sign if used else 1
        merits[spec] = sign * values
        points[spec] = {
            human.systems[at]: (float(values[at]), float(human.values[at])) for at in kept
        }

        segments = sign * np.array([score.segments for score in used])
        has_segments = bool(used) and segments.shape[1] > 1
        soft = np.full((len(kept), len(kept)), np.nan)
        if has_segments and human_p is not None:
            part = human.items if judged_only and aligned else rows
            metric_p = coefficients.permutation_p_values(
                segments if part is None else segments[:, part]
            )
            soft = 1 - np.abs(human_p[np.ix_(kept, kept)] - metric_p)
        correlations += _system_level(spec, merits[spec][kept], human.values[kept], soft)
        if has_segments and aligned:
            correlations += _segment_level(spec, segments[:, human.items], human.matrix[kept])
    return Agreement(
        criterion=human.criterion,
        correlations=correlations,
        metric_pairs=list(_pairs(merits, human.values)),
        points=points,
        note=note,
    )


def _value(score: Score, rows: Array | None) -> float:
    value = score.value if rows is None or len(score.statistics) == 1 else score.subset(rows).value
    return np.nan if value is None else value


def doubt_of_ids(human: HumanScores, scores: Mapping[str, Mapping[str, Score]]) -> str:
    """Why the segment ids seem not to be line numbers; empty if they may well be."""
    if human.kind == "system":
        return ""
    if not human.on_lines:
        return NOT_LINES.format("they do not all lie within the test set")
    fits = []
    for spec in {spec for system in scores.values() for spec in system}:
        having = {at: scores.get(name, {}).get(spec) for at, name in enumerate(human.systems)}
        used = {at: score for at, score in having.items() if score and len(score.statistics) > 1}
        if used:
            sign = next(iter(used.values())).metric.describe().sign
            segments = np.array([score.segments[human.items] for score in used.values()])
            fits.append(coefficients.fit_of_ids(human.matrix[list(used)], sign * segments))
    is_tight = any(spread < _TIGHT for _, spread in fits)
    if is_tight and all(fit < _STANDS_OUT * spread for fit, spread in fits):
        return NOT_LINES.format("no metric correlates with the segment scores at all")
    return ""


def _system_level(spec: str, metric: Array, human: Array, soft: Array) -> Iterator[Correlation]:
    results = [
        *(coefficients.correlation(name, metric, human) for name in list(STATISTICS)[:3]),
        coefficients.mean_over_pairs(coefficients.same_order(metric, human)),
        coefficients.mean_over_pairs(soft),
    ]
    for name, (value, interval) in zip(STATISTICS, results, strict=True):
        yield Correlation(
            metric=spec,
            level="system",
            statistic=name,
            value=optional(value),
            ci=interval,
            n=len(metric),
        )


def _segment_level(spec: str, metric: Array, human: Array) -> Iterator[Correlation]:
    """Correlations over all judged segments of all systems.

    They have no intervals: the systems' scores of one segment are not independent.
    """
    both = ~np.isnan(metric) & ~np.isnan(human)
    for name in ("pearson", "kendall"):
        # Rounded, so that scores which are equal on paper are tied.
        value, _ = coefficients.correlation(name, metric[both].round(10), human[both].round(10))
        yield Correlation(
            metric=spec,
            level="segment",
            statistic=name,
            value=optional(value),
            ci=None,
            n=int(both.sum()),
        )


def _pairs(merits: Mapping[str, Array], human: Array) -> Iterator[MetricPair]:
    for a, b in combinations(merits, 2):
        both = ~np.isnan(merits[a] + merits[b])
        first, second, between = (
            coefficients.correlation("pearson", left[both], right[both])[0]
            for left, right in ((merits[a], human), (merits[b], human), (merits[a], merits[b]))
        )
        if second > first:
            a, b, first, second = b, a, second, first
        if not np.isnan(first + second):
            p = coefficients.williams(first, second, between, int(both.sum()))
            yield MetricPair(a, b, first - second, optional(p))
