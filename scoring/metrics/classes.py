"""Gold and output labels as class numbers, and the tables that show where they differ."""

import hashlib
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, f_measure, ratio
from scoring.errors import InputError, quoted, refuse
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.values import KnownLabels, distinct_labels, gold_labels

MOST_CLASSES_IN_MATRIX = 40
MOST_CLASSES_IN_TABLE = 1000


@dataclass(frozen=True)
class Classes:
    known: KnownLabels
    gold: Array
    declared: bool


def gold_classes(references: References, declared: tuple[str, ...]) -> Classes:
    labels, codes = gold_labels(references)
    known = KnownLabels(declared or sorted(labels, key=_natural_order))
    indices = [known.index(label) for label in labels]
    undeclared = references.flagged(np.array([index is None for index in indices])[codes])
    refuse(
        (f"{place} of the reference has an undeclared label" for _, place in undeclared),
        "Declare every label, or none.",
    )
    return Classes(known, np.array(indices)[codes], bool(declared))


def output_classes(output: Output, declared: tuple[str, ...]) -> Array:
    """Each line's class. An unknown label gets a negative number, the same in every output."""
    classes = output.references.derive(gold_classes, declared)
    labels, codes = output.derive(distinct_labels)
    found = ((label, classes.known.index(label)) for label in labels)
    predicted = np.array([_unknown(label) if at is None else at for label, at in found])[codes]
    if declared:
        refuse(
            (
                f"{place} has the unknown label {quoted(labels[codes[at]])}"
                for at, place in output.references.flagged(predicted < 0)
            ),
            f"The labels are {', '.join(declared[:50])}.",
        )
    if (predicted < 0).all():
        raise InputError(
            f"No line holds a label of this task; the first is {quoted(labels[0])}."
            " Write one label on each line, and nothing else."
        )
    return predicted


def _unknown(label: str) -> int:
    # 48 bits, so that it survives as a float.
    return -1 - int.from_bytes(hashlib.blake2b(repr(label).encode(), digest_size=6).digest())


def _natural_order(label: str) -> tuple[int, str]:
    return (len(label) if label.isdecimal() else 100, label)


def class_tables(output: Output, declared: tuple[str, ...]) -> list[Explanation]:
    """The per-class table and the confusion matrix. Rare classes give way in a very large one."""
    classes = output.references.derive(gold_classes, declared)
    labels, gold = classes.known.labels, classes.gold
    predicted = output.derive(output_classes, declared)
    size = len(labels)
    support = np.bincount(gold, minlength=size)
    claimed = np.bincount(predicted[predicted >= 0], minlength=size)
    right = np.bincount(gold[gold == predicted], minlength=size)
    precision, recall = ratio(right, claimed), ratio(right, support)
    percentages = 100 * np.column_stack([precision, recall, f_measure(precision, recall)])
    by_frequency = np.argsort(-support, kind="stable")

    shown = np.sort(by_frequency[:MOST_CLASSES_IN_MATRIX])
    # The last entry is what an unknown label indexes.
    position = np.full(size + 1, len(shown))
    position[shown] = np.arange(len(shown))
    width = len(shown) + 1
    cells = position[gold] * width + position[np.maximum(predicted, -1)]
    matrix = np.bincount(cells, minlength=width**2).reshape(width, width)
    names = [labels[index] for index in shown] + ["(other)"]
    rows, columns = (width - (not edge.any()) for edge in (matrix[-1], matrix[:, -1]))
    return [
        Breakdown(
            "Classes",
            ["Class", "In the gold", "In the output", "Precision", "Recall", "F1"],
            [
                [labels[at], int(support[at]), int(claimed[at]), *percentages[at].tolist()]
                for at in np.sort(by_frequency[:MOST_CLASSES_IN_TABLE])
            ],
        ),
        Breakdown(
            "Confusion matrix",
            ["Gold \\ output", *names[:columns]],
            [[names[row], *matrix[row, :columns].tolist()] for row in range(rows)],
        ),
    ]
