"""The steps that follow any format's own: segments get their lines, and the reading is recorded."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from scoring.arrays import Array
from scoring.errors import InputError, quoted, refuse
from scoring.readers.judgment_choices import ROLES
from scoring.readers.judgments.columns import listed, or_else_none
from scoring.readers.judgments.draft import FROM_ZERO, Draft, is_score
from scoring.readers.judgments.joining import Join, join, number_of, unjoined_ids
from scoring.readers.numbers import is_fraction
from scoring.readers.plain import NOT_TEXT

_COLUMNS = ["system", "segment", "annotator", "criterion", "raw", "z", "ratings"]
_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Judgments:
    """A file's judgments, and how it was read.

    `rows` has system, segment (from 0), annotator, criterion, raw, z and a count of ratings.
    """

    kind: str  # ratings, mqm, pairwise or system
    rows: pd.DataFrame
    read: int
    left_out: dict[str, int]
    headings: list[str]
    columns: dict[str, str]
    # The number that the file gives the first segment; None if its ids name no lines.
    first_segment: int | None
    # Sentences: the format, the columns used, the rows left out, the join and the first judgment.
    reading: list[str]
    # For each of `rows`, the text that was scored, if the file quotes it.
    translations: list[str | None] | None = None


def finish(draft: Draft) -> Judgments:
    draft.require_rows()
    criterion = draft.choices.name or draft.criterion
    defaults = {"annotator": "", "criterion": criterion, "raw": np.nan, "z": np.nan, "ratings": 1.0}
    draft.rows = draft.rows.assign(
        **{name: value for name, value in defaults.items() if name not in draft.rows}
    )
    _require_names(draft)
    _require_complete(draft)
    by_position = None
    if "segment" in draft.rows:
        draft.refuse_blank("segment")
    else:
        by_position = _number_rows(draft)
    _leave_out_unscored(draft)
    joined = by_position if by_position and by_position.first_segment is None else join(draft)
    draft.require_rows()
    return Judgments(
        kind=draft.kind,
        rows=draft.rows[_COLUMNS].reset_index(drop=True),
        read=draft.read,
        left_out=dict(draft.left_out),
        headings=draft.headings,
        columns={role: heading for role, heading in draft.columns.items() if role in ROLES},
        first_segment=joined.first_segment,
        reading=_reading(draft, by_position or joined),
        translations=draft.rows.translation.tolist() if "translation" in draft.rows else None,
    )


def _require_names(draft: Draft) -> None:
    for name in {*draft.rows.criterion.unique(), *draft.rows.system.unique()}:
        if not 0 < len(name) <= _LONGEST_NAME or NOT_TEXT.search(name):
            raise InputError(
                f"{quoted(name)} cannot be a system's or criterion's name, which is text of up to"
                f" {_LONGEST_NAME} characters. Check the columns."
            )


def _row_counts(draft: Draft) -> pd.Series:
    return draft.rows.groupby(["criterion", "system"], sort=False).size()


def _are_lines(counts: pd.Series, draft: Draft) -> pd.Series:
    """Whether each system has a row for each line, with the test suites or else without."""
    whole = draft.test_set.layout.length
    return counts == (whole if counts.iloc[0] == whole else draft.test_set.size)


def _require_complete(draft: Draft) -> None:
    if not draft.is_complete:
        return
    counts = _row_counts(draft)
    if counts.max() > 1 or "segment" in draft.rows:
        wrong = counts[~_are_lines(counts, draft)]
        refuse(
            (f"{quoted(system)} has {count:,} scores" for (_, system), count in wrong.items()),
            f"Give a system one score, or one for each of the {draft.test_set.size:,} segments."
            " Scores of documents are not read. Other ratings need a table with a header.",
        )


def _number_rows(draft: Draft) -> Join:
    """Give segments to rows without any. They are lines only if a system has one for each."""
    counts = _row_counts(draft)
    by_position = counts.max() > 1 and _are_lines(counts, draft).all()
    if by_position and "segment" not in draft.choices.columns:
        _refuse_possible_ids(draft)
    draft.rows = draft.rows.drop(columns="document", errors="ignore")
    positions = draft.rows.groupby(["criterion", "system"]).cumcount()
    if by_position:
        draft.rows["segment"], draft.numbering = positions, FROM_ZERO
        return Join(0, "Each system's rows are the test set's lines, in their order.")
    ids = draft.rows.system.to_numpy(object) + ":" + positions.astype(str).to_numpy(object)
    draft.rows["segment"] = unjoined_ids(ids)
    if counts.max() > 1:
        return Join(None, "Segments are not joined to the test set: it does not name them.")
    draft.kind = "system"
    return Join(None, "Each system has one score, for the whole test set.")


def _refuse_possible_ids(draft: Draft) -> None:
    """Refuse a column that may name the segments, since rows may then be in any order."""
    others = draft.further_columns()
    if "document" in draft.rows:
        others = chain([(draft.columns["document"], draft.rows.document)], others)
    systems = draft.rows.groupby(["criterion", "system"], sort=False).ngroup().to_numpy()
    if doubtful := [heading for heading, cells in others if _may_be_ids(cells, systems)]:
        raise InputError(
            "Each system's rows may be the test set's lines in their order, or the segment may be"
            f" named in {listed(doubtful)}. {or_else_none('segment')}"
        )


def _may_be_ids(cells: pd.Series, systems: Array) -> bool:
    """Whether a column may name the segments.

    Not if it holds scores, or if within each system it stays the same or counts upwards.
    """
    codes, texts = pd.factorize(cells)
    numbers = np.fromiter(map(number_of, texts), int)
    if (numbers >= 0).all():
        steps = pd.Series(numbers[codes]).groupby(systems).diff().dropna()
        return not ((steps > 0).all() or (steps == 0).all())
    if any(map(is_fraction, texts)) and all(map(is_score, texts)):
        return False
    return bool(pd.Series(codes).groupby(systems).nunique().max() > 1)


def _leave_out_unscored(draft: Draft) -> None:
    is_unscored = (draft.rows.raw.isna() & draft.rows.z.isna()).to_numpy()
    unscored = draft.rows[is_unscored]
    draft.leave_out(is_unscored, "no score")
    draft.require_rows()
    if draft.choices.is_metric and len(unscored):
        # A metric's means can be compared only over the same segments.
        keys = [name for name in ("document", "segment") if name in draft.rows]
        gaps = unscored[unscored.system.isin(draft.rows.system.unique())].set_index(keys).index
        is_in_a_gap = draft.rows.set_index(keys).index.isin(gaps)
        draft.leave_out(is_in_a_gap, "another system has no score for the segment")
        draft.require_rows()


def _reading(draft: Draft, joined: Join) -> list[str]:
    used = [
        f"{quoted(heading)} as the {role.split()[0]}"
        for role, heading in draft.columns.items()
        if role.split()[0] in (*ROLES, "subcategory")
    ]
    first = draft.rows.iloc[0]
    place = f" on line {first.segment + 1:,}" if joined.first_segment is not None else ""
    return [
        f"It is read as {draft.format}" + (f", with {', '.join(used)}." if used else "."),
        *draft.notes,
        *(
            f"{count:,} of {draft.read:,} rows are left out: {reason}."
            for reason, count in draft.left_out.items()
        ),
        joined.description,
        f"The first gives {quoted(first.system, 80)}"
        f" {first.raw if np.isnan(first.z) else first.z:g}{place} for {quoted(first.criterion)}.",
    ]
