"""Tables of ratings, verdicts or scores, among them WMT's direct assessment and metric scores."""

import numpy as np
import pandas as pd

from scoring.errors import InputError
from scoring.readers.headings import simplified
from scoring.readers.judgment_choices import Choices
from scoring.readers.judgments import columns, controls
from scoring.readers.judgments.columns import CRITERIA, RoleColumns
from scoring.readers.judgments.draft import NO_SCORE, Draft, Numbering, is_score
from scoring.readers.numbers import whole_number
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

_WMT_HEADINGS = {name: (name,) for name in ("rawscr", "n")}
# Our own headings for a line number, and those of WMT's direct assessment and Google's MQM.
_FROM_ONE = ("segment", "line", "linenumber", "sid", "segid", "globalsegid")
_OUTCOMES = {
    "win": 100,
    "better": 100,
    "tie": 0,
    "same": 0,
    "equal": 0,
    "draw": 0,
    "loss": -100,
    "lose": -100,
    "worse": -100,
}
# In front of the heading of a criterion that has a column of its own.
_SCORE_OF = "score of "


def read(sheet: Sheet, test_set: TestSet, choices: Choices) -> Draft:
    draft = columns.draft_of("a table", sheet, _find_columns(sheet, choices), test_set, choices)
    # Bare systems and scores are as in mt-metrics-eval, where they might be those of documents.
    draft.is_complete = not sheet.header and not choices.columns and "segment" not in draft.rows
    draft.numbering = Numbering(1 if _heading(draft, "segment") in _FROM_ONE else None)
    for _, cells in draft.further_columns():
        if controls.are_types(cells.unique()):
            draft.rows["type"] = cells.to_numpy()
            controls.leave_out_controls(draft)
    if "score" not in draft.rows:
        _read_criteria(draft)
    elif "type" in draft.columns:
        _read_wmt_ratings(draft)
    elif _heading(draft, "score") in ("zscr", "zscore", "z"):
        _read_z_scores(draft)
    else:
        _read_scores(draft)
    return draft


def _heading(draft: Draft, role: str) -> str:
    return simplified(draft.columns.get(role, ""))


def _find_columns(sheet: Sheet, choices: Choices) -> RoleColumns:
    headings = sheet.headings
    chosen = dict(choices.columns)
    if not sheet.header:
        role_columns = columns.with_chosen(_by_position(sheet, chosen), sheet, chosen)
    else:
        if choices.is_metric:
            for heading in headings:
                if heading.casefold() == choices.name.casefold():
                    chosen.setdefault("score", heading)
        role_columns = columns.by_heading(sheet, chosen)
        role_columns = columns.with_named(role_columns, sheet, _WMT_HEADINGS, chosen)
        if "system" in role_columns and simplified(headings[role_columns["system"]]) == "sysid":
            role_columns = columns.with_named(role_columns, sheet, {"type": ["type"]}, chosen)
        # In WMT's table of metric scores, the id is the submission's.
        if sheet.find(["isconstrained"]) is None:
            role_columns = columns.with_named(role_columns, sheet, {"segment": ["id"]}, chosen)
        if "score" not in role_columns:
            role_columns |= _criteria(sheet, role_columns, choices.is_metric)
    if "system" in role_columns and not any(role.startswith("score") for role in role_columns):
        raise columns.unclear("score", headings)
    return role_columns


def _by_position(sheet: Sheet, chosen: dict[str, str]) -> RoleColumns:
    if len(sheet.columns) == 2:
        return {"system": 0, "score": 1}
    if len(sheet.columns) != 3:
        return {}
    if not chosen and not whole_number(sheet.columns[1][0]).isdecimal():
        raise InputError(
            "It has no header, and could be system, segment and score, or domain, system and"
            " score. For the first, choose the segment's column: --column segment=2, or in the"
            " preview. Scores of domains are not read; give those of segments or systems."
        )
    return {"system": 0, "segment": 1, "score": 2}


def _criteria(sheet: Sheet, role_columns: RoleColumns, is_metric: bool) -> RoleColumns:
    """The columns of numbers that are named as criteria, or else the only other one of numbers."""
    numeric = {
        at: simplified(heading)
        for at, heading in enumerate(sheet.header or ())
        if at not in role_columns.values()
        and simplified(heading) not in ("", "id")
        and all(map(is_score, sheet.columns[at][:100]))
    }
    scored = [at for at, name in numeric.items() if name in CRITERIA and not is_metric]
    if not scored and len(numeric) == 1:
        scored = list(numeric)
    return {_SCORE_OF + sheet.headings[at]: at for at in scored}


def _read_criteria(draft: Draft) -> None:
    """Read a table with a column for each criterion, as in adequacy and fluency."""
    names = [role.removeprefix(_SCORE_OF) for role in draft.columns if role.startswith(_SCORE_OF)]
    parts = [draft.rows.assign(raw=draft.numbers(_SCORE_OF + name)) for name in names]
    if len(names) > 1:
        parts = [part.assign(criterion=name) for part, name in zip(parts, names, strict=True)]
    draft.rows, draft.criterion = pd.concat(parts), names[0]


def _read_wmt_ratings(draft: Draft) -> None:
    draft.format, draft.criterion = "WMT's direct assessment, by rating", "DA"
    controls.leave_out_controls(draft)
    scores = draft.numbers()
    # WMT publishes this layout twice: with scores of 0 to 100, and standardized.
    draft.rows["z" if (scores < 0).any() else "raw"] = scores


def _read_z_scores(draft: Draft) -> None:
    draft.format, draft.criterion = "a table of z-scores", "DA"
    draft.rows["z"] = draft.numbers()
    if "rawscr" in draft.rows:
        draft.rows["raw"] = draft.numbers("rawscr")
    if _heading(draft, "score") == "zscr" and "n" in draft.rows:
        draft.rows["ratings"] = np.nan_to_num(draft.numbers("n"))


def _read_scores(draft: Draft) -> None:
    heading = _heading(draft, "score")
    answers = {text.lower() for text in draft.rows.score.unique()} - set(NO_SCORE)
    if answers and answers <= set(_OUTCOMES):
        scores = draft.each("score", lambda text: _OUTCOMES.get(text.lower(), np.nan), float)
        draft.kind = "pairwise"
    else:
        scores = draft.numbers()
        is_verdict = heading in ("judgment", "judgement", "outcome", "preference")
        if is_verdict and (scores == -1).any() and set(scores[~np.isnan(scores)]) <= {-1, 0, 1}:
            scores, draft.kind = 100 * scores, "pairwise"
    draft.rows["raw"] = scores
    if draft.kind == "pairwise":
        draft.format, draft.criterion = "a table of wins, ties and losses", "Pairwise"
    elif heading == "mqmavgscore":
        draft.criterion = "MQM"
