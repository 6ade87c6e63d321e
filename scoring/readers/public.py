"""A test set as participants may know it: in which order, and with which of its columns."""

import json
from collections.abc import Sequence
from dataclasses import replace
from xml.sax.saxutils import escape

from scoring.errors import InputError, quoted
from scoring.readers.files import File
from scoring.readers.giveaways import follows_order, restates
from scoring.readers.headings import TEXTS, simplified
from scoring.readers.plain import decode
from scoring.readers.testset import TestSet


def public_order(test_set: TestSet) -> list[int] | None:
    """The scored rows in the order that participants get, or None if it is that of the files.

    A table of gold labels or numbers may be sorted by them. So the order is that of the ids,
    shorter ones first, unless a source file of its own gives one that says nothing of the gold.
    """
    ids, kind = test_set.item_ids, test_set.kind
    if kind == "translation" or not ids:
        return None
    if test_set.source_is_alone and not follows_order(test_set.references[0], kind):
        return None
    every = _by_id([key for _, key in test_set.layout.keys or ()])
    if every == list(range(len(every))):
        return None
    return _by_id(ids) if test_set.layout.unlabelled else every


def _by_id(ids: list[str]) -> list[int]:
    return sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row]))


def in_order[Item](values: Sequence[Item], order: Sequence[int] | None) -> list[Item]:
    return list(values) if order is None else [values[row] for row in order]


def reordered(test_set: TestSet, order: Sequence[int]) -> TestSet:
    """The test set with its scored rows in the public `order`, and any others among them."""
    layout = test_set.layout
    every = _by_id([key for _, key in layout.keys or ()]) if layout.unlabelled else order
    return replace(
        test_set,
        layout=replace(
            layout,
            keys=layout.keys and in_order(layout.keys, every),
            source=layout.source and in_order(layout.source, every),
            unlabelled=frozenset(at for at, row in enumerate(every) if row in layout.unlabelled),
        ),
        references=[in_order(lines, order) for lines in test_set.references],
        documents=test_set.documents and in_order(test_set.documents, order),
        columns={name: in_order(values, order) for name, values in test_set.columns.items()},
        source_columns={
            name: in_order(values, every) for name, values in test_set.source_columns.items()
        },
    )


def safe_columns(test_set: TestSet) -> list[str]:
    """The source's columns that do not restate the gold."""
    return [
        name
        for name, values in test_set.source_columns.items()
        if not any(
            restates(name, test_set.layout.scored_only(values), gold, test_set.kind)
            for gold in test_set.references
        )
    ]


def offered_columns(test_set: TestSet, picked: Sequence[str]) -> list[str]:
    """Which of a source table's columns participants get.

    If none is picked, a source file that holds nothing else goes out whole. Otherwise the column
    that is named as the source does or, of a source file, one that is plainly called the text.
    """
    if not picked and test_set.layout.source is None:
        return []
    safe = safe_columns(test_set)
    if picked:
        return [name for name in picked if name in safe]
    if test_set.options.column("source") and not test_set.source_is_alone:
        named = {name for each in test_set.readings for name in each.columns.get("source", ())}
        return [name for name in safe if name in named]
    return [name for name in safe if test_set.source_is_alone or simplified(name) in TEXTS]


def can_go_out_as_it_is(file: File, test_set: TestSet) -> bool:
    """Whether the source file, unpacked, holds nothing unread that may be a secret."""
    if not test_set.source_is_alone or file.is_workbook:
        # A workbook has hidden sheets, comments and formulas.
        return False
    reading, layout = test_set.readings[-1], test_set.layout
    if "titles" in reading.left_out or (layout.format == "trn" and b";;" in file.data):
        return False
    width = sum(len(table.columns) for table in test_set.tables if table.role == "source")
    if width > len(safe_columns(test_set)) + ("id" in reading.columns):
        return False
    # WMT's files have much that is not read and that participants need, such as prompts.
    return not (layout.documents and _quotes_a_reference(decode(file.data), test_set))


def _quotes_a_reference(text: str, test_set: TestSet) -> bool:
    """Whether one of some long references is in the text, as in a comment or under any key."""
    source = "\n".join(test_set.source or ())
    long = [line for lines in test_set.references for line in lines if len(line) >= 20]
    sample = [line for line in long[:: len(long) // 50 + 1] if line not in source]
    return any(
        spelling in text
        for line in sample
        for spelling in {
            line,
            escape(line),
            json.dumps(line)[1:-1],
            json.dumps(line, ensure_ascii=False)[1:-1],
        }
    )


def require_columns(test_set: TestSet, picked: Sequence[str]) -> None:
    safe = safe_columns(test_set) if picked else []
    for name in picked:
        if name not in safe:
            is_gold = name in (*test_set.source_columns, *test_set.headings.values)
            problem = "gives the gold away" if is_gold else "is not one that can be handed out"
            choices = ", ".join(map(quoted, safe)) or "none"
            raise InputError(f"The source column {quoted(name)} {problem}. There are: {choices}.")
