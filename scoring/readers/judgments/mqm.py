"""MQM: a row for each marked error, weighted as in Google's Marot unless the organizer says."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, quoted, refuse
from scoring.readers.headings import simplified
from scoring.readers.judgment_choices import Choices, require_sound_weights
from scoring.readers.judgments import columns
from scoring.readers.judgments.columns import RoleColumns
from scoring.readers.judgments.draft import Draft, Numbering
from scoring.readers.judgments.joining import resolve_documents
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

DEFAULT_WEIGHTS = {
    "critical": 5.0,
    "major": 5.0,
    "minor": 1.0,
    "trivial": 0.1,
    "neutral": 0.0,
    "no-error": 0.0,
    "minor:punctuation": 0.1,
    "non-translation": 25.0,
    "source issue": 0.0,
    "source error": 0.0,
    "reinterpretation": 0.0,
}
# Broad categories, such as Fluency. Beside one, an error type is a subcategory.
_BROAD_CATEGORIES = ["errorcategory", "dimension"]
_HEADINGS = {
    "severity": ["severity", "errorseverity"],
    "category": [*_BROAD_CATEGORIES, "category", "errortype"],
    "subcategory": ["subcategory", "errorsubcategory", "subtype", "errorsubtype"],
    "within": ["docsegid", "docid"],
    "segment": ["id"],
}
# Marot needs no header. The source and the translation are in between.
_MAROT_COLUMNS = {
    "system": 0,
    "document": 1,
    "within": 2,
    "segment": 3,
    "annotator": 4,
    "category": 7,
    "severity": 8,
}
_MOST_KINDS = 2000
_LONGEST_NAME = 200


def find_columns(sheet: Sheet, choices: Choices) -> RoleColumns:
    """The column of each role, or nothing if it is not a table of errors."""
    if not sheet.header:
        severities = set(sheet.columns[8]) if len(sheet.columns) > 8 else set()
        is_marot = any(severity.lower() in DEFAULT_WEIGHTS for severity in severities)
        role_columns = (
            columns.with_chosen(_MAROT_COLUMNS, sheet, choices.columns) if is_marot else {}
        )
        role_columns = role_columns or columns.with_chosen({}, sheet, choices.columns)
    elif sheet.find(_HEADINGS["severity"]) is None and "severity" not in choices.columns:
        return {}
    else:
        role_columns = columns.by_heading(sheet, choices.columns)
        top = sheet.find(_BROAD_CATEGORIES)
        # In other tables, a dimension is a criterion.
        if role_columns.get("criterion") == top and "criterion" not in choices.columns:
            role_columns.pop("criterion", None)
        role_columns = columns.with_named(role_columns, sheet, _HEADINGS, choices.columns)
        if top is not None:
            below = {"subcategory": ["errortype"]}
            role_columns = columns.with_named(role_columns, sheet, below, choices.columns)
    return role_columns if "severity" in role_columns and "score" not in role_columns else {}


def read(sheet: Sheet, role_columns: RoleColumns, test_set: TestSet, choices: Choices) -> Draft:
    draft = columns.draft_of("MQM", sheet, role_columns, test_set, choices)
    draft.kind, draft.criterion = "mqm", "MQM"
    _settle_categories(draft)
    if "annotator" in draft.rows:
        rows = draft.rows
        is_blank = (rows.annotator == "") & (rows.category == "") & (rows.severity == "")
        draft.leave_out(is_blank, "metadata only")
    draft.leave_out(draft.each("severity", simplified) == "hotwtest", "quality control")
    draft.require_rows()
    _choose_segment_ids(draft)
    draft.refuse_blank("segment")
    marks = draft.rows.assign(raw=0 - _weigh(draft), line=draft.rows.index)
    keys = [
        key for key in ("system", "document", "segment", "annotator", "criterion") if key in marks
    ]
    sums = marks.groupby(keys, as_index=False, sort=False).agg({"raw": "sum", "line": "first"})
    draft.rows = sums.set_index("line")
    return draft


def _settle_categories(draft: Draft) -> None:
    """Give each error one category, with its subcategory after a slash.

    Some weights go by the category, so a table that may have one is not read without it.
    """
    doubtful = [
        heading
        for heading in draft.further
        if "category" not in draft.rows or simplified(heading) in _HEADINGS["category"]
    ]
    if doubtful and "category" not in draft.choices.columns:
        also = [draft.columns["category"]] if "category" in draft.rows else []
        raise InputError(
            f"The category of an error, which can change its weight, may be in"
            f" {columns.listed(also + doubtful)}. {columns.or_else_none('category')}"
        )
    if "subcategory" not in {*draft.rows, *draft.choices.columns}:
        _refuse_unread_subcategories(draft)
    if "category" not in draft.rows:
        draft.rows["category"] = ""
    for role in ("severity", "category", "subcategory"):
        if role in draft.rows:
            is_long = draft.each(role, len, int) > _LONGEST_NAME
            draft.refuse_rows(is_long, role, f"The limit is {_LONGEST_NAME} characters.")
    if "subcategory" in draft.rows:
        parts = zip(draft.rows.category, draft.rows.subcategory, strict=True)
        draft.rows["category"] = ["/".join(filter(None, each)) for each in parts]


def _refuse_unread_subcategories(draft: Draft) -> None:
    for heading, cells in draft.further.items():
        if "Punctuation" in cells or "punctuation" in cells:
            raise InputError(
                f"Its column {quoted(heading)} may give a subcategory, which can change an error's"
                f" weight. {columns.or_else_none('subcategory')}"
            )


def _choose_segment_ids(draft: Draft) -> None:
    """Name segments by document and the number within it, unless the overall number says more."""
    rows, draft.numbering = draft.rows, Numbering(1)
    if {"document", "within"} <= set(rows) and "segment" not in draft.choices.columns:
        places = len(rows[["document", "within"]].drop_duplicates())
        overall = rows.segment.nunique() if "segment" in rows else 0
        if overall < places or (overall == places and resolve_documents(draft)):
            draft.rows["segment"], draft.columns["segment"] = rows.within, draft.columns["within"]
            draft.numbering = Numbering(1, in_documents=True)
    if "segment" not in draft.rows:
        raise columns.unclear("segment", draft.headings)


@lru_cache(maxsize=256)  # Each rule asks in turn for the words of one category.
def _words(text: str) -> str:
    """The text's words with a space on either side of each, so that `in` finds whole words."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


