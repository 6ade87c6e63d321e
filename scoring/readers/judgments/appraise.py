"""Appraise's export, of ratings given to single sentences or within documents."""

import re

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.readers.headings import simplified
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import columns, controls
from scoring.readers.judgments.columns import RoleColumns
from scoring.readers.judgments.draft import FROM_ZERO_IN_DOCUMENTS, Draft, Numbering
from scoring.readers.judgments.joining import number_of, paragraph_of
from scoring.readers.numbers import NUMBER
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

_FIRST_COLUMNS = ("annotator", "system", "segment", "type", "source_lang", "target_lang", "score")
_HEADINGS = {"type": ["itemtype"], "flag": ["isdocscore", "iscompletedocument"], "end": ["timeend"]}
_CLOCK = re.compile(r"[\d./-]{6,10}[ T]\d\d?:\d\d.{0,20}")
_FLAGS = {"True", "False", "TRUE", "FALSE", "true", "false"}
# WMT22 showed a part of each document, and names it by its first and last segment, from 1.
_EXCERPT = re.compile(r"(.+)#(\d{1,9})-\d{1,9}")


def find_columns(sheet: Sheet, choices: Choices) -> RoleColumns:
    """The column of each role, or nothing if the table is not Appraise's."""
    # pandas saves its index in front, without a heading.
    start = 1 if sheet.header and not sheet.header[0] else 0
    cells = sheet.columns[start:]
    if len(cells) >= len(_FIRST_COLUMNS) and "TGT" in cells[3] and _is_in_order(sheet, start):
        roles = [*_FIRST_COLUMNS, *_later_columns(cells[len(_FIRST_COLUMNS) :])]
        role_columns = dict(zip(roles, range(start, len(sheet.columns)), strict=False))
        return {role: at for role, at in role_columns.items() if role != "start"}
    role_columns = columns.with_named({}, sheet, _HEADINGS, {})
    if "flag" in role_columns:
        role_columns = columns.with_named(role_columns, sheet, {"type": ["type"]}, {})
    if "type" in role_columns and "TGT" in sheet.columns[role_columns["type"]]:
        return columns.by_heading(sheet, choices.columns) | role_columns
    return {}


def _is_in_order(sheet: Sheet, start: int) -> bool:
    """Whether no heading puts a role elsewhere than Appraise does."""
    headings = (sheet.header or [])[start:]
    return all(
        simplified(heading) not in names or role == expected
        for heading, expected in zip(headings, _FIRST_COLUMNS, strict=False)
        for role, names in columns.HEADINGS.items()
    )


def _later_columns(cells: list[list[str]]) -> list[str]:
    are_times = [bool(NUMBER.fullmatch(each[0]) or _CLOCK.fullmatch(each[0])) for each in cells]
    if len(cells) >= 2 and not _FLAGS.isdisjoint(cells[1]):
        if len(cells) > 2 and not are_times[2]:
            return ["document", "flag", "spans", "start", "end"]
        return ["document", "flag", "start", "end"]
    if not cells or are_times[0] or not cells[0][0]:
        return []
    # The times, and the batch columns after them, come in twos.
    if len(cells) % 2 and all(are_times[1:3]):
        return ["document", "start", "end"]
    raise InputError(
        "It starts as Appraise's export does. After the score, that has the two times, and before"
        " them perhaps a document, or a document and True or False."
    )


def read(sheet: Sheet, role_columns: RoleColumns, test_set: TestSet, choices: Choices) -> Draft:
    role_columns = columns.with_chosen(role_columns, sheet, choices.columns)
    for role in ("annotator", "segment", "type", "score"):
        if role not in role_columns:
            raise columns.unclear(role, sheet.headings)
    level = "document" if "document" in role_columns else "sentence"
    draft = columns.draft_of(
        f"Appraise's export, {level} level", sheet, role_columns, test_set, choices
    )
    draft.criterion = "ESA" if "spans" in role_columns else "DA"
    controls.leave_out_controls(draft)
    if level == "sentence":
        draft.numbering = Numbering(1)
    else:
        _keep_ratings_of_segments(draft)
        _keep_latest(draft)
        _number_in_documents(draft)
    draft.rows["raw"] = draft.numbers()
    return draft


def _keep_ratings_of_segments(draft: Draft) -> None:
    def has(column: str, *words: str) -> Array:
        return draft.each(column, lambda text: any(word in text for word in words), bool)

    def is_paragraph() -> Array:
        return draft.each("segment", lambda item: bool(paragraph_of(item)), bool)

    is_tutorial = has("document", "tutorial") & has("system", "tutorial")
    draft.leave_out(is_tutorial | (has("segment", "tutorial") & ~is_paragraph()), "tutorial")
    draft.leave_out(has("document", "#incomplete", "#dup"), "filler document")
    draft.leave_out(draft.rows.document == "canary", "canary")
    if "flag" in draft.rows:
        draft.refuse_rows(~draft.rows.flag.isin(_FLAGS), "flag", "It is True or False.")
        # WMT25, whose items name a paragraph, sets the flag on every row.
        is_flagged = draft.each("flag", lambda flag: flag.lower() == "true", bool)
        draft.leave_out(is_flagged & ~is_paragraph(), "score of a whole document")


def _keep_latest(draft: Draft) -> None:
    """Keep an annotator's last rating of a segment, since one can go back and change it."""
    same = ["annotator", "system", "segment", "document", "type"]
    if "end" in draft.rows:
        draft.rows = draft.rows.iloc[np.argsort(_end_times(draft), kind="stable")]
    draft.leave_out(draft.rows.duplicated(same, keep="last"), "rated again by the same annotator")


def _end_times(draft: Draft) -> Array:
    times = pd.to_numeric(draft.rows.end, errors="coerce")
    if times.notna().all():
        return np.asarray(times)
    if not _CLOCK.fullmatch(draft.rows.end.iloc[0]):
        return draft.numbers("end")  # Perhaps they have decimal commas, which take longer to read.
    dates = pd.to_datetime(draft.rows.end, errors="coerce", utc=True, format="ISO8601")
    # In any other spelling, the day cannot be told from the month.
    draft.refuse_rows(dates.isna(), "end", "Write a time in seconds, or as 2025-12-31 23:59:59.")
    return np.asarray(dates.dt.tz_localize(None))


def _number_in_documents(draft: Draft) -> None:
    excerpts = {name: _EXCERPT.fullmatch(name) for name in draft.rows.document.unique()}
    parts = {name: excerpt.groups() for name, excerpt in excerpts.items() if excerpt}
    if not parts:
        # WMT24's ESA counts lines from 0.
        draft.numbering = Numbering(0 if "spans" in draft.rows else None)
        return
    fix = "The other rows count within a document written as in name#1-11."
    draft.refuse_rows(~draft.rows.document.isin(list(parts)), "document", fix)
    items = draft.each("segment", number_of, int)
    draft.refuse_rows(items < 0, "segment", fix)
    starts = draft.each("document", lambda name: int(parts[name][1]) - 1, int)
    draft.rows["segment"] = items + starts
    draft.rows["document"] = draft.each("document", lambda name: parts[name][0])
    draft.numbering = FROM_ZERO_IN_DOCUMENTS
