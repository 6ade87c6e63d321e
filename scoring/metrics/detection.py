"""Metrics of a ranking by confidence against binary gold labels."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError, quoted
from scoring.metrics.contract import Aggregator, Kind, Metric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Curve, Explanation
from scoring.metrics.scale import Scale
from scoring.metrics.ties import Ties
from scoring.metrics.values import KnownLabels, gold_labels, output_numbers

_POSITIVE = KnownLabels(["1", "true", "yes", "positive"])
_NEGATIVE = KnownLabels(["0", "-1", "false", "no", "negative"])
_CURVE_POINTS = 500


@dataclass(frozen=True)
class DetectionMetric(Metric):
    """A metric of how well confidence puts the positive items first.

    Rows: confidence, gold. `label` names the positive labels where the gold is not 1 and 0.
    """

    label: tuple[str, ...] = ()

    kind = Kind.DETECTION
    scale = Scale.FRACTION
    pooled = True
    undefined_reason = "The gold has no positive item."

    @abstractmethod
    def from_groups(self, positives: Array, items: Array) -> Array:
        """One score for each weighting.

        Both arguments are weightings × groups of tied items, the most confident group first.
        """

    def prepare(self, references: References) -> Array:
        labels, codes = gold_labels(references)
        if self.label:
            known = KnownLabels(labels)
            chosen = [known.index(label) for label in self.label]
            if None in chosen:
                raise InputError(f"The task has no label {quoted(self.label[chosen.index(None)])}.")
            return np.isin(codes, np.array(chosen))
        positive = np.array([_POSITIVE.index(label) is not None for label in labels])
        negatives = {_NEGATIVE.index(labels[index]) for index in np.flatnonzero(~positive)}
        if None in negatives or len(negatives) > 1:
            raise InputError(
                "The gold labels are not 1 and 0 (or -1), true and false, or yes and no."
                f" Name the positive one, as in {self.name}:label=spam."
            )
        return np.asarray(positive[codes])

    def statistics(self, prepared: Array, output: Output) -> Array:
        return np.column_stack([output.derive(output_numbers), prepared])

    def aggregator(self, statistics: Array) -> Aggregator:
        ties = Ties(-statistics[:, 0])
        gold = statistics[:, 1]
        return lambda weights: self.from_groups(ties.totals(weights * gold), ties.totals(weights))

    def segment_scores(self, statistics: Array) -> Array:
        """The share of the other class that an item is rightly ordered against (DeLong 1988)."""
        gold = statistics[:, 1]
        classes = np.stack([1 - gold, gold])
        below = ratio(Ties(statistics[:, 0]).below(classes), classes.sum(axis=1)[:, None], np.nan)
        return np.asarray(np.where(gold == 1, below[0], 1 - below[1]))

    def explain(self, prepared: Array, output: Output, statistics: Array) -> list[Explanation]:
        gold = statistics[:, 1]
        hits, misses = Ties(-statistics[:, 0]).totals(np.stack([gold, 1 - gold])).cumsum(axis=1)
        if not hits[-1] or not misses[-1]:
            return []
        recall, fallout = hits / hits[-1], misses / misses[-1]
        # Spread the points evenly along the ROC curve, whatever the balance of the classes.
        shown = np.unique(np.searchsorted(recall + fallout, np.linspace(0, 2, _CURVE_POINTS)))
        recalls, precisions = recall[shown].tolist(), (hits / (hits + misses))[shown].tolist()
        return [
            Curve(
                title="ROC curve",
                x_label="False positive rate",
                y_label="True positive rate",
                x=[0.0, *fallout[shown].tolist()],
                y=[0.0, *recalls],
            ),
            Curve(
                title="Precision-recall curve",
                x_label="Recall",
                y_label="Precision",
                x=recalls,
                y=precisions,
            ),
        ]


class RocAuc(DetectionMetric):
    name = "roc-auc"
    title = "ROC AUC"
    undefined_reason = "The gold has only one class."

    def from_groups(self, positives: Array, items: Array) -> Array:
        negatives = items - positives
        hits = positives.cumsum(axis=1)
        area = np.vecdot(negatives, hits) - np.vecdot(negatives, positives) / 2
        return ratio(area, hits[:, -1] * negatives.sum(axis=1), np.nan)


def _precisions(positives: Array, items: Array) -> tuple[Array, Array]:
    hits = positives.cumsum(axis=1)
    return hits / np.maximum(items.cumsum(axis=1), 1), hits


class AveragePrecision(DetectionMetric):
    name = "average-precision"
    title = "Average precision"

    def from_groups(self, positives: Array, items: Array) -> Array:
        precisions, hits = _precisions(positives, items)
        return ratio(np.vecdot(precisions, positives), hits[:, -1], np.nan)


class ElevenPointPrecision(DetectionMetric):
    name = "ap-11"
    title = "11-point average precision"

    def from_groups(self, positives: Array, items: Array) -> Array:
        precisions, hits = _precisions(positives, items)
        best_onward = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
        # In whole numbers, since 3 * 0.1 exceeds a recall of 0.3.
        reached = [np.searchsorted(10 * row, np.arange(11) * row[-1]) for row in hits]
        means = np.take_along_axis(best_onward, np.array(reached), axis=1).mean(axis=1)
        return np.where(hits[:, -1] > 0, means, np.nan)


class BreakEven(DetectionMetric):
    """Precision where it equals recall: at as many items as there are positives.

    A tie counts in part.
    """

    name = "break-even"
    title = "Break-even point"

    def from_groups(self, positives: Array, items: Array) -> Array:
        total = positives.sum(axis=1)
        room = total[:, None] - (items.cumsum(axis=1) - items)
        taken = np.clip(room / np.maximum(items, 1), 0, 1)
        return ratio(np.vecdot(taken, positives), total, np.nan)
