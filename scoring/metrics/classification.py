"""Accuracy, precision, recall, specificity, F-measure and MCC, equal to scikit-learn's."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError, quoted
from scoring.metrics.classes import Classes, class_tables, gold_classes, output_classes, renumbered
from scoring.metrics.contract import Aggregator, Kind, MeanMetric, Metric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Explanation
from scoring.metrics.scale import Scale


class Counts(NamedTuple):
    """Weighted counts, as weightings × classes."""

    right: Array
    gold: Array
    claimed: Array
    negatives: Array


class LabelMetric(Metric):
    kind = Kind.CLASSIFICATION

    def classes(self, references: References) -> Classes:
        return references.derive(gold_classes, self.settings.labels)

    def chosen(self, references: References) -> tuple[int, ...]:
        """The classes that the metric is about; none, if it is about all."""
        return ()

    def prepare(self, references: References) -> Array:
        self.chosen(references)  # A label that the task lacks is an error at once.
        return self.classes(references).gold

    def predicted(self, output: Output) -> Array:
        return output.derive(output_classes, self.settings.labels)

    def explain(self, prepared: Array, output: Output, statistics: Array) -> list[Explanation]:
        return output.derive(class_tables, self.settings.labels)


class Accuracy(LabelMetric, MeanMetric):
    name = "accuracy"
    title = "Accuracy"

    def score_segments(self, prepared: Array, output: Output) -> Array:
        return np.asarray(100.0 * (prepared == self.predicted(output)))


class ConfusionMetric(LabelMetric):
    """A metric of the counts in a confusion matrix.

    Rows: gold class, output class. An item's own score is 100 if it is right, else 0.
    """

    pooled = True

    @abstractmethod
    def from_counts(self, counts: Counts) -> Array: ...

    def statistics(self, prepared: Array, output: Output) -> Array:
        rows = np.column_stack([prepared, self.predicted(output)])
        references = output.references
        return renumbered(rows, self.classes(references), self.chosen(references)).astype(float)

    def segment_scores(self, statistics: Array) -> Array:
        return np.asarray(100.0 * (statistics[:, 0] == statistics[:, 1]))

    def fewest_classes(self) -> int:
        return 1

    def aggregator(self, statistics: Array) -> Aggregator:
        gold, predicted = np.ascontiguousarray(statistics.T, np.int64)
        size = max(gold.max() + 1, predicted.max() + 1, self.fewest_classes())
        unknown = predicted < 0
        predicted[unknown] = size + np.unique(predicted[unknown], return_inverse=True)[1]
        size = max(size, predicted.max() + 1)
        # A wrong item falls in its gold class's bin, a right one in the bin `size` further on.
        outcomes = gold + size * (gold == predicted)

        def aggregate(weights: Array) -> Array:
            wrong, right = np.split(_tally(outcomes, weights, 2 * size), 2, axis=1)
            in_gold = right + wrong
            negatives = in_gold.sum(axis=1, keepdims=True) - in_gold
            counts = Counts(right, in_gold, _tally(predicted, weights, size), negatives)
            return self.from_counts(counts)

        return aggregate


def _tally(bins: Array, weights: Array, size: int) -> Array:
    return np.array([np.bincount(bins, row, size) for row in weights])


class Mcc(ConfusionMetric):
    name = "mcc"
    title = "MCC"
    scale = Scale.CORRELATION

    def from_counts(self, counts: Counts) -> Array:
        total = counts.gold.sum(axis=1)
        covariance = counts.right.sum(axis=1) * total - (counts.gold * counts.claimed).sum(axis=1)
        gold, claimed = (total**2 - (side**2).sum(axis=1) for side in (counts.gold, counts.claimed))
        return ratio(covariance, np.sqrt(gold * claimed))


@dataclass(frozen=True)
class ClassAverage(ConfusionMetric):
    """A rate for each class, averaged over the chosen ones or over all that occur."""

    average: str = "macro"
    label: tuple[str, ...] = ()

    averages: ClassVar[tuple[str, ...]] = ("macro", "micro", "weighted")

    def __post_init__(self) -> None:
        self.require("average", *self.averages)

    @abstractmethod
    def rate(self, counts: Counts) -> Array: ...

    @property
    def rate_name(self) -> str:
        return self.name.capitalize()

    @property
    def title(self) -> str:
        average = [] if len(self.label) == 1 else [self.average]
        return f"{self.rate_name} ({', '.join([*average, *self.label])})"

    def fewest_classes(self) -> int:
        return len(self.label)

    def chosen(self, references: References) -> tuple[int, ...]:
        known = self.classes(references).known
        chosen = []
        for label in self.label:
            index = known.index(label)
            if index is None:
                raise InputError(f"The task has no label {quoted(label)}.")
            if index in chosen:
                raise InputError(f"The label {quoted(label)} is chosen twice.")
            chosen.append(index)
        return tuple(chosen)

    def included(self, counts: Counts) -> Array:
        """The classes that a mean runs over when none is chosen."""
        return np.asarray(counts.gold + counts.claimed > 0)

    def from_counts(self, counts: Counts) -> Array:
        if self.label:
            counts = Counts(*(count[:, : len(self.label)] for count in counts))
        included = self.included(counts) | bool(self.label)
        if self.average == "micro":
            return 100 * self.rate(Counts(*((count * included).sum(axis=1) for count in counts)))
        shares = counts.gold if self.average == "weighted" else included
        return 100 * ratio((self.rate(counts) * shares).sum(axis=1), shares.sum(axis=1))


class Precision(ClassAverage):
    name = "precision"

    def rate(self, counts: Counts) -> Array:
        return ratio(counts.right, counts.claimed)


class Recall(ClassAverage):
    name = "recall"

    def rate(self, counts: Counts) -> Array:
        return ratio(counts.right, counts.gold)


class Specificity(ClassAverage):
    name = "specificity"

    def rate(self, counts: Counts) -> Array:
        return ratio(counts.negatives - (counts.claimed - counts.right), counts.negatives)


@dataclass(frozen=True)
class FMeasure(ClassAverage):
    beta: float = 1.0

    name = "f"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_between("beta", 0, 100)

    @property
    def rate_name(self) -> str:
        return f"F{self.beta:g}"

    def rate(self, counts: Counts) -> Array:
        return ratio((1 + self.beta**2) * counts.right, self.beta**2 * counts.gold + counts.claimed)


@dataclass(frozen=True)
class Jaccard(ClassAverage):
    """Intersection over union. It is for label sets only, and scored in `multilabel`."""

    average: str = "samples"

    name = "jaccard"
    kind = Kind.MULTILABEL

    def rate(self, counts: Counts) -> Array:
        # As in SemEval-2018 Task 1, an item that rightly has no label is wholly right.
        if_empty = self.average == "samples"
        return ratio(counts.right, counts.gold + counts.claimed - counts.right, if_empty)
