"""A system's output, brought into the order of the test set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoring.errors import InputError, about, quoted
from scoring.languages import same_language
from scoring.readers.content import Content, Key, Part
from scoring.readers.files import File
from scoring.readers.fitting import fit_output, lines_without_tags
from scoring.readers.formats import read_content
from scoring.readers.headings import simplified
from scoring.readers.keyed_lines import SPLITTERS
from scoring.readers.layout import Layout, keys_within
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.options import KINDS_WITH_EMPTY_ITEMS, NO_COLUMN
from scoring.readers.reading import Reading
from scoring.readers.row_order import require_same_order
from scoring.readers.testset import TestSet

UNJOINED = (
    "The test set has no ids to match this file's, so its segments were taken in the order given."
)


@dataclass(frozen=True)
class SystemOutput:
    # The name in the file, where the format has one.
    name: str
    lines: list[str]
    # Every line, those of the test suites too.
    all_lines: list[str]
    reading: Reading
    warnings: tuple[str, ...] = ()
    # Its lines have no ids, and were taken in another order than that of the gold file's rows.
    was_reordered: bool = False


def read_output(
    file: File, test_set: TestSet, limits: Limits = DEFAULT_LIMITS, system: str = ""
) -> SystemOutput:
    """Read an output, in the test set's order.

    `system` picks one from a file that holds several.
    """
    content = read_content(file, test_set.output_purpose, limits)
    with about(file.name):
        return place(content, sole_output(content, test_set, system), test_set)


def sole_output(content: Content, test_set: TestSet, system: str = "") -> Part:
    parts = output_parts(content, test_set)
    parts = [part for part in parts if part.name == system] or parts
    if len(parts) > 1:
        names = ", ".join(quoted(part.name) for part in parts[:10])
        raise InputError(f"It holds {len(parts)} systems ({names}). Send one at a time.")
    return parts[0]


def output_parts(content: Content, test_set: TestSet) -> list[Part]:
    parts = content.having("output")
    if content.format in ("text", "table", *SPLITTERS):
        return content.parts
    # Outputs are often wrapped in the tags of the source or reference that they were made from.
    if not parts and content.format == "sgml":
        parts = content.having("reference") or content.having("source")
    if not parts:
        place_for = {"xml": "<hyp>", "jsonl": "hypothesis"}.get(content.format, "<seg>")
        raise InputError(f"It holds no system output. Put the translations in {place_for}.")
    return [part for part in parts if same_language(part.language, test_set.languages[1])] or parts


def place(content: Content, part: Part, test_set: TestSet) -> SystemOutput:
    layout = test_set.layout
    warnings: tuple[str, ...] = ()
    left_out = Counter(content.reading.left_out)
    segments = dict(zip(part.keys, part.lines, strict=True)) if part.keys else {}
    keys = _matching_keys(content, segments, test_set) if segments else None
    if not segments:
        lines = _without_spare_blanks(content, part.lines, test_set)
        left_out["empty rows"] += len(part.lines) - len(lines)
        lines = layout.by_position(lines)
        joined = "by position"
    elif keys is None:
        scored = [line for key, line in segments.items() if not _is_suite(content, key)]
        lines = layout.by_position(part.lines if len(segments) == layout.length else scored)
        joined, warnings = "by position", (UNJOINED,)
    else:
        layout = layout if keys is layout.keys else replace(layout, keys=keys)
        if not content.documents.keys() <= layout.documents.keys():
            segments = _without_strangers(content, segments, layout)
        left_out["segments of other pairs or suites"] = len(part.lines) - len(segments)
        if content.format == "jsonl":
            segments, warnings = fit_output(segments, part, layout)
        lines = layout.by_key(segments)
        joined = "by id" if layout is test_set.layout or content.documents else "by row number"
    if columns := _further_columns(content, part, keys, test_set):
        require_same_order(columns, test_set, "by row number" if content.numbered else joined)
    if layout.has_markup and not part.marked:
        lines = lines_without_tags(lines, layout)
    scored = layout.scored_only(lines)
    reading = content.reading_of(part, layout.first_scored(part))
    reading = replace(reading, joined=joined, items=len(scored), left_out=dict(+left_out))
    return SystemOutput(
        name=part.name,
        lines=scored,
        all_lines=lines,
        reading=reading,
        warnings=warnings,
    )


def _without_spare_blanks(content: Content, lines: list[str], test_set: TestSet) -> list[str]:
    """Drop the empty rows, if just enough are left without them.

    That holds for labels and numbers. For text, it holds in a table of one column, unless the
    references lost empty rows too, which may have been elsewhere.
    """
    length = test_set.layout.length
    is_one_column = content.format == "table" and not content.columns
    have_gaps = any("empty rows" in reading.left_out for reading in test_set.readings)
    may_be_items = test_set.kind in KINDS_WITH_EMPTY_ITEMS and (have_gaps or not is_one_column)
    if may_be_items or len(lines) <= length:
        return lines
    filled = [line for line in lines if line.strip()]
    return filled if len(filled) == length else lines


def _further_columns(
    content: Content, part: Part, keys: list[Key] | None, test_set: TestSet
) -> dict[str, list[str]]:
    """A table's columns beside the output, with a cell for each scored item, as it was joined."""
    layout = test_set.layout
    columns = dict(content.columns)
    ids = content.reading.columns.get("id", ())
    # Ids are beyond doubt if they are a template's, or if the references are said to have none.
    for heading in ids:
        is_template = layout.has_item_ids and simplified(heading) == "id"
        if is_template or test_set.options.column("id") == NO_COLUMN:
            del columns[heading]
    # Beside ids, a column that counts the file's own rows says nothing.
    if keys and not content.numbered:
        columns = {
            name: cells for name, cells in columns.items() if name in ids or not _counts_rows(cells)
        }
    if not columns:
        return {}
    rows: Sequence[int] = range(len(part.lines))
    if keys and part.keys:
        row_of = dict(zip(part.keys, rows, strict=True))
        rows = [row_of[keys[at]] for at in layout.scored]
    elif len(rows) == layout.length:
        rows = layout.scored
    return {heading: [cells[row] for row in rows] for heading, cells in columns.items()}


