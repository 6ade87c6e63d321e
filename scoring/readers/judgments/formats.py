"""Which format a file has."""

import re

from scoring.errors import InputError, about
from scoring.readers.files import File, unpack
from scoring.readers.flat_json import json_sheet
from scoring.readers.header import HeaderRule
from scoring.readers.json_rows import json_rows
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import appraise, comet, mqm, score_files, tables, wmt25
from scoring.readers.judgments.columns import KNOWN_HEADINGS
from scoring.readers.judgments.draft import Draft
from scoring.readers.judgments.finishing import Judgments, finish
from scoring.readers.limits import DEFAULT_LIMITS, Budget, Limits
from scoring.readers.plain import decode
from scoring.readers.sheets import Sheet, read_sheet
from scoring.readers.testset import TestSet

# The formats of tools that write a file for each system or run, and how each starts.
_OF_SEVERAL_FILES = (
    (wmt25.START, wmt25.read),
    (comet.JSON_START, comet.read_json),
    (comet.PRINTED_LINE, comet.read_printed),
)
_START_CHARACTERS = 100_000
_JSON_ROWS = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')


def read_judgments(
    file: File, test_set: TestSet, choices: Choices | None = None, limits: Limits = DEFAULT_LIMITS
) -> Judgments:
    choices = choices or Choices()
    members = _unpacked(file, limits)
    with about(file.name):
        start = "" if members[0].is_workbook else decode(members[0].data)[:_START_CHARACTERS]
        for pattern, read in _OF_SEVERAL_FILES:
            if pattern.search(start):
                return finish(read(members, test_set, choices, limits))
        if len(members) > 1:
            raise InputError(
                f"It holds {len(members)} files. Only the scores of comet-score and WMT25 may be in"
                " several; give other files one at a time."
            )
        return finish(_read_table(members[0], test_set, choices, limits))


def read_headings(file: File, limits: Limits = DEFAULT_LIMITS) -> list[str]:
    first, *others = _unpacked(file, limits)
    return [] if others else _sheet(first, limits).headings


def _unpacked(file: File, limits: Limits) -> list[File]:
    """Unpack a file, with a tighter limit on its lines than other files have.

    A row of judgments costs as much as any table's, even where only a space parts its fields.
    """
    budget = Budget.for_packed(file.data, limits)
    members = unpack(file, limits, budget)
    if budget.lines > budget.most_marks:
        raise InputError(
            f"{file.name}: It unpacks to more than {budget.most_marks:,} lines, the limit for"
            " packed judgments of its size. If that many are meant, send it unpacked."
        )
    return members


def _sheet(file: File, limits: Limits) -> Sheet:
    if not file.is_workbook and _JSON_ROWS.match(text := decode(file.data)):
        return json_sheet(json_rows(text, limits, numbers_as_text=True), kind="")
    return read_sheet(file, HeaderRule(KNOWN_HEADINGS, named=["system"]), limits)


def _read_table(file: File, test_set: TestSet, choices: Choices, limits: Limits) -> Draft:
    is_score_file = score_files.FILE_NAME.search(file.name)
    if is_score_file and (draft := score_files.read(file, test_set, choices, limits)):
        return draft
    sheet = _sheet(file, limits)
    if role_columns := appraise.find_columns(sheet, choices):
        return appraise.read(sheet, role_columns, test_set, choices)
    if role_columns := mqm.find_columns(sheet, choices):
        return mqm.read(sheet, role_columns, test_set, choices)
    return tables.read(sheet, test_set, choices)
