"""Refusal of an output whose further columns show that its rows were joined to the wrong items."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NoReturn

from scoring.errors import InputError, quoted
from scoring.readers.headings import simplified
from scoring.readers.options import option
from scoring.readers.testset import TestSet

_Column = Sequence[Hashable]
# Names that no heading can have, since headings are stripped.
_SOURCE = " source text"
_ROWS_FROM_0 = " rows from 0"
_ROWS_FROM_1 = " rows from 1"


def require_same_order(columns: Mapping[str, list[str]], test_set: TestSet, joined: str) -> None:
    """Refuse a column that has the values of one of the test set's, but beside other items.

    `columns` are in the order in which the output was `joined`. After a join by id, only a column
    with the same heading can speak against it.
    """
    known = {name: test_set.layout.scored_only(each) for name, each in _known(test_set, joined)}
    by_heading = {simplified(name): name for name in test_set.source_columns}
    namesakes = {}
    for name in columns:
        if (simple := simplified(name)) in by_heading:
            namesakes[name] = by_heading[simple]
    for heading, ours in columns.items():
        names = [namesakes[heading]] if heading in namesakes else []
        if joined != "by id" and not any(_has_same_values(ours, known[name]) for name in names):
            names = list(known)
        twins = [name for name in names if _has_same_values(ours, known[name])]
        if twins and ours not in [known[name] for name in twins]:
            id_column = heading if twins[0] in (_ROWS_FROM_0, _ROWS_FROM_1) else twins[0]
            _refuse([heading], "" if id_column == _SOURCE else id_column)
    # Together, columns such as user and film can tell items apart, though none does alone.
    if len(namesakes) > 1:
        our_rows = list(zip(*(columns[name] for name in namesakes), strict=True))
        their_rows = list(zip(*(known[name] for name in namesakes.values()), strict=True))
        if our_rows != their_rows and _has_same_values(our_rows, their_rows):
            _refuse(list(namesakes), "")


def _known(test_set: TestSet, joined: str) -> list[tuple[str, list[str]]]:
    """The columns of the test set that an output may carry along."""
    layout = test_set.layout
    known = list(test_set.source_columns.items())
    if joined != "by id" and layout.source:
        known.append((_SOURCE, [line.strip() for line in layout.source]))
    if joined == "by position" and not layout.keys and not test_set.options.column("id"):
        numbers = list(map(str, range(layout.length + 1)))
        known += [(_ROWS_FROM_0, numbers[:-1]), (_ROWS_FROM_1, numbers[1:])]
    return known


def _has_same_values(ours: _Column, theirs: _Column) -> bool:
    if len(ours) != len(theirs) or ours[0] not in theirs:
        return False
    # A column of few values may be hidden gold, about which nothing is to be said.
    values = set(ours)
    return 2 * len(values) > len(ours) and values == set(theirs)


def _refuse(headings: list[str], id_column: str) -> NoReturn:
    which = " and ".join(map(quoted, headings[:5]))
    join = option(f"--column id={id_column.removeprefix('column ')[:40]}", "id column")
    raise InputError(
        f"By {which}, its rows are in another order than the test set's. If they are not, remove"
        " that column. If they are, put them in order"
        + (f", or join on it with {join}." if id_column else ".")
    )