class _Rule(NamedTuple):
    """The weight of a kind of error.

    `name` is a severity, words of a category, or severity:words.
    """

    name: str
    weight: float
    is_given: bool

    def fit(self, severity: str, category: str) -> tuple[int, bool] | None:
        """How closely the rule fits an error, the greater the closer; None if it does not."""
        named_severity, _, words = self.name.rpartition(":")
        if not named_severity and simplified(words) == simplified(severity):
            return 0, self.is_given
        if named_severity and simplified(named_severity) != simplified(severity):
            return None
        if _words(words) in _words(category) or simplified(words) == simplified(category):
            return 1 + bool(named_severity) + words.count("/"), self.is_given
        return None


def _rules(given: Mapping[str, float]) -> list[_Rule]:
    require_sound_weights(given)
    defaults = [_Rule(name, weight, is_given=False) for name, weight in DEFAULT_WEIGHTS.items()]
    return [*defaults, *(_Rule(name, weight, is_given=True) for name, weight in given.items())]


def _closest(rules: list[_Rule], severity: str, category: str) -> _Rule | None:
    fits = {rule: fit for rule in rules if (fit := rule.fit(severity, category))}
    closest = [rule for rule, fit in fits.items() if fit == max(fits.values())]
    if len({rule.weight for rule in closest}) > 1:
        raise InputError(
            f"Both {quoted(closest[0].name)} and {quoted(closest[1].name)} give a weight to"
            f" {quoted(f'{severity}:{category}', 100)}. Give that a weight of its own."
        )
    return closest[0] if closest else None


def _weigh(draft: Draft) -> Array:
    rules = _rules(draft.choices.weights)
    errors = draft.rows[["severity", "category"]]
    codes = errors.groupby(list(errors), sort=False).ngroup().to_numpy()
    kinds = list(errors.drop_duplicates().itertuples(index=False, name=None))
    if len(kinds) > _MOST_KINDS:
        raise InputError(f"It has more than the limit of {_MOST_KINDS:,} kinds of error.")
    used = [_closest(rules, *kind) for kind in kinds]
    weights = np.array([rule.weight if rule else np.nan for rule in used])[codes]
    draft.refuse_rows(
        np.isnan(weights),
        "severity",
        "Use critical, major, minor, trivial, neutral or no-error, or give it a weight: --weight"
        " NAME=NUMBER, or in the preview.",
    )
    # A misspelt name would otherwise leave the default in force.
    defaults = set(map(simplified, DEFAULT_WEIGHTS))
    refuse(
        (
            f"no error in it is {quoted(rule.name)}"
            for rule in rules
            if simplified(rule.name) not in defaults and not any(rule.fit(*kind) for kind in kinds)
        ),
        "A weight's name is a severity, a category, or severity:category.",
    )
    listed = (f"{rule.name} {rule.weight:g}" for rule in rules if rule in used)
    draft.notes.append(f"Errors weigh: {', '.join(listed)}.")
    return np.asarray(weights)
