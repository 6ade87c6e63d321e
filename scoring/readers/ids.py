"""Which column of a table holds the ids."""

from collections.abc import Iterator, Sequence

from scoring.readers import headings
from scoring.readers.headings import ends_in_id, simplified
from scoring.readers.label_sets import holds_marks
from scoring.readers.numbers import is_fraction
from scoring.readers.options import NO_COLUMN, Purpose
from scoring.readers.sheets import Sheet


def index_column(sheet: Sheet) -> int | None:
    """The row numbers or names that pandas and R put first, without a heading."""
    is_index = sheet.header and len(sheet.header) > 1 and not simplified(sheet.header[0])
    return 0 if is_index else None


def id_column(sheet: Sheet, purpose: Purpose) -> int | None:
    """The named column, or else the first that a rule gives, or else the index column."""
    named = purpose.options.column("id")
    if named == NO_COLUMN and named not in sheet.headings and purpose.role != "output":
        return None
    if named and purpose.role == "reference":
        return sheet.required(named, "id")
    if len(sheet.columns) == 1:
        return None
    taken = {index_column(sheet), *map(sheet.named, purpose.options.columns.get(purpose.role, ()))}
    # A template has its ids first, even if the task gives that number to the output column.
    taken.discard(sheet.find(["id"]) if purpose.role == "output" else None)
    free = [at for at in range(len(sheet.columns)) if at not in taken]
    return next((at for at in _by_rule(sheet, free, purpose) if at in free), index_column(sheet))


def _by_rule(sheet: Sheet, free: list[int], purpose: Purpose) -> Iterator[int | None]:
    """What each rule gives, the most certain first."""
    named = purpose.options.column("id")
    expected = purpose.expected
    # A number counts the columns of the references, if those have ids.
    if not (named.isdecimal() and expected.keys):
        yield sheet.named(named)
    yield sheet.find(filter(None, [simplified(expected.headings.id), "id"]))
    yield from (at for at in free if expected.has_ids(sheet.sample(at)))
    ending_in_id = [
        at for at in free if ends_in_id(sheet.headings[at]) and mostly_differ(sheet.sample(at))
    ]
    if len(ending_in_id) == 1:
        yield ending_in_id[0]
    yield sheet.find(headings.IDS)
    first = 0 if index_column(sheet) is None else 1
    other_roles = (*headings.USUAL, *headings.GROUPS)
    is_unknown = simplified(sheet.headings[first]) not in other_roles
    if (
        is_unknown
        and first + 1 < len(sheet.columns)
        and look_like_ids(sheet.sample(first), purpose)
    ):
        yield first


def look_like_ids(values: Sequence[str], purpose: Purpose) -> bool:
    """Whether they mostly differ, and are single words but no fractions.

    Beside text they also need a digit, since a list of words has all the rest.
    """
    are_words = not any(len(value.split()) > 1 or is_fraction(value) for value in values)
    are_marks = purpose.kind == "multilabel" and holds_marks(values)
    with_digits = sum(any(map(str.isdecimal, value[:100])) for value in values)
    may_be_text = purpose.is_text and 2 * with_digits <= len(values)
    return mostly_differ(values) and are_words and not are_marks and not may_be_text


def mostly_differ(values: Sequence[str]) -> bool:
    """Whether most values differ. Not all need to, so that a repeated id is named as such."""
    return 2 * len(set(values)) > len(values)
