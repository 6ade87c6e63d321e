"""The classification metrics for a tag on each word, pooled over all words."""

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics import classification
from scoring.metrics.classes import Classes, class_table, confusion_matrix, renumbered
from scoring.metrics.classification import LabelMetric
from scoring.metrics.contract import AdditiveMetric, Kind
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Explanation
from scoring.metrics.label_lists import GoldTags, gold_tags, output_tags
from scoring.metrics.tallied import TalliedMetric
from scoring.metrics.tallies import Outcome, item_counts, tally_rows


class TagMetric(LabelMetric):
    """A metric of a tag for each word.

    A line's own score is the share of its tags that are right.
    """

    kind = Kind.TAGGING
    undefined_reason = "No word has a tag to be scored."

    def gold(self, references: References) -> GoldTags:
        return references.derive(gold_tags, self.settings.labels, self.settings.unlabelled)

    def classes(self, references: References) -> Classes:
        return self.gold(references).classes

    def predicted(self, output: Output) -> Array:
        return output.derive(output_tags, self.settings.labels, self.settings.unlabelled)

    def conditions(self) -> dict[str, object]:
        unlabelled = self.settings.unlabelled
        return {"kind": self.kind} | ({} if unlabelled is None else {"unlabelled": (unlabelled,)})

    def explain(self, prepared: Array, output: Output, statistics: Array) -> list[Explanation]:
        return output.derive(_tables, self.settings.labels, self.settings.unlabelled)


def _tables(output: Output, declared: tuple[str, ...], unlabelled: str | None) -> list[Explanation]:
    classes = output.references.derive(gold_tags, declared, unlabelled).classes
    predicted = output.derive(output_tags, declared, unlabelled)
    labels, gold = classes.known.labels, classes.gold
    return [
        class_table(labels, gold, predicted, gold[gold == predicted]),
        confusion_matrix(labels, gold, predicted),
    ]


class Accuracy(TagMetric, AdditiveMetric):
    """The share of words whose tag is right. Rows: right tags, words."""

    name = "accuracy"
    title = "Accuracy"

    def statistics(self, prepared: Array, output: Output) -> Array:
        items = self.gold(output.references).items
        size = len(output.lines)
        right = np.bincount(items, prepared == self.predicted(output), size)
        return np.column_stack([right, np.bincount(items, minlength=size)])

    def from_totals(self, totals: Array) -> Array:
        return ratio(100 * totals[:, 0], totals[:, 1], np.nan)

    def mistakes(self, statistics: Array) -> Array:
        return np.asarray(statistics[:, 1] - statistics[:, 0])


class PooledTags(TagMetric, TalliedMetric):
    def statistics(self, prepared: Array, output: Output) -> Array:
        settings = self.settings
        return output.derive(
            _rows, settings.labels, settings.unlabelled, self.chosen(output.references)
        )

    def negatives(self, totals: Array, known: int) -> Array:
        gold = totals[:, Outcome.RIGHT] + totals[:, Outcome.MISSED]
        return np.asarray(gold.sum(axis=1, keepdims=True) - gold)

    def segment_scores(self, statistics: Array) -> Array:
        right, missed, *_ = item_counts(statistics)
        return ratio(100 * right, right + missed, np.nan)


def _rows(
    output: Output, declared: tuple[str, ...], unlabelled: str | None, chosen: tuple[int, ...]
) -> Array:
    tags = output.references.derive(gold_tags, declared, unlabelled)
    gold, predicted = (
        renumbered(side, tags.classes, chosen)
        for side in (tags.classes.gold, output.derive(output_tags, declared, unlabelled))
    )
    right = gold == predicted
    by_outcome = {
        Outcome.RIGHT: (tags.items[right], gold[right]),
        Outcome.MISSED: (tags.items[~right], gold[~right]),
        Outcome.ADDED: (tags.items[~right], predicted[~right]),
    }
    return tally_rows(len(output.lines), by_outcome)


class Precision(PooledTags, classification.Precision):
    pass


class Recall(PooledTags, classification.Recall):
    pass


class Specificity(PooledTags, classification.Specificity):
    pass


class FMeasure(PooledTags, classification.FMeasure):
    pass


class Mcc(PooledTags, classification.Mcc):
    pass


# What each classification metric is on a tagging task.
VARIANTS: dict[type, type[LabelMetric]] = {
    classification.Accuracy: Accuracy,
    classification.Precision: Precision,
    classification.Recall: Recall,
    classification.Specificity: Specificity,
    classification.FMeasure: FMeasure,
    classification.Mcc: Mcc,
}
