"""Rank ranges and clusters, from the tests of all pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, optional
from scoring.metrics.description import Description
from scoring.significance.corrections import adjust
from scoring.significance.power import detectable_difference
from scoring.significance.procedure import Procedure


class Standing(NamedTuple):
    """One system on one metric."""

    value: float | None
    ci: tuple[float, float] | None
    rank: tuple[int, int]
    cluster: int


@dataclass(frozen=True, eq=False)
class Ranking:
    """Systems on one metric. Arrays are indexed by system; `order` lists the systems best first."""

    metric: Description
    values: Array
    intervals: Array
    pairs: Array
    p_adjusted: Array
    beats: Array
    order: Array
    ranks: Array
    clusters: Array
    # The typical difference between neighbours that the test set detects with 80% power.
    detectable: float | None
    # How pairs were tested, where that is not as on the comparison's other metrics.
    method: str = ""
    # Whether its pairs are given with no more digits than a reader needs.
    is_coarse: bool = False

    @cached_property
    def standings(self) -> list[Standing]:
        columns = (self.values, self.intervals, self.ranks, self.clusters)
        return [
            Standing(optional(value), (low, high) if low == low else None, (best, worst), cluster)
            for value, (low, high), (best, worst), cluster in zip(
                *(each.tolist() for each in columns), strict=True
            )
        ]

    def figures(self, a: int, b: int) -> Iterator[float | None]:
        """A pair's difference, p, adjusted p and effect size."""
        p, _, effect, _ = self.pairs.item(a, b)
        gap, adjusted = self.values.item(a) - self.values.item(b), self.p_adjusted.item(a, b)
        if self.is_coarse:
            gap, effect = round(gap, self.metric.decimals), round(effect, 2)
            p, adjusted = three_digits(p), three_digits(adjusted)
        return map(optional, (gap, p, adjusted, effect))

    def coarsened(self) -> "Ranking":
        detectable = self.detectable and round(self.detectable, self.metric.decimals)
        return replace(self, detectable=detectable, is_coarse=True)


def three_digits(p: float) -> float:
    return float(f"{p:.3g}")


UNTESTED = "system-level scores, which no test can compare"


def rank(
    metric: Description,
    values: Array,
    intervals: Array,
    pairs: Array,
    procedure: Procedure,
    method: str = "",
) -> Ranking:
    """An undefined score ranks last, in a cluster of its own."""
    count = len(values)
    merits = values * metric.sign
    order = np.argsort(-merits, kind="stable")

    above = ~np.tri(count, dtype=bool)
    p_adjusted = np.full((count, count), np.nan)
    p_adjusted[above] = p_adjusted.T[above] = adjust(pairs["p"][above], procedure.correction)
    # A test whose direction contradicts the scores gives no win.
    agreed = (merits[:, None] > merits) & (pairs["lead"] * metric.sign > 0)
    beats = agreed & (p_adjusted < procedure.alpha)

    outranks = beats | (~np.isnan(values)[:, None] & np.isnan(values))
    ranks = np.column_stack([1 + outranks.sum(axis=0), count - outranks.sum(axis=1)])
    clusters = np.ones(count, int)
    if count:
        # A line falls below a place if nothing down to there fails to beat something further down.
        unbeaten = ~outranks.take(order, axis=0).take(order, axis=1) * np.arange(count)
        lines = np.maximum.accumulate(unbeaten.max(axis=1)) == np.arange(count)
        clusters[order[1:]] += lines[:-1].cumsum()

    if method == UNTESTED:
        place = 1 + (outranks | (merits[:, None] > merits)).sum(axis=0)
        ranks = np.column_stack([place, place])

    errors = pairs["error"][order[:-1], order[1:]]
    errors = errors[errors > 0]
    detectable = None
    if len(errors):
        detectable = detectable_difference(float(np.median(errors)), procedure.alpha)
    return Ranking(
        metric,
        values,
        intervals,
        pairs,
        p_adjusted,
        beats,
        order,
        ranks,
        clusters,
        detectable,
        method,
    )
