"""Which format a file has."""

from scoring.errors import InputError, about
from scoring.readers.files import File, single, unpack
from scoring.readers.header import HeaderRule
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import appraise, comet, mqm, mt_metrics_eval, tables, wmt25
from scoring.readers.judgments.columns import KNOWN_HEADINGS
from scoring.readers.judgments.draft import Draft
from scoring.readers.judgments.finishing import Judgments, finish
from scoring.readers.limits import DEFAULT_LIMITS, Limits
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


def read_judgments(
    file: File, test_set: TestSet, choices: Choices | None = None, limits: Limits = DEFAULT_LIMITS
) -> Judgments:
    choices, members = choices or Choices(), unpack(file, limits)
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
    return _sheet(single(file, limits), limits).headings


def _sheet(file: File, limits: Limits) -> Sheet:
    return read_sheet(file, HeaderRule(KNOWN_HEADINGS, named=["system"]), limits)


def _read_table(file: File, test_set: TestSet, choices: Choices, limits: Limits) -> Draft:
    if mt_metrics_eval.FILE_NAME.search(file.name):
        return mt_metrics_eval.read(file, test_set, choices, limits)
    sheet = _sheet(file, limits)
    if found := appraise.find_columns(sheet):
        return appraise.read(sheet, found, test_set, choices)
    if found := mqm.find_columns(sheet, choices):
        return mqm.read(sheet, found, test_set, choices)
    return tables.read(sheet, test_set, choices)
