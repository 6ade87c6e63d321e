"""Fitting the documents of JSON Lines to the test set's segments.

Such a file gives a document as one text, so the number of its segments is what can go wrong.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from scoring.errors import quoted, refuse
from scoring.readers.content import Document, Key, Part
from scoring.readers.html_tags import as_text, without_tags
from scoring.readers.layout import Layout
from scoring.readers.markup import Marked

DOCUMENTS_NAMED = 200

DAMAGED = "Markup is lost or damaged, but the text could still be placed, by its keys or its order"
OTHER_KEYS = (
    "Keys are missing or are not the test set's, so those segments are scored as empty and text"
    " under other keys is left out"
)
UNMATCHED = (
    "Markup is lost or does not give the test set's number of segments, so all the text is scored"
    " as the first segment and the others as empty"
)
WHOLE = (
    "A reference's markup is lost or does not match the rest of the test set, so each of these is"
    " scored as one segment"
)


def fit_output(
    segments: Mapping[Key, str], part: Part, layout: Layout
) -> tuple[dict[Key, str], tuple[str, ...]]:
    """The output's segments under the test set's ids, and warnings that name documents."""
    expected: dict[str, list[str]] = defaultdict(list)
    for name, segment_id in layout.keys or ():
        expected[name].append(segment_id)
    lines_by_document: dict[str, list[str]] = defaultdict(list)
    for (name, _), line in segments.items():
        lines_by_document[name].append(line)
    fitted: dict[Key, str] = {}
    faults: dict[str, list[str]] = defaultdict(list)
    problems = []
    for name, lines in lines_by_document.items():
        ids = expected.get(name, ["1"])
        document = layout.documents.get(name) or Document({})
        if name in part.marked:
            lines, fault = _fitted(part.marked[name], ids, document)
            if fault and name in expected and not document.suite:
                faults[fault].append(name)
        elif len(lines) < len(ids) or "".join(lines[len(ids) :]).strip():
            # A test suite is not scored, and so is no reason to refuse the rest.
            if name in expected and not document.suite and "".join(lines).strip():
                problems.append(
                    f"document {quoted(name, 100)} has {len(lines)} segments instead of {len(ids)}"
                )
            lines = _all_in_first("\n\n".join(lines).strip(), ids)
        for segment_id, line in zip(ids, lines, strict=False):
            fitted[name, segment_id] = line
    refuse(problems, "Separate segments by a blank line, exactly as the source does.")
    return fitted, tuple(naming(fault, names) for fault, names in faults.items())


def fit_references(parts: Sequence[Part]) -> set[str]:
    """Give the WMT26 documents in all parts the ids of the first part that has them.

    Nobody should be scored against a misplaced reference. So a document becomes one segment if a
    reference does not fit, or if there is no source and the first reference is damaged. Returns the
    names of those documents.
    """
    frames = {name: (part, each) for part in reversed(parts) for name, each in part.marked.items()}
    whole = {
        name for name, (part, each) in frames.items() if part.role != "source" and not each.is_sound
    }
    for part in parts:
        for name, marked in part.marked.items():
            if _in_order(marked, frames[name][1].segments) is None:
                whole.add(name)
    for part in parts:
        if not part.marked:
            continue
        segments: dict[Key, str] = {}
        for name, rows in _by_document(part).items():
            if name in whole:
                rows = {"1": Marked("plain", rows).text}
            elif name in part.marked:
                ids = frames[name][1].segments
                rows = dict(zip(ids, _in_order(part.marked[name], ids) or (), strict=True))
            segments |= {(name, segment_id): line for segment_id, line in rows.items()}
        part.keys, part.lines = list(segments), list(segments.values())
    return whole


def lines_without_tags(lines: list[str], layout: Layout) -> list[str]:
    """Strip WMT26's tags from an output in another format, whose lines may still have them."""
    cleaners = {
        name: as_text if each.form == "paragraphs" else without_tags
        for name, each in layout.documents.items()
        if each.form
    }
    return [
        cleaners[name](line) if name in cleaners else line
        for line, (name, _) in zip(lines, layout.keys or (), strict=True)
    ]


def naming(fault: str, names: Sequence[str]) -> str:
    listed = ", ".join(quoted(name, 200) for name in names[:DOCUMENTS_NAMED])
    more = ", and more" if len(names) > DOCUMENTS_NAMED else ""
    return f"{fault} ({len(names):,} document{'s' * (len(names) > 1)}): {listed}{more}."


def _by_document(part: Part) -> dict[str, dict[str, str]]:
    documents: dict[str, dict[str, str]] = defaultdict(dict)
    for (name, segment_id), line in zip(part.keys or (), part.lines, strict=True):
        documents[name][segment_id] = line
    return documents


def _fitted(marked: Marked, ids: list[str], document: Document) -> tuple[list[str], str]:
    """A line for each id, and what was wrong, if anything."""
    # Of a whole document, the test set's own markup may be what is wrong.
    has_form = marked.form == document.form or not document.form or document.is_whole
    is_sound = marked.is_sound and has_form
    if document.is_whole:
        return [marked.text], "" if is_sound else DAMAGED
    if (lines := _in_order(marked, ids)) is not None:
        is_plain = marked.form == document.form == "plain"
        is_joined = list(marked.segments) == ids or _has_keys(marked, ids)
        return lines, "" if is_plain or (is_sound and is_joined) else DAMAGED
    if _has_keys(marked, ids):
        return [marked.segments.get(segment_id, "") for segment_id in ids], OTHER_KEYS
    return _all_in_first(marked.text, ids), UNMATCHED


def _in_order(marked: Marked, ids: Collection[str]) -> list[str] | None:
    """A line for each id, or None if the document has other segments than these."""
    if _has_keys(marked, ids):
        return [marked.segments[each] for each in ids] if set(marked.segments) == set(ids) else None
    if len(ids) == 1:
        return [marked.text]
    return list(marked.segments.values()) if len(marked.segments) == len(ids) else None


def _has_keys(marked: Marked, ids: Iterable[str]) -> bool:
    return marked.form == "object" and not marked.segments.keys().isdisjoint(ids)


def _all_in_first(text: str, ids: list[str]) -> list[str]:
    return [text] + [""] * (len(ids) - 1)
