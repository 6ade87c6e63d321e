"""Rank ranges and clusters, from the tests of all pairs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, optional
from scoring.metrics.description import Description
from scoring.significance.classical import ON_UNIT_SCORES
from scoring.significance.corrections import adjust
from scoring.significance.obstacles import obstacle
from scoring.significance.power import TESTS_OF_KNOWN_POWER, detectable_difference
from scoring.significance.precision import EXACT, Precision
from scoring.significance.procedure import Procedure
from scoring.significance.units import FEWEST_TESTABLE, Units

UNTESTED = "system-level scores, which no test can compare"


class Standing(NamedTuple):
    """One system on one metric. Without a score, it has none of these."""

    value: float | None
    ci: tuple[float, float] | None
    rank: tuple[int, int] | None
    cluster: int | None


class Basis(NamedTuple):
    """What stands behind a ranking."""

    # How its pairs were tested, in words; or else why they were not.
    method: str
    is_tested: bool = True
    # Those of the test set, if the test is a `Procedure`'s.
    units: Units | None = None

    @classmethod
    def of(cls, procedure: Procedure, units: Units, values: Array, blocks: int = 0) -> Basis:
        """The basis on which a procedure ranks these values.

        `blocks` is the number of random blocks, for a metric that has no score on a single item.
        """
        scored = int((~np.isnan(values)).sum())
        tested = units
        method = procedure.describe(units)
        if 0 < blocks < units.count and procedure.test in ON_UNIT_SCORES:
            tested = Units("random block", count=blocks, worth=blocks)
            method += f", on {tested}"
        reason = obstacle(procedure, tested, scored * (scored - 1) // 2)
        return cls(method=reason or method, is_tested=not reason, units=units)


SYSTEM_LEVEL = Basis(UNTESTED, is_tested=False)
_AS_GIVEN = Basis("the given tests")


@dataclass(frozen=True, eq=False)
class Ranking:
    """Systems on one metric. Arrays are indexed by system; `order` lists the systems best first.

    Systems without a score come last in `order`, and have 0 in `ranks` and `clusters`.
    """

    metric: Description
    values: Array
    intervals: Array
    pairs: Array
    # NaN for a pair that was not tested.
    p_adjusted: Array
    beats: Array
    order: Array
    ranks: Array
    clusters: Array
    procedure: Procedure
    basis: Basis
    precision: Precision

    @cached_property
    def standings(self) -> list[Standing]:
        columns = (self.values, self.intervals, self.ranks, self.clusters)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        standings = []
        for value, (low, high), (best, worst), cluster in rows:
            if cluster:
                interval = None if math.isnan(low) else (low, high)
                standings.append(Standing(value, interval, (best, worst), cluster))
            else:
                standings.append(Standing(None, None, None, None))
        return standings

    def figures(self, a: int, b: int) -> Iterator[float | None]:
        """A pair's difference, p, adjusted p and effect size."""
        p, _, effect, _ = self.pairs.item(a, b)
        gap = self.values.item(a) - self.values.item(b)
        precision = self.precision
        figures = (
            precision.score(gap, self.metric.decimals),
            precision.p(p),
            precision.p(self.p_adjusted.item(a, b)),
            precision.effect(effect),
        )
        return map(optional, figures)

    def starts_cluster(self, above: int, system: int) -> bool:
        """Whether a line falls between the two. None falls above a system without a score."""
        return bool(self.clusters[system] > self.clusters[above])

    @cached_property
    def unranked(self) -> int:
        return int(np.isnan(self.values).sum())

    @cached_property
    def tested_pairs(self) -> int:
        return int((~np.isnan(self.p_adjusted)).sum()) // 2

    @property
    def untested_pairs(self) -> int:
        """How many pairs of systems that have a score were not tested."""
        ranked = len(self.values) - self.unranked
        return ranked * (ranked - 1) // 2 - self.tested_pairs

    @cached_property
    def detectable(self) -> float | None:
        """The typical difference between neighbours that one test detects with 80% power."""
        return self._detectable(self.order[:-1], self.order[1:], self.procedure.alpha)

    @cached_property
    def detectable_when_corrected(self) -> float | None:
        """`detectable` at Bonferroni's level, the strictest that any correction asks."""
        if self.procedure.correction == "none" or self.tested_pairs < 2:
            return None
        level = self.procedure.alpha / self.tested_pairs
        return self._detectable(self.order[:-1], self.order[1:], level)

    def detectable_between(self, a: int, b: int) -> float | None:
        return self._detectable(np.array([a]), np.array([b]), self.procedure.alpha)

    def _detectable(self, first: Array, second: Array, alpha: float) -> float | None:
        errors = self.pairs["error"][first, second]
        errors = errors[(errors > 0) & ~np.isnan(self.p_adjusted[first, second])]
        if not len(errors) or self.procedure.test not in TESTS_OF_KNOWN_POWER:
            return None
        units = self.basis.units
        if units and units.are_worth_few and units.worth < FEWEST_TESTABLE:
            return None
        difference = detectable_difference(float(np.median(errors)), alpha, units)
        return self.precision.score(difference, self.metric.decimals)


def rank(
    metric: Description,
    values: Array,
    intervals: Array,
    pairs: Array,
    procedure: Procedure,
    basis: Basis = _AS_GIVEN,
    precision: Precision = EXACT,
) -> Ranking:
    """Rank the systems that have a score. The others get no rank, and no win or loss."""
    values, intervals = precision.scores(values, metric), precision.scores(intervals, metric)
    count = len(values)
    is_scored = ~np.isnan(values)
    merits = values * metric.sign
    order = np.argsort(-merits, kind="stable")

    p_adjusted = np.full((count, count), np.nan)
    if basis.is_tested:
        tested = ~np.tri(count, dtype=bool) & is_scored & is_scored[:, None]
        p_adjusted[tested] = p_adjusted.T[tested] = adjust(pairs["p"][tested], procedure.correction)
    is_ahead = merits[:, None] > merits
    # A test whose direction contradicts the scores gives no win.
    beats = is_ahead & (pairs["lead"] * metric.sign > 0) & (p_adjusted < procedure.alpha)

    if basis == SYSTEM_LEVEL:
        best = worst = 1 + is_ahead.sum(axis=0)
    else:
        best, worst = 1 + beats.sum(axis=0), is_scored.sum() - beats.sum(axis=1)
    return Ranking(
        metric=metric,
        values=values,
        intervals=intervals,
        pairs=pairs,
        p_adjusted=p_adjusted,
        beats=beats,
        order=order,
        ranks=np.column_stack([best, worst]) * is_scored[:, None],
        clusters=_clusters(beats, order[: is_scored.sum()]),
        procedure=procedure,
        basis=basis,
        precision=precision,
    )


def _clusters(beats: Array, ranked: Array) -> Array:
    """Each system's cluster, from 1. `ranked` lists those that have one, best first."""
    clusters = np.zeros(len(beats), int)
    places = np.arange(len(ranked))
    if len(ranked):
        # A line falls below a place if nothing down to there fails to beat something further down.
        unbeaten = ~beats.take(ranked, axis=0).take(ranked, axis=1) * places
        lines = np.maximum.accumulate(unbeaten.max(axis=1)) == places
        clusters[ranked] = 1 + lines.cumsum() - lines
    return clusters
