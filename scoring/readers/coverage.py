"""Which of a test set's segments have no reference, and what its organizer is told of that."""

from collections.abc import Sequence

from scoring.errors import InputError, quoted, refuse
from scoring.readers.content import name_of
from scoring.readers.layout import Layout
from scoring.readers.texts import Text, lack_of

_NAMED = 10


def unreferenced_rows(
    golds: list[Text], layout: Layout, documents: list[str] | None, kind: str
) -> list[int]:
    """The scored rows whose ids no reference has.

    Only whole documents may go without: a gap within one is more likely a slip, which shifts lines.
    """
    if not golds or not layout.keys or any(text.part.keys is None for text in golds):
        return []
    given = {key for text in golds for key in text.part.keys or ()}
    keys = [layout.keys[at] for at in layout.scored]
    rows = [row for row, key in enumerate(keys) if key not in given]
    if len(rows) == len(keys):
        raise InputError("It has a reference for none of the segments that are scored.")
    gaps, advice = rows, "Add it."
    if kind == "translation" and rows:
        begun = {name for name, key in zip(documents or (), keys, strict=False) if key in given}
        gaps = [row for row in rows if documents and documents[row] in begun]
        advice = "Give a reference for all of a document, or for none of it."
    refuse((f"{name_of(keys[row])} has no reference" for row in gaps), advice)
    return rows


def partial_warning(rows: Sequence[int], layout: Layout, documents: list[str] | None) -> str:
    """Name the documents, or else the ids, that have no reference."""
    keys = layout.keys or []
    every = documents or [keys[at][1] for at in layout.scored]
    names = list(dict.fromkeys(every[row] for row in rows))
    listed = ", ".join(quoted(name, 100) for name in names[:_NAMED])
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return (
        f"There is no reference for {len(names):,} of the {len(set(every)):,}"
        f" {'documents' if documents else 'ids'}: {listed}{more}. Metrics that need one are"
        f" computed on the other {len(every) - len(rows):,} of {len(every):,} segments."
    )


def absence_warning(origin: Text, given_as_references: Sequence[Text]) -> str:
    """What is surprising about a test set without references; empty if nothing is."""
    if given_as_references:
        text = given_as_references[0]
        return (
            f"{text.file}: {lack_of('reference', text.content)} So the test set has none, and only"
            " metrics that need none can score it."
        )
    if origin.content.having("reference"):
        return (
            f"{origin.file} holds references, but is read as the source alone. To score against"
            " them, give it as the reference file."
        )
    return ""
