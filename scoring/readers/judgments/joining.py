"""Which line of the test set each judgment is about."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError, quoted, refuse
from scoring.readers.judgments.draft import FROM_ZERO_IN_DOCUMENTS, Draft
from scoring.readers.numbers import whole_number
from scoring.readers.testset import TestSet

ID_SEPARATOR = "_#_"
# Ids that name no line are hashed to above this, where no line number is.
_NOT_A_LINE = 2**40
_NOWHERE = -1
_IN_A_SUITE = -2


class Join(NamedTuple):
    # The number that the file gives the first segment; None if its ids name no lines.
    first_segment: int | None
    description: str


class _Way(NamedTuple):
    """A way to count segments. Given counts from 0, `lines` says where each is."""

    description: str
    lines: Callable[[Array], Array]


def number_of(text: object) -> int:
    """The whole number that a text spells, or -1."""
    digits = whole_number(str(text))
    return int(digits) if digits.isdecimal() and len(digits) < 12 else -1


def paragraph_of(item: object) -> tuple[str, int] | None:
    """The document and the paragraph in one of WMT25's ids, `document_#_paragraph`."""
    document, _, paragraph = str(item).rpartition(ID_SEPARATOR)
    return (document, number_of(paragraph)) if document and number_of(paragraph) >= 0 else None


def resolve_documents(draft: Draft) -> bool:
    """Give documents the test set's names, and return whether it has any of them."""
    known = {*(draft.test_set.documents or ()), *draft.test_set.layout.documents}
    # Marot's files add the language pair after a colon.
    names = {
        name: name if name in known else name.rpartition(":")[0]
        for name in draft.rows.document.unique()
    }
    names = {name: short for name, short in names.items() if short and short in known}
    if names:
        draft.rows["document"] = draft.each("document", lambda name: names.get(name, name))
    return bool(names)


def join(draft: Draft) -> Join:
    """Turn `segment` into the line from 0 or, if it names none, into some other number."""
    if all(map(paragraph_of, draft.rows.segment.unique())):
        places = draft.each("segment", paragraph_of)
        draft.rows["document"], draft.rows["segment"] = zip(*places, strict=True)
        draft.numbering = FROM_ZERO_IN_DOCUMENTS
    has_documents = "document" in draft.rows
    are_known = has_documents and bool(draft.test_set.documents) and resolve_documents(draft)
    if are_known:
        _keep_scored_documents(draft)
    numbers = draft.each("segment", number_of, int)
    if (numbers < 0).mean() >= 0.5:
        return _by_ids(draft)
    draft.refuse_rows(numbers < 0, "segment", "The other rows have whole numbers there.")
    firsts = _possible_firsts(draft, numbers)
    if are_known:
        ways = list(_ways_with_documents(draft))
    elif has_documents and (draft.numbering.in_documents or _are_in_several_documents(draft)):
        return _unjoined(
            draft, "its numbers count within documents that the test set does not have"
        )
    else:
        ways = list(_ways_to_count_lines(draft.test_set))
    for way in ways:
        lines = {first: way.lines(numbers - first) for first in firsts}
        if fitting := [first for first in firsts if (lines[first] != _NOWHERE).all()]:
            first = _settle(fitting, draft, numbers)
            draft.rows["segment"] = lines[first]
            draft.leave_out(lines[first] == _IN_A_SUITE, "test suite")
            return Join(
                first, f"Segment numbers start at {first}. Rows are joined by {way.description}."
            )
    if are_known:
        _refuse_misfits(draft, [way.lines(numbers - first) for way in ways for first in firsts])
    return _unjoined(draft, f"its numbers go beyond the test set's {draft.test_set.size:,} lines")


def _keep_scored_documents(draft: Draft) -> None:
    suites = [name for name, each in draft.test_set.layout.documents.items() if each.suite]
    draft.leave_out(draft.rows.document.isin(suites), "test suite")
    is_unknown = ~draft.rows.document.isin(set(draft.test_set.documents or ()))
    if draft.choices.is_metric:
        draft.leave_out(is_unknown, "document not in the test set")
    else:
        unknown = draft.rows.document[is_unknown.to_numpy()].unique()
        refuse(
            (f"document {quoted(name, 100)} is not in the test set" for name in unknown),
            "Its other documents are. Check that the file is meant for this test set.",
        )
    draft.require_rows()


