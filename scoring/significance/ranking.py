"""Rank ranges and clusters, from the tests of all pairs."""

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
    is_coarse: bool = False

    def difference(self, a: int, b: int) -> float | None:
        gap = float(self.values[a] - self.values[b])
        return optional(round(gap, self.metric.decimals) if self.is_coarse else gap)

    @cached_property
    def standings(self) -> list[Standing]:
        columns = (self.values, self.intervals, self.ranks, self.clusters)
        return [
            Standing(optional(value), (low, high) if low == low else None, (best, worst), cluster)
            for value, (low, high), (best, worst), cluster in zip(
                *(each.tolist() for each in columns), strict=True
            )
        ]

    def coarsened(self) -> "Ranking":
        """With no more digits than a reader needs: three for p, two decimals for effect sizes."""
        pairs = self.pairs.copy()
        pairs["p"], pairs["effect"] = _three_digits(pairs["p"]), pairs["effect"].round(2)
        detectable = self.detectable and round(self.detectable, self.metric.decimals)
        adjusted = _three_digits(self.p_adjusted)
        return replace(
            self, pairs=pairs, p_adjusted=adjusted, detectable=detectable, is_coarse=True
        )


def _three_digits(p: Array) -> Array:
    scale = 10 ** (2 - np.floor(np.log10(np.fmax(p, 1e-20))))
    return np.asarray(np.round(p * scale) / scale)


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

    above = np.triu_indices(count, 1)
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
        unbeaten = ~outranks[np.ix_(order, order)] * np.arange(count)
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
