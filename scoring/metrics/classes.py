"""Gold and output labels as class numbers, and the tables that show where they differ."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, f_measure, ratio
from scoring.errors import InputError, quoted, refuse
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.specs import join_labels
from scoring.metrics.values import KnownLabels, distinct_labels, gold_labels

MOST_CLASSES_IN_MATRIX = 40
MOST_CLASSES_IN_TABLE = 1000


@dataclass(frozen=True)
class Classes:
    known: KnownLabels
    gold: Array
    declared: bool


class LabelUses(NamedTuple):
    """The distinct labels of a text; and for each use of one, its index and its item."""

    labels: list[str]
    codes: Array
    items: Array

    def only(self, mask: Array) -> LabelUses:
        codes = self.codes[mask]
        is_used = np.bincount(codes, minlength=len(self.labels)) > 0
        labels = list(compress(self.labels, is_used))
        return LabelUses(labels, (is_used.cumsum() - 1)[codes], self.items[mask])

    def flagged(self, references: References, mask: Array) -> Iterator[tuple[int, str]]:
        """Each item's first use in the mask, and what a message calls the item."""
        indices = np.flatnonzero(mask)
        for use in map(int, indices[np.diff(self.items[indices], prepend=-1) > 0]):
            yield use, references.place(int(self.items[use]))


def gold_classes(references: References, declared: tuple[str, ...]) -> Classes:
    uses = LabelUses(*gold_labels(references), np.arange(references.segments))
    return classes_of_gold(references, uses, declared)


def output_classes(output: Output, declared: tuple[str, ...]) -> Array:
    classes = output.references.derive(gold_classes, declared)
    uses = LabelUses(*output.derive(distinct_labels), np.arange(len(output.lines)))
    fix = "Write one label on each line, and nothing else."
    return classes_of_output(output.references, uses, classes, fix)


def classes_of_gold(references: References, uses: LabelUses, declared: tuple[str, ...]) -> Classes:
    known = KnownLabels(declared or sorted(uses.labels, key=_natural_order))
    gold = _numbered(uses, known)
    undeclared = uses.flagged(references, gold < 0)
    refuse(
        (f"{place} of the reference has an undeclared label" for _, place in undeclared),
        "Declare every label, or none.",
    )
    return Classes(known, gold, bool(declared))


def classes_of_output(references: References, uses: LabelUses, classes: Classes, fix: str) -> Array:
    """Each label's class. An unknown label gets a negative number, the same in every output."""
    predicted = _numbered(uses, classes.known)
    if classes.declared:
        refuse(
            (
                f"{place} has the unknown label {quoted(uses.labels[uses.codes[at]])}"
                for at, place in uses.flagged(references, predicted < 0)
            ),
            f"The labels are {join_labels(classes.known.labels[:50])}.",
        )
    if uses.labels and (predicted < 0).all():
        raise InputError(
            f"No line holds a label of this task; the first is {quoted(uses.labels[0])}. {fix}"
        )
    return predicted


def _numbered(uses: LabelUses, known: KnownLabels) -> Array:
    indices = ((label, known.index(label)) for label in uses.labels)
    numbers = np.array([_unknown(label) if at is None else at for label, at in indices], np.int64)
    return np.asarray(numbers[uses.codes])


def renumbered(numbers: Array, classes: Classes, chosen: tuple[int, ...]) -> Array:
    """Class numbers with the chosen classes first, so that a metric's rows alone identify them."""
    if not chosen:
        return numbers
    places = np.argsort(list(dict.fromkeys([*chosen, *range(len(classes.known.labels))])))
    return np.where(numbers < 0, numbers, places[np.maximum(numbers, 0)])


def _unknown(label: str) -> int:
    # 48 bits, so that it survives as a float.
    return -1 - int.from_bytes(hashlib.blake2b(repr(label).encode(), digest_size=6).digest())


def _natural_order(label: str) -> tuple[int, str]:
    return (len(label) if label.isdecimal() else 100, label)


def class_tables(output: Output, declared: tuple[str, ...]) -> list[Explanation]:
    classes = output.references.derive(gold_classes, declared)
    labels, gold = classes.known.labels, classes.gold
    predicted = output.derive(output_classes, declared)
    return [
        class_table(labels, gold, predicted, gold[gold == predicted]),
        confusion_matrix(labels, gold, predicted),
    ]


def _commonest(support: Array, most: int) -> Array:
    return np.sort(np.argsort(-support, kind="stable")[:most])


def class_table(labels: list[str], gold: Array, predicted: Array, agreed: Array) -> Breakdown:
    """Each class's counts and rates. Rare classes give way in a very large table."""
    support, claimed, right = (
        np.bincount(side, minlength=len(labels))
        for side in (gold, predicted[predicted >= 0], agreed)
    )
    precision, recall = ratio(right, claimed), ratio(right, support)
    percentages = 100 * np.column_stack([precision, recall, f_measure(precision, recall)])
    return Breakdown(
        "Classes",
        ["Class", "In the gold", "In the output", "Precision", "Recall", "F1"],
        [
            [labels[at], int(support[at]), int(claimed[at]), *percentages[at].tolist()]
            for at in _commonest(support, MOST_CLASSES_IN_TABLE)
        ],
    )


def confusion_matrix(labels: list[str], gold: Array, predicted: Array) -> Breakdown:
    shown = _commonest(np.bincount(gold, minlength=len(labels)), MOST_CLASSES_IN_MATRIX)
    # The last entry is what an unknown label indexes.
    position = np.full(len(labels) + 1, len(shown))
    position[shown] = np.arange(len(shown))
    width = len(shown) + 1
    cells = position[gold] * width + position[np.maximum(predicted, -1)]
    matrix = np.bincount(cells, minlength=width**2).reshape(width, width)
    names = [labels[index] for index in shown] + ["(other)"]
    rows = width if matrix[-1].any() else width - 1
    columns = width if matrix[:, -1].any() else width - 1
    return Breakdown(
        "Confusion matrix",
        ["Gold \\ output", *names[:columns]],
        [[names[row], *matrix[row, :columns].tolist()] for row in range(rows)],
    )
