"""Which column of a table holds what."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from scoring.errors import InputError, quoted
from scoring.readers.headings import simplified
from scoring.readers.judgment_choices import NO_COLUMN, ROLES, Choices
from scoring.readers.judgments.draft import OTHER_METRIC, Draft, choose_metric
from scoring.readers.judgments.language_pairs import keep_language_pair
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

# Simplified headings. Where a table has several for one role, the role's own name wins.
HEADINGS = {
    "system": ("system", "sys", "sysid", "systemid", "systemname", "model", "engine", "submission"),
    "segment": (
        "segment",
        "globalsegid",
        "segmentid",
        "segid",
        "seg",
        "sid",
        "line",
        "linenumber",
        "lineid",
        "sentenceid",
        "item",
        "itemid",
    ),
    "score": (
        "score",
        "zscr",
        "rating",
        "mqmavgscore",
        "humanscore",
        "judgment",
        "judgement",
        "outcome",
        "preference",
        "result",
        "zscore",
        "z",
        "value",
        "human",
    ),
    "annotator": (
        "annotator",
        "annotatorid",
        "rater",
        "raterid",
        "workerid",
        "worker",
        "judge",
        "username",
    ),
    "criterion": ("criterion", "criteria", "aspect", "dimension", "metric"),
}
# Here the earliest name wins.
_FURTHER_HEADINGS = {
    "document": ("document", "doc", "docname", "documentid", "docid"),
    "source_lang": ("sourcelang", "sourcelanguage", "inputsrc", "srclang"),
    "target_lang": ("targetlang", "targetlanguage", "inputtrg", "tgtlang", "trglang"),
    "pair": ("lp", "langpair", "languagepair", "pair"),
}
CRITERIA = ("adequacy", "fluency", "acceptability", "coherence", "relevance", "da", "esa", "mqm")
KNOWN_HEADINGS = {name for names in HEADINGS.values() for name in names} | {"severity", *CRITERIA}

# The position of each role's column.
RoleColumns = dict[str, int]


def with_chosen(role_columns: RoleColumns, sheet: Sheet, chosen: Mapping[str, str]) -> RoleColumns:
    """Apply the organizer's choices. A chosen column has that role, and no other."""
    if unknown := chosen.keys() - set(ROLES):
        raise InputError(f"{quoted(min(unknown))} is not one of the roles {', '.join(ROLES)}.")
    picked = {
        role: sheet.required(heading, role)
        for role, heading in chosen.items()
        if heading != NO_COLUMN or heading in sheet.headings
    }
    others = {role: at for role, at in role_columns.items() if role not in chosen}
    return {role: at for role, at in others.items() if at not in picked.values()} | picked


def by_heading(sheet: Sheet, chosen: Mapping[str, str]) -> RoleColumns:
    """The chosen columns, and those that a heading gives away."""
    role_columns = with_chosen({}, sheet, chosen)
    headings = sheet.headings
    free = {
        at: simplified(heading)
        for at, heading in enumerate(sheet.header or ())
        if at not in role_columns.values()
    }
    for role, names in HEADINGS.items():
        fitting = [at for at, name in free.items() if name == role]
        fitting = fitting or [at for at, name in free.items() if name in names]
        if fitting and role not in chosen:
            if len(fitting) > 1:
                raise unclear(role, [headings[at] for at in fitting])
            role_columns[role] = fitting[0]
    return with_named(role_columns, sheet, _FURTHER_HEADINGS, chosen)


def with_named(
    role_columns: RoleColumns,
    sheet: Sheet,
    names: Mapping[str, Iterable[str]],
    chosen: Mapping[str, str],
) -> RoleColumns:
    """Give each role that is still open the free column with the earliest of its names."""
    open_roles = (role for role in names if role not in role_columns and role not in chosen)
    positions = {role: sheet.find(names[role]) for role in open_roles}
    return {
        role: at
        for role, at in positions.items()
        if at is not None and at not in role_columns.values()
    } | role_columns


def or_else_none(role: str) -> str:
    """The end of a refusal of a column that may have the role."""
    return (
        f"Choose its column with --column {role}=HEADING or in the preview. If it has none, give"
        f" --column {role}={NO_COLUMN}."
    )


def unclear(role: str, headings: list[str]) -> InputError:
    return InputError(
        f"It is not clear which column holds the {role}: it has {listed(headings)}. Call one"
        f" {role}, or choose it with --column {role}=HEADING or in the preview."
    )


def listed(headings: list[str]) -> str:
    return ", ".join(map(quoted, headings[:20]))


def draft_of(
    name: str, sheet: Sheet, role_columns: RoleColumns, test_set: TestSet, choices: Choices
) -> Draft:
    """The table's rows for the test set's languages and, of several metrics, for the named one."""
    headings = sheet.headings
    if "system" not in role_columns:
        raise unclear("system", headings)
    lines = np.fromiter(sheet.lines, int)
    cells = {
        role: pd.Series(np.fromiter(sheet.columns[at], object), lines, object, copy=False)
        for role, at in role_columns.items()
    }
    draft = Draft(name, pd.DataFrame(cells, copy=False), test_set, choices)
    draft.headings, draft.has_semicolons = headings, sheet.has_semicolons
    if sheet.left_out:
        skipped = ", ".join(f"{what} ({count:,})" for what, count in sheet.left_out.items())
        draft.notes.append(f"These are no rows of the table: {skipped}.")
    draft.columns = {role: headings[at] for role, at in role_columns.items()}
    draft.rows["position"] = np.arange(len(lines))
    draft.further = {
        heading: sheet.columns[at]
        for at, heading in enumerate(headings)
        if at not in role_columns.values()
    }
    keep_language_pair(draft)
    keep_named_metric(draft)
    draft.refuse_blank("system", "criterion")
    return draft


def keep_named_metric(draft: Draft) -> None:
    if draft.choices.is_metric and "criterion" in draft.rows:
        metric = choose_metric(list(draft.rows.criterion.unique()), draft.choices.name)
        draft.leave_out(draft.rows.criterion != metric, OTHER_METRIC)
