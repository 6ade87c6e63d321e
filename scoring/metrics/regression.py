"""Correlations and errors of predicted numbers, equal to SciPy's."""

import numpy as np

from scoring import kernels
from scoring.arrays import Array, ratio
from scoring.metrics.contract import Aggregator, Kind, MeanMetric, Metric
from scoring.metrics.corpus import Output, References
from scoring.metrics.scale import Scale
from scoring.metrics.ties import Ties
from scoring.metrics.values import gold_numbers, output_numbers


class NumberMetric(Metric):
    kind = Kind.REGRESSION
    scale = Scale.RAW

    def prepare(self, references: References) -> Array:
        return references.derive(gold_numbers)


class Mae(NumberMetric, MeanMetric):
    name = "mae"
    title = "MAE"
    higher_is_better = False

    def score_segments(self, prepared: Array, output: Output) -> Array:
        return np.asarray(np.abs(output.derive(output_numbers) - prepared))


class Rmse(Mae):
    name = "rmse"
    title = "RMSE"

    def score_segments(self, prepared: Array, output: Output) -> Array:
        return super().score_segments(prepared, output) ** 2

    def from_totals(self, totals: Array) -> Array:
        return np.asarray(np.sqrt(np.maximum(super().from_totals(totals), 0)))


class Correlation(NumberMetric):
    """A correlation of predicted numbers with the gold. Rows: prediction, gold."""

    scale = Scale.CORRELATION
    pooled = True
    undefined_reason = "The output or the gold is constant."

    def statistics(self, prepared: Array, output: Output) -> Array:
        return np.column_stack([output.derive(output_numbers), prepared])

    def positions(self, values: Array) -> Array:
        """Where the values lie on the scale that the correlation looks at."""
        return np.asarray(Ties(values).below(np.ones((1, len(values))))[0])

    def segment_scores(self, statistics: Array) -> Array:
        """1 less half the squared gap between the standardized values. The mean is r, or rho."""
        ours, gold = (_standardized(self.positions(column)) for column in statistics.T)
        return np.asarray(1 - (ours - gold) ** 2 / 2)


def _standardized(values: Array) -> Array:
    spread = values.std() if np.ptp(values) else 0
    return ratio(values - values.mean(), spread, np.nan)


def _weighted_correlation(ours: Array, gold: Array, weights: Array) -> Array:
    total = weights.sum(axis=1)
    # Measured from an item that counts, a constant is exactly zero and nothing large cancels.
    anchor = weights.argmax(axis=1)[:, None]
    ours, gold = (
        side - np.take_along_axis(np.broadcast_to(side, weights.shape), anchor, axis=1)
        for side in (ours, gold)
    )
    for side in (ours, gold):
        side -= ratio(np.vecdot(weights, side), total)[:, None]
    weighted = weights * ours
    spreads = np.sqrt(np.vecdot(weighted, ours)) * np.sqrt(np.vecdot(weights * gold, gold))
    return np.clip(ratio(np.vecdot(weighted, gold), spreads, np.nan), -1, 1)


class Pearson(Correlation):
    name = "pearson"
    title = "Pearson"

    def positions(self, values: Array) -> Array:
        return values

    def aggregator(self, statistics: Array) -> Aggregator:
        ours, gold = np.ascontiguousarray(statistics.T)
        return lambda weights: _weighted_correlation(ours, gold, weights)


class Spearman(Correlation):
    name = "spearman"
    title = "Spearman"

    def aggregator(self, statistics: Array) -> Aggregator:
        ours, gold = map(Ties, statistics.T)
        return lambda weights: _weighted_correlation(
            ours.below(weights), gold.below(weights), weights
        )


class Kendall(Correlation):
    """Kendall's tau-b."""

    name = "kendall"
    title = "Kendall"

    def aggregator(self, statistics: Array) -> Aggregator:
        ours, gold = map(Ties, statistics.T)
        ranks = gold.group[ours.order]

        def aggregate(weights: Array) -> Array:
            ordered = np.ascontiguousarray(weights.take(ours.order, axis=1), float)
            balance = kernels.concordance.concordance(ours.starts, ranks, ordered)
            our_pairs, gold_pairs = (
                (weights.sum(axis=1) ** 2 - (side.totals(weights) ** 2).sum(axis=1)) / 2
                for side in (ours, gold)
            )
            return ratio(balance, np.sqrt(our_pairs * gold_pairs), np.nan)

        return aggregate
