"""Whether a text is a table or plain lines, and which separator it has."""

import re

from scoring.errors import InputError
from scoring.readers import doubts
from scoring.readers.delimited import SEPARATORS, find_separator, first_lines
from scoring.readers.headings import USUAL, simplified
from scoring.readers.ids import look_like_ids
from scoring.readers.label_sets import holds_marks
from scoring.readers.options import Purpose

_TWO_NUMBERS = re.compile(r"[+−-]?\d++,\d++(?:[eE][+-]?\d++)?")


def table_separator(text: str, stated: str, purpose: Purpose) -> str | None:
    """The separator, or None if each line is one item. `stated` is csv, tsv or empty."""
    lines = first_lines(text)
    # Prose is full of commas, so only a tab makes a table of it unasked.
    is_prose = purpose.is_text and not stated and not purpose.options.column(purpose.role)
    if is_prose and not any("\t" in line for line in lines):
        return None
    if purpose.is_text and purpose.role != "source":
        doubts.refuse_fairseq(lines)
    separator = find_separator(text)
    if separator is None:
        # Rows may be uneven by mistake, which is then named.
        marks = SEPARATORS if stated else "\t"
        return next((mark for mark in marks if _has_usual_header(lines, mark, purpose)), None)
    if separator != "\t" and is_prose:
        return None
    if separator == "," and purpose.is_numeric and _has_decimal_commas(lines, purpose):
        return None
    return separator if _is_table(lines, separator, stated, purpose) else None


def _is_table(lines: list[str], separator: str, stated: str, purpose: Purpose) -> bool:
    """Whether a mark that is equally frequent in the lines divides columns."""
    is_column_named = purpose.role == "reference" and purpose.options.column("reference")
    if is_column_named or _has_usual_header(lines, separator, purpose):
        return True
    if separator == "\t":
        if purpose.role == "source" and not stated:
            return _starts_with_ids(lines, separator, purpose)
        return bool(stated) or any("\t" in line.strip() for line in lines)
    if purpose.is_text:
        return stated == "csv" or (bool(stated) and _starts_with_ids(lines, separator, purpose))
    if purpose.kind == "multilabel":
        has_ids = stated == "csv" and _starts_with_ids(lines, separator, purpose)
        return has_ids or _has_columns_of_marks(lines, separator)
    # In Cause-Effect(e1,e2), the comma is part of the label.
    starts = (line.partition(separator)[0] for line in lines)
    if any(start.count("(") != start.count(")") for start in starts):
        return False
    return bool(stated) or _starts_with_ids(lines, separator, purpose)


def _starts_with_ids(lines: list[str], separator: str, purpose: Purpose) -> bool:
    starts = [line.partition(separator)[0].strip('" ') for line in lines if separator in line]
    return look_like_ids(starts[1:] or starts, purpose)


def _has_usual_header(lines: list[str], separator: str, purpose: Purpose) -> bool:
    """Whether one of the first rows has a usual or named heading, among short cells."""
    names = {*USUAL, *map(simplified, purpose.options.named_headings())}
    for line in lines[:3]:
        cells = line.split(separator, 200)
        are_short = len(cells) > 1 and all(len(cell) < 40 for cell in cells)
        if are_short and any(simplified(cell) in names for cell in cells):
            return True
    return False


def _has_columns_of_marks(lines: list[str], separator: str) -> bool:
    """Whether a row of labels stands above rows of 0 and 1."""
    first, *rest = (holds_marks(line.split(separator, 200)) for line in lines)
    return bool(rest) and all(rest) and not first


def _has_decimal_commas(lines: list[str], purpose: Purpose) -> bool:
    """Whether `0,53` is one number, rather than the id 0 with the value 53."""
    rows = [line.strip() for line in lines if "," in line]
    if not all(map(_TWO_NUMBERS.fullmatch, rows)):
        return False
    wholes = [row.partition(",")[0] for row in rows]
    has_others = any("," not in line for line in lines)
    if has_others or 2 * len(set(wholes)) <= len(wholes):
        return True
    if len(rows) >= 10 and len(set(wholes)) == len(wholes) and _are_ids(wholes, purpose):
        return False
    raise InputError(
        "A line of two numbers around a comma may be an id with its value, or one number with a"
        " decimal comma. Add a header (id,score), or write decimal points."
    )


def _are_ids(wholes: list[str], purpose: Purpose) -> bool:
    """Whether they are the test set's ids, or row numbers."""
    last = purpose.expected.length or len(wholes)
    are_rows = all(each.isdecimal() and len(each) < 10 and int(each) <= last for each in wholes)
    return are_rows or purpose.expected.has_ids(wholes)
