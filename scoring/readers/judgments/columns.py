"""Which column of a table holds what."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from scoring.errors import InputError, quoted
from scoring.readers.headings import simplified
from scoring.readers.judgment_choices import ROLES, Choices
from scoring.readers.judgments.draft import (
    OTHER_METRIC,
    OTHER_PAIR,
    Draft,
    choose_metric,
    choose_pair,
)
from scoring.readers.sheets import Sheet
from scoring.readers.testset import TestSet

# Simplified headings. Where a table has several for one role, the role's own name wins.
HEADINGS = {
    "system": ("system", "sys", "sysid", "systemid", "systemname", "model", "engine", "submission"),
    "segment": (
        *("segment", "globalsegid", "segmentid", "segid", "seg", "sid", "line", "linenumber"),
        *("lineid", "sentenceid", "item", "itemid"),
    ),
    "score": (
        *("score", "zscr", "rating", "mqmavgscore", "humanscore", "judgment", "judgement"),
        *("outcome", "preference", "result", "zscore", "z", "value", "human"),
    ),
    "annotator": (
        *("annotator", "annotatorid", "rater", "raterid", "workerid", "worker", "judge"),
        "username",
    ),
    "criterion": ("criterion", "criteria", "aspect", "dimension", "metric"),
}
# Here the earliest name wins.
_FURTHER_HEADINGS = {
    "document": ("document", "doc", "docname", "documentid", "docid"),
    "source": ("inputsrc", "srclang"),
    "target": ("inputtrg", "tgtlang", "trglang"),
    "pair": ("lp", "langpair", "languagepair", "pair"),
}
CRITERIA = ("adequacy", "fluency", "acceptability", "coherence", "relevance", "da", "esa", "mqm")
KNOWN_HEADINGS = {name for names in HEADINGS.values() for name in names} | {"severity", *CRITERIA}

# The position of each role's column.
Found = dict[str, int]


def with_chosen(found: Found, sheet: Sheet, chosen: Mapping[str, str]) -> Found:
    """A chosen column has the role that it was given, and no other."""
    if unknown := chosen.keys() - set(ROLES):
        raise InputError(f"{quoted(min(unknown))} is not one of the roles {', '.join(ROLES)}.")
    picked = {role: sheet.required(heading, role) for role, heading in chosen.items()}
    return {role: at for role, at in found.items() if at not in picked.values()} | picked


def by_heading(sheet: Sheet, chosen: Mapping[str, str]) -> Found:
    """The chosen columns, and those that a heading gives away."""
    found = with_chosen({}, sheet, chosen)
    headings = sheet.headings
    free = {
        at: simplified(heading)
        for at, heading in enumerate(sheet.header or ())
        if at not in found.values()
    }
    for role, names in HEADINGS.items():
        fitting = [at for at, name in free.items() if name == role]
        fitting = fitting or [at for at, name in free.items() if name in names]
        if fitting and role not in found:
            if len(fitting) > 1:
                raise unclear(role, [headings[at] for at in fitting])
            found[role] = fitting[0]
    return named(sheet, _FURTHER_HEADINGS, found.values()) | found


def named(sheet: Sheet, names: Mapping[str, Iterable[str]], taken: Iterable[int] = ()) -> Found:
    positions = {role: sheet.find(each) for role, each in names.items()}
    return {role: at for role, at in positions.items() if at is not None and at not in taken}


def unclear(role: str, headings: list[str]) -> InputError:
    return InputError(
        f"It is not clear which column holds the {role}: it has {_listed(headings)}. Call one"
        f" {role}, or choose it with --column {role}=HEADING or in the preview."
    )


def _listed(headings: list[str]) -> str:
    return ", ".join(map(quoted, headings[:20]))


def draft_of(name: str, sheet: Sheet, found: Found, test_set: TestSet, choices: Choices) -> Draft:
    """The table's rows for the test set's languages and, of several metrics, for the named one."""
    headings = sheet.headings
    if "system" not in found:
        raise unclear("system", headings)
    lines = np.fromiter(sheet.lines, int)
    cells = {
        role: pd.Series(np.fromiter(sheet.columns[at], object), lines, object, copy=False)
        for role, at in found.items()
    }
    draft = Draft(name, pd.DataFrame(cells, copy=False), test_set, choices)
    draft.headings, draft.has_semicolons = headings, sheet.has_semicolons
    if sheet.left_out:
        skipped = ", ".join(f"{what} ({count:,})" for what, count in sheet.left_out.items())
        draft.notes.append(f"These are no rows of the table: {skipped}.")
    draft.columns = {role: headings[at] for role, at in found.items()}
    _keep_language_pair(draft)
    if choices.is_metric and "criterion" in found:
        metric = choose_metric(list(draft.rows.criterion.unique()), choices.name)
        draft.leave_out(draft.rows.criterion != metric, OTHER_METRIC)
    draft.refuse_blank("system", "criterion")
    return draft


def _keep_language_pair(draft: Draft) -> None:
    rows = draft.rows
    if "source" in rows and "target" in rows:
        pairs = rows[["source", "target"]].drop_duplicates().itertuples(index=False, name=None)
        source, target = choose_pair(list(pairs), draft.test_set)
        draft.leave_out((rows.source != source) | (rows.target != target), OTHER_PAIR)
    elif "pair" in rows and all("-" in pair for pair in rows.pair.unique()):
        pairs = (pair.partition("-")[::2] for pair in rows.pair.unique())
        draft.leave_out(rows.pair != "-".join(choose_pair(list(pairs), draft.test_set)), OTHER_PAIR)
