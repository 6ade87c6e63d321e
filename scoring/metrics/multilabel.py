"""The classification metrics for a set of labels on each item, as on indicator matrices."""

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics import classification
from scoring.metrics.classes import Classes, class_table, renumbered
from scoring.metrics.classification import ClassAverage, Counts, LabelMetric
from scoring.metrics.contract import Kind, MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Explanation
from scoring.metrics.label_lists import Labelled, gold_sets, output_sets
from scoring.metrics.tallied import TalliedMetric
from scoring.metrics.tallies import Outcome, item_counts, tally_rows


class SetMetric(LabelMetric):
    kind = Kind.MULTILABEL

    def classes(self, references: References) -> Classes:
        return references.derive(gold_sets, self.settings.labels)[0]

    def outcomes(self, output: Output) -> dict[Outcome, Labelled]:
        return output.derive(_outcomes, self.settings.labels)

    def conditions(self) -> dict[str, object]:
        # A declared label counts in a mean even if no item has it.
        declared = len(set(self.settings.labels))
        return {"kind": self.kind} | ({"labels": declared} if declared else {})

    def explain(self, prepared: Array, output: Output, statistics: Array) -> list[Explanation]:
        right, missed, added = (each.classes for each in self.outcomes(output).values())
        labels = self.classes(output.references).known.labels
        return [class_table(labels, np.r_[right, missed], np.r_[right, added], right)]


def _outcomes(output: Output, declared: tuple[str, ...]) -> dict[Outcome, Labelled]:
    classes, gold = output.references.derive(gold_sets, declared)
    ours = output.derive(output_sets, declared)
    # With room for one more class, which stands for every unknown one.
    width = len(classes.known.labels) + 1
    wanted, given = (side.items * width + np.maximum(side.classes, -1) for side in (gold, ours))
    is_right, is_given = np.isin(given, wanted), np.isin(wanted, given)
    return {
        Outcome.RIGHT: Labelled(ours.items[is_right], ours.classes[is_right]),
        Outcome.MISSED: Labelled(gold.items[~is_given], gold.classes[~is_given]),
        Outcome.ADDED: Labelled(ours.items[~is_right], ours.classes[~is_right]),
    }


class Accuracy(SetMetric, MeanMetric):
    """The share of items whose whole set is right."""

    name = "accuracy"
    title = "Accuracy"

    def score_segments(self, prepared: Array, output: Output) -> Array:
        scores = np.full(len(output.lines), 100.0)
        for outcome in (Outcome.MISSED, Outcome.ADDED):
            scores[self.outcomes(output)[outcome].items] = 0
        return scores


class ByLabel(SetMetric, TalliedMetric, ClassAverage):
    """A mean over labels. An item's own score is the Jaccard index of its two sets."""

    averages = (*ClassAverage.averages, "samples")

    def statistics(self, prepared: Array, output: Output) -> Array:
        return output.derive(_rows, self.settings.labels, self.chosen(output.references))

    def negatives(self, totals: Array, known: int) -> Array:
        items = totals[:, Outcome.ITEM].sum(axis=1, keepdims=True)
        negatives = items - totals[:, Outcome.RIGHT] - totals[:, Outcome.MISSED]
        # An unknown label is a class only where the output has it.
        negatives[:, known:] *= totals[:, Outcome.ADDED, known:] > 0
        return np.asarray(negatives)

    def included(self, counts: Counts) -> Array:
        """Every label of the task, as every column of a matrix."""
        return np.asarray(counts.gold + counts.negatives > 0)

    def segment_scores(self, statistics: Array) -> Array:
        right, missed, added, _ = item_counts(statistics)
        return 100 * ratio(right, right + missed + added, 1)


def _rows(output: Output, declared: tuple[str, ...], chosen: tuple[int, ...]) -> Array:
    classes = output.references.derive(gold_sets, declared)[0]
    size = len(output.lines)
    by_outcome = {
        outcome: (labelled.items, renumbered(labelled.classes, classes, chosen))
        for outcome, labelled in output.derive(_outcomes, declared).items()
    }
    by_outcome[Outcome.ITEM] = np.arange(size), np.full(size, len(classes.known.labels) - 1)
    return tally_rows(size, by_outcome)


class ByItem(SetMetric, MeanMetric, ClassAverage):
    """The mean of each item's own rate (`average=samples`). Rows: that rate, 1, its mistakes."""

    averages = ByLabel.averages
    pooled = False

    @property
    def title(self) -> str:
        return f"{self.rate_name} ({', '.join([self.average, *self.label])})"

    def _counts(self, output: Output) -> Counts:
        chosen = self.chosen(output.references)
        size = len(output.lines)
        right, missed, added = (
            np.bincount(items[np.isin(classes, chosen)] if chosen else items, minlength=size)
            for items, classes in self.outcomes(output).values()
        )
        label_count = len(chosen) or len(self.classes(output.references).known.labels)
        negatives = label_count - right - missed
        if not chosen:
            items, classes = self.outcomes(output)[Outcome.ADDED]
            negatives += np.bincount(items[classes < 0], minlength=size)
        return Counts(right, right + missed, right + added, negatives)

    def score_segments(self, prepared: Array, output: Output) -> Array:
        return 100 * self.rate(self._counts(output))

    def statistics(self, prepared: Array, output: Output) -> Array:
        right, gold, claimed, _ = self._counts(output)
        return np.column_stack([super().statistics(prepared, output), gold + claimed - 2 * right])

    def mistakes(self, statistics: Array) -> Array:
        return statistics[:, 2]


class Precision(ByLabel, classification.Precision):
    pass


class Recall(ByLabel, classification.Recall):
    pass


class Specificity(ByLabel, classification.Specificity):
    pass


class FMeasure(ByLabel, classification.FMeasure):
    pass


class Jaccard(ByLabel, classification.Jaccard):
    pass


class ItemPrecision(ByItem, classification.Precision):
    pass


class ItemRecall(ByItem, classification.Recall):
    pass


class ItemSpecificity(ByItem, classification.Specificity):
    pass


class ItemFMeasure(ByItem, classification.FMeasure):
    pass


class ItemJaccard(ByItem, classification.Jaccard):
    pass


# What each metric is on label sets: with a mean over labels, and with `average=samples`.
VARIANTS: dict[type, tuple[type[LabelMetric], type[LabelMetric]]] = {
    classification.Accuracy: (Accuracy, Accuracy),
    classification.Precision: (Precision, ItemPrecision),
    classification.Recall: (Recall, ItemRecall),
    classification.Specificity: (Specificity, ItemSpecificity),
    classification.FMeasure: (FMeasure, ItemFMeasure),
    classification.Jaccard: (Jaccard, ItemJaccard),
}
