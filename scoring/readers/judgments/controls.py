"""Quality control: ratings that check the annotator, and count for no system."""

from collections.abc import Iterable

from scoring.readers.judgments.draft import Draft

# Appraise's types, and those of WMT's direct assessment.
_RATINGS = ("TGT", "CHK", "SYSTEM", "REPEAT")
_CONTROLS = ("BAD", "REF", "BAD_REF")


def are_types(texts: Iterable[str]) -> bool:
    """Whether a column, whatever its heading, marks some rows as quality control."""
    types = {text.upper() for text in texts}
    if "TGT" in types and types <= {*_RATINGS, *_CONTROLS}:
        return not types.isdisjoint(_CONTROLS)
    return {"TGT", "BAD"} <= types or "BAD_REF" in types


def leave_out_controls(draft: Draft) -> None:
    draft.rows["type"] = draft.each("type", str.upper)
    draft.leave_out(draft.rows.type.isin(_CONTROLS), "quality control")
    fix = f"It is one of {', '.join(_RATINGS + _CONTROLS)}."
    draft.refuse_rows(~draft.rows.type.isin(_RATINGS), "type", fix)