def _possible_firsts(draft: Draft, numbers: Array) -> list[int]:
    chosen = draft.numbering.first if draft.numbering.is_fixed else draft.choices.first_segment
    if chosen is not None and numbers.min() < chosen:
        raise InputError("It has a segment 0, so its numbers cannot start at 1.")
    return [0, 1] if chosen is None else [chosen]


def _settle(fitting: list[int], draft: Draft, numbers: Array) -> int:
    first = fitting[0] if len(fitting) == 1 else draft.numbering.first
    if first is None:
        option = ""
        if draft.choices.is_metric:
            option = " (with mtscore's --outside, --outside-first-segment)"
        raise InputError(
            f"Its segment numbers, {numbers.min():,} to {numbers.max():,}, could count from 0 or"
            f" from 1. Say which with --first-segment{option}, or in the preview."
        )
    return first


def _at(values: Array, positions: Array) -> Array:
    is_inside = (positions >= 0) & (positions < len(values))
    return np.where(is_inside, values[np.where(is_inside, positions, 0)], _NOWHERE)


def _ways_to_count_lines(test_set: TestSet) -> Iterator[_Way]:
    yield _Way("line number", lambda counts: _at(np.arange(test_set.size), counts))
    if test_set.layout.length > test_set.size:
        lines = np.full(test_set.layout.length, _IN_A_SUITE)
        lines[list(test_set.layout.scored)] = np.arange(test_set.size)
        yield _Way("line number, test suites included", lambda counts: _at(lines, counts))


def _ways_with_documents(draft: Draft) -> Iterator[_Way]:
    """The ways to count segments, each of which puts a row in its own document or nowhere."""
    of_line, names = pd.factorize(np.array(draft.test_set.documents, object))
    of_row = pd.Index(names).get_indexer(draft.rows.document)

    def checked(lines: Callable[[Array], Array]) -> Callable[[Array], Array]:
        def in_own_document(counts: Array) -> Array:
            at = lines(counts)
            return np.where(_at(of_line, at) == of_row, at, _NOWHERE)

        return in_own_document

    if not draft.numbering.in_documents:
        for way in _ways_to_count_lines(draft.test_set):
            yield _Way(f"document and {way.description}", checked(way.lines))
    by_document = np.argsort(of_line, kind="stable")
    starts = np.searchsorted(of_line[by_document], of_row)
    yield _Way(
        "document and number within it", checked(lambda counts: _at(by_document, starts + counts))
    )


def _refuse_misfits(draft: Draft, attempts: Sequence[Array]) -> None:
    closest = min(attempts, key=lambda lines: int((lines == _NOWHERE).sum()))
    refuse(
        (
            f"line {line} has segment {row.segment} of document {quoted(row.document, 100)}"
            for line, row in draft.rows[closest == _NOWHERE].iterrows()
        ),
        "The test set has no such segment. Check that the file is meant for it.",
    )


def _are_in_several_documents(draft: Draft) -> bool:
    return bool(draft.rows[["segment", "document"]].drop_duplicates().segment.duplicated().any())


def _by_ids(draft: Draft) -> Join:
    """Join ids that are not numbers to those of a test set that is a table, if they fit."""
    lines = {name: at for at, name in enumerate(draft.test_set.item_ids)}
    row_lines = draft.each("segment", lambda name: lines.get(name, _NOWHERE), int)
    if (row_lines == _NOWHERE).any():
        return _unjoined(draft, "its ids are neither line numbers nor the test set's")
    draft.rows["segment"] = row_lines
    return Join(1, "Segments are joined by the test set's ids.")


def _unjoined(draft: Draft, reason: str) -> Join:
    ids = draft.each("segment", lambda name: whole_number(str(name)))
    if "document" in draft.rows:
        ids = draft.rows.document.to_numpy(object) + ":" + ids
    draft.rows["segment"] = unjoined_ids(ids)
    return Join(None, f"Segments are not joined to the test set: {reason}.")


def unjoined_ids(texts: Array) -> Array:
    """Numbers that are equal for equal texts, also between files, and are no line's."""
    return np.asarray((pd.util.hash_array(texts) >> np.uint64(2)).astype(np.int64) | _NOT_A_LINE)
