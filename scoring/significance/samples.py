"""One system's evidence on one metric: its score, resampled and taken apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from scoring.arrays import Array
from scoring.metrics.contract import AdditiveMetric, Metric, group_totals
from scoring.metrics.scale import as_scale
from scoring.significance import jackknife
from scoring.significance.design import Design


@dataclass(eq=False)
class Resampled:
    """One system's score with its resamples, which is all that the bootstrap needs."""

    value: float
    resamples: Array
    # The jackknife's, which only a design of few documents has.
    replicates: Array
    segments: Array


@dataclass(eq=False)
class Sample(Resampled):
    """The same with all that the other tests need. The arrays cover the design's rows only."""

    metric: Metric
    design: Design
    statistics: Array

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval: the bootstrap's percentiles, or with few documents the jackknife's."""
        bounds = _interval(self.design, self.value, self.resamples, self.replicates)
        if self.design.summary.are_few_documents:
            # Student's interval knows nothing of the ends of the scale.
            bounds = np.clip(bounds, *as_scale(self.metric.scale).ends).tolist()
        return bounds[0], bounds[1]

    @cached_property
    def unit_scores(self) -> Array:
        """Independent scores for the classical tests."""
        if self.metric.pooled:
            return self.metric.group_scores(self.statistics, self.design.blocks)
        if self.design.count == self.design.segments:
            return self.segments
        return self.metric.group_scores(self.statistics, self.design.units)

    @cached_property
    def swapped_totals(self) -> Array:
        """For an additive metric, the sums of the rows given away in each randomization trial."""
        by_unit = _by_unit(self.design, self.statistics)
        return np.concatenate([swaps.astype(float) @ by_unit for swaps in self.design.swaps()])


def difference_interval(ours: Sample, theirs: Sample) -> tuple[float, float]:
    """The 95% interval of the first score less the second."""
    return _interval(
        ours.design,
        ours.value - theirs.value,
        ours.resamples - theirs.resamples,
        ours.replicates - theirs.replicates,
    )


def _interval(
    design: Design, value: float, resamples: Array, replicates: Array
) -> tuple[float, float]:
    defined = resamples[~np.isnan(resamples)]
    if np.isnan(value) or not len(defined) or not design.summary.are_testable:
        return np.nan, np.nan
    if design.summary.are_few_documents:
        return jackknife.interval(value, replicates)
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def _by_unit(design: Design, statistics: Array) -> Array:
    return group_totals(statistics, design.units) if design.count < design.segments else statistics


def _undefined(metric: Metric, design: Design, statistics: Array) -> Sample:
    return Sample(
        metric=metric,
        design=design,
        value=np.nan,
        resamples=np.full(design.procedure.resamples, np.nan),
        replicates=np.empty(0),
        segments=np.empty(0),
        statistics=statistics,
    )


def measure_each(scored: Sequence[tuple[Design, Metric, Array]]) -> list[Sample]:
    """`measure` for statistics that have a design each. Equal designs draw only once."""
    samples: dict[int, Sample] = {}
    for design in dict.fromkeys(design for design, _, _ in scored):
        sharing = {at: each[1:] for at, each in enumerate(scored) if each[0] is design}
        samples |= dict(zip(sharing, measure(design, list(sharing.values())), strict=True))
    return [samples[at] for at in range(len(scored))]


def measure(design: Design, scored: Sequence[tuple[Metric, Array]]) -> list[Sample]:
    """Resample each metric's statistics, all with the same draws."""
    scored = [(metric, statistics[design.rows]) for metric, statistics in scored]
    if not design.segments:
        return [_undefined(metric, design, statistics) for metric, statistics in scored]
    additive = [isinstance(metric, AdditiveMetric) for metric, _ in scored]
    aggregators = [
        metric.aggregator(_by_unit(design, statistics) if adds else statistics)
        for (metric, statistics), adds in zip(scored, additive, strict=True)
    ]
    batches = []
    for draws in chain(design.draws(), design.omissions()):
        by_segment = draws if all(additive) else design.spread_over_segments(draws)
        batches.append(
            [
                aggregate(draws if adds else by_segment)
                for aggregate, adds in zip(aggregators, additive, strict=True)
            ]
        )
    return [
        Sample(
            metric=metric,
            design=design,
            value=metric.corpus_score(statistics),
            resamples=scores[: design.procedure.resamples],
            replicates=scores[design.procedure.resamples :],
            segments=metric.segment_scores(statistics),
            statistics=statistics,
        )
        for (metric, statistics), scores in zip(scored, np.hstack(batches), strict=True)
    ]
