"""A test set as participants may know it: in which order, and with which of its columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from scoring.errors import InputError, quoted
from scoring.readers.giveaways import follows_order, restates
from scoring.readers.items import TEXTS
from scoring.readers.sheets import simplified
from scoring.readers.testset import TestSet

Item = TypeVar("Item")


def public_order(test_set: TestSet) -> list[int] | None:
    """The rows in the order that participants get, or None if that is the order of the files.

    A table of gold labels or numbers may be sorted by them. So the order is that of the ids,
    shorter ones first, unless a source file of its own gives one that says nothing of the gold.
    """
    ids, kind = test_set.item_ids, test_set.kind
    if kind == "translation" or not ids:
        return None
    if test_set.source_is_alone and not follows_order(test_set.references[0], kind):
        return None
    order = sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row]))
    return None if order == list(range(len(ids))) else order


def in_order(values: Sequence[Item], order: Sequence[int] | None) -> list[Item]:
    return list(values) if order is None else [values[row] for row in order]


def reordered(test_set: TestSet, order: Sequence[int]) -> TestSet:
    """A test set that was read from a table, with its rows in another order."""
    layout = test_set.layout
    return replace(
        test_set,
        layout=replace(
            layout,
            keys=layout.keys and in_order(layout.keys, order),
            source=layout.source and in_order(layout.source, order),
        ),
        references=[in_order(lines, order) for lines in test_set.references],
        documents=test_set.documents and in_order(test_set.documents, order),
        columns={name: in_order(values, order) for name, values in test_set.columns.items()},
        source_columns={
            name: in_order(values, order) for name, values in test_set.source_columns.items()
        },
    )


def safe_columns(test_set: TestSet) -> list[str]:
    """The source's columns that do not restate the gold."""
    gold, columns = test_set.references[0], test_set.source_columns.items()
    return [name for name, values in columns if not restates(values, gold, test_set.kind)]


def offered_columns(test_set: TestSet, picked: Sequence[str]) -> list[str]:
    """Which of a source table's columns participants get.

    If none is picked, a file that holds nothing else goes out whole. Of any other, only a column
    that is plainly called the text does.
    """
    safe = safe_columns(test_set)
    if picked:
        return [name for name in picked if name in safe]
    return [name for name in safe if test_set.source_is_alone or simplified(name) in TEXTS]


def require_columns(test_set: TestSet, picked: Sequence[str]) -> None:
    safe = safe_columns(test_set)
    for name in picked:
        if name not in safe:
            is_gold = name in test_set.source_columns
            problem = "gives the gold away" if is_gold else "is not one that can be handed out"
            choices = ", ".join(map(quoted, safe)) or "none"
            raise InputError(f"The source column {quoted(name)} {problem}. There are: {choices}.")
