"""Appraise's export, of ratings given to single sentences or within documents."""

import re

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import columns
from scoring.readers.judgments.columns import Found
from scoring.readers.judgments.draft import FROM_ZERO_IN_DOCUMENTS, Draft, Numbering
from scoring.readers.judgments.joining import number_of, paragraph_of
from scoring.readers.numbers import NUMBER
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

_FIRST_COLUMNS = ("annotator", "system", "segment", "type", "source", "target", "score")
_HEADINGS = {"type": ["itemtype"], "flag": ["isdocscore", "iscompletedocument"], "end": ["timeend"]}
_RATINGS, _CONTROLS = ("TGT", "CHK"), ("BAD", "REF")
_FLAGS = {"True", "False", "TRUE", "FALSE", "true", "false"}
# WMT22 showed a part of each document, and names it by its first and last segment, from 1.
_EXCERPT = re.compile(r"(.+)#(\d{1,9})-\d{1,9}")


def find_columns(sheet: Sheet) -> Found:
    """Nothing, if it is not Appraise's."""
    # pandas saves its index in front, without a heading.
    start = 1 if sheet.header and not sheet.header[0] else 0
    cells = sheet.columns[start:]
    if len(cells) >= len(_FIRST_COLUMNS) and "TGT" in cells[3]:
        roles = [*_FIRST_COLUMNS, *_later_columns(cells[len(_FIRST_COLUMNS) :])]
        found = dict(zip(roles, range(start, len(sheet.columns)), strict=False))
        return {role: at for role, at in found.items() if role != "start"}
    found = columns.named(sheet, _HEADINGS)
    if "type" in found and "TGT" in sheet.columns[found["type"]]:
        return columns.by_heading(sheet, {}) | found
    return {}


def _later_columns(cells: list[list[str]]) -> list[str]:
    if len(cells) >= 2 and not _FLAGS.isdisjoint(cells[1]):
        has_spans = len(cells) > 2 and not NUMBER.fullmatch(cells[2][0])
        return ["document", "flag", *["spans"] * has_spans, "start", "end"]
    if cells and cells[0][0] and not NUMBER.fullmatch(cells[0][0]):
        raise InputError(
            "It starts as Appraise's export does. After the score, that has the times, or a"
            " document and True or False."
        )
    return []


def read(sheet: Sheet, found: Found, test_set: TestSet, choices: Choices) -> Draft:
    found = columns.with_chosen(found, sheet, choices.columns)
    for role in ("annotator", "segment", "type", "score"):
        if role not in found:
            raise columns.unclear(role, sheet.headings)
    level = "document" if "document" in found else "sentence"
    draft = columns.draft_of(f"Appraise's export, {level} level", sheet, found, test_set, choices)
    draft.criterion = "ESA" if "spans" in found else "DA"
    draft.leave_out(draft.rows.type.isin(_CONTROLS), "quality control")
    draft.refuse_rows(~draft.rows.type.isin(_RATINGS), "type", "It is TGT, CHK, BAD or REF.")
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
    draft.leave_out(is_tutorial | has("segment", "tutorial") & ~is_paragraph(), "tutorial")
    draft.leave_out(has("document", "#incomplete", "#dup"), "filler document")
    draft.leave_out(draft.rows.document == "canary", "canary")
    if "flag" in draft.rows:
        draft.refuse_rows(~draft.rows.flag.isin(_FLAGS), "flag", "It is True or False.")
        # WMT25, whose items name a paragraph, sets the flag on every row.
        is_flagged = draft.each("flag", lambda flag: flag.lower() == "true", bool)
        draft.leave_out(is_flagged & ~is_paragraph(), "score of a whole document")


def _keep_latest(draft: Draft) -> None:
    """Within a document, an annotator can go back and change a rating."""
    if "end" in draft.rows:
        times = pd.to_numeric(draft.rows.end, errors="coerce")
        if times.isna().any():  # Perhaps they have decimal commas, which take longer to read.
            times = pd.Series(draft.numbers("end"))
        draft.rows = draft.rows.iloc[np.argsort(times.to_numpy(), kind="stable")]
    same = ["annotator", "system", "segment", "document", "type"]
    draft.leave_out(draft.rows.duplicated(same, keep="last"), "rated again by the same annotator")


def _number_in_documents(draft: Draft) -> None:
    excerpts = {name: _EXCERPT.fullmatch(name) for name in draft.rows.document.unique()}
    parts = {name: found.groups() for name, found in excerpts.items() if found}
    if not parts:
        # WMT24's ESA counts lines from 0.
        draft.numbering = Numbering(0 if "spans" in draft.rows else None)
        return
    fix = "The other rows count within a document written as in name#1-11."
    draft.refuse_rows(~draft.rows.document.isin(list(parts)), "document", fix)
    items = draft.each("segment", number_of, int)
    draft.refuse_rows(items < 0, "segment", fix)
    draft.rows["segment"] = items + draft.each(
        "document", lambda name: int(parts[name][1]) - 1, int
    )
    draft.rows["document"] = draft.each("document", lambda name: parts[name][0])
    draft.numbering = FROM_ZERO_IN_DOCUMENTS