def _counts_rows(cells: list[str]) -> bool:
    return cells[0] in ("0", "1") and all(
        cell == str(number) for number, cell in enumerate(cells, int(cells[0]))
    )


def _is_suite(content: Content, key: Key) -> bool:
    return bool(key[0] and content.documents[key[0]].suite)


def _matching_keys(
    content: Content, segments: dict[Key, str], test_set: TestSet
) -> list[Key] | None:
    """The test set's segments, under the kind of id that the file uses. None if it has no such."""
    layout = test_set.layout
    if not content.documents:
        if layout.has_item_ids and not (content.numbered and _is_position(segments, layout)):
            return layout.keys
        return _row_numbers(content, segments, layout.length)
    if layout.keys and layout.documents:
        return layout.keys
    if test_set.documents and set(test_set.documents) & set(content.documents):
        return _keys_by_documents_file(content, segments, test_set.documents)
    if layout.source and (sources := content.having("source")):
        return layout.by_source(dict(zip(sources[0].keys or (), sources[0].lines, strict=True)))
    return None


def _row_numbers(content: Content, segments: dict[Key, str], length: int) -> list[Key] | None:
    """Every row's number, if most of the file's ids are such numbers."""
    numbers = [int(key) for _, key in segments if key.isdecimal() and len(key) < 10]
    if 2 * sum(number <= length for number in numbers) <= len(segments):
        return None
    first = 0 if 0 in numbers or content.numbered else 1
    return [("", str(first + at)) for at in range(length)]


def _keys_by_documents_file(
    content: Content, segments: dict[Key, str], documents: list[str]
) -> list[Key]:
    """The file's own keys, for a test set that has only a document for each line."""
    if Counter(key[0] for key in segments) != Counter(documents) or content.format == "jsonl":
        return keys_within(documents)
    # Segment ids need not count from 1; within a document, their order is enough.
    ordered = sorted(segments, key=lambda key: (len(key[1]), key[1]))
    renamed = dict(zip(keys_within([key[0] for key in ordered]), ordered, strict=True))
    return [renamed[key] for key in keys_within(documents)]


def _is_position(segments: dict[Key, str], layout: Layout) -> bool:
    """Whether an index column counts the rows, rather than holding the test set's ids."""
    if segments.keys() != layout.positions.keys():
        return not segments.keys() < layout.positions.keys()
    counted = [("", str(at)) for at in range(len(segments))]
    if list(segments) == counted != layout.keys:
        raise InputError(
            "Its column without a heading may count its rows, or hold the test set's ids, which are"
            " the same numbers in another order. Call it id, or remove it."
        )
    return False


def _without_strangers(
    content: Content, segments: dict[Key, str], layout: Layout
) -> dict[Key, str]:
    """Drop other language pairs' documents, and test suites that this test set lacks."""
    ours = {key[0] for key in layout.keys or ()}
    pairs = {document.pair for name, document in content.documents.items() if name in ours}
    kept = {
        name
        for name, document in content.documents.items()
        if name in ours or not (document.suite or (pairs and document.pair not in pairs))
    }
    return {key: line for key, line in segments.items() if key[0] in kept}
