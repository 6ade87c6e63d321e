"""A system's output, brought into the order of the test set."""

from collections import Counter
from dataclasses import dataclass, replace

from scoring.errors import InputError, about, quoted
from scoring.languages import same_language
from scoring.readers.content import Content, Key, Part
from scoring.readers.files import File
from scoring.readers.fitting import fit_output, lines_without_tags
from scoring.readers.formats import read_content
from scoring.readers.keyed_lines import SPLITTERS
from scoring.readers.layout import Layout, keys_within
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.options import KINDS_WITH_EMPTY_ITEMS, option
from scoring.readers.reading import Reading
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
    """`system` picks one from a file that holds several."""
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
    layout, reading = test_set.layout, content.reading_of(part)
    warnings: tuple[str, ...] = ()
    segments = dict(zip(part.keys, part.lines, strict=True)) if part.keys else {}
    keys = _matching_keys(content, segments, test_set) if segments else None
    if not segments:
        lines = _without_spare_blanks(part.lines, test_set)
        if spare := len(part.lines) - len(lines):
            reading = replace(reading, left_out=reading.left_out | {"empty rows": spare})
        lines, joined = layout.by_position(lines), "by position"
    elif keys is None:
        scored = [line for key, line in segments.items() if not _is_suite(content, key)]
        lines = layout.by_position(part.lines if len(segments) == layout.length else scored)
        joined, warnings = "by position", (UNJOINED,)
    else:
        keyed = layout if keys is layout.keys else replace(layout, keys=keys)
        if not content.documents.keys() <= layout.documents.keys():
            segments = _without_strangers(content, segments, keyed)
        if strangers := len(part.lines) - len(segments):
            reading = replace(reading, left_out={"segments of other pairs or suites": strangers})
        if content.format == "jsonl":
            segments, warnings = fit_output(segments, part, keyed)
        lines = keyed.by_key(segments)
        joined = "by id" if keyed is layout or content.documents else "by row number"
    if joined != "by id" or content.numbered:
        _require_same_order(content, part, keys, test_set)
    if layout.has_markup and not part.marked:
        lines = lines_without_tags(lines, layout)
    scored = layout.scored_only(lines)
    reading = replace(reading, joined=joined, items=len(scored))
    return SystemOutput(part.name, scored, lines, reading, warnings)


def _without_spare_blanks(lines: list[str], test_set: TestSet) -> list[str]:
    """An empty line is no label or number, if there are just enough without the empty ones."""
    length = test_set.layout.length
    if test_set.kind in KINDS_WITH_EMPTY_ITEMS or len(lines) <= length:
        return lines
    filled = [line for line in lines if line.strip()]
    return filled if len(filled) == length else lines


def _require_same_order(
    content: Content, part: Part, keys: list[Key] | None, test_set: TestSet
) -> None:
    """Refuse rows without ids if a column that the test set has too shows them to be shuffled."""
    for heading, ours in content.columns.items():
        theirs = test_set.source_columns.get(heading, [])
        if keys and part.keys:
            ours = [cell for cell in map(dict(zip(part.keys, ours, strict=True)).get, keys) if cell]
        # A column of few values may be hidden gold, about which nothing is to be said.
        if ours != theirs and 2 * len(set(ours)) > len(ours) and sorted(ours) == sorted(theirs):
            raise InputError(
                f"By its column {quoted(heading)}, its rows are in another order than the test"
                " set's. Put them in that order, or join on that column with"
                f" {option(f'--column id={heading[:40]}', 'id column')}."
            )


def _is_suite(content: Content, key: Key) -> bool:
    return bool(key[0] and content.documents[key[0]].suite)


def _matching_keys(
    content: Content, segments: dict[Key, str], test_set: TestSet
) -> list[Key] | None:
    """The test set's segments, under the kind of id that the file uses."""
    layout = test_set.layout
    if not content.documents:
        if layout.has_item_ids and not (content.numbered and _is_position(segments, layout)):
            return layout.keys
        numbers = [int(key) for _, key in segments if key.isdecimal() and len(key) < 10]
        if 2 * sum(number <= layout.length for number in numbers) <= len(segments):
            return None
        first = 0 if 0 in numbers or content.numbered else 1
        return [("", str(first + at)) for at in range(layout.length)]
    if layout.keys and layout.documents:
        return layout.keys
    if test_set.documents and set(test_set.documents) & set(content.documents):
        present = Counter(key[0] for key in segments)
        if present == Counter(test_set.documents) and content.format != "jsonl":
            # Segment ids need not count from 1; within a document, their order is enough.
            ordered = sorted(segments, key=lambda key: (len(key[1]), key[1]))
            renamed = dict(zip(keys_within([key[0] for key in ordered]), ordered, strict=True))
            return [renamed[key] for key in keys_within(test_set.documents)]
        return keys_within(test_set.documents)
    if layout.source and (sources := content.having("source")):
        return layout.by_source(dict(zip(sources[0].keys or (), sources[0].lines, strict=True)))
    return None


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
    """Other language pairs' documents, and test suites that this test set lacks, are no fault."""
    ours = {key[0] for key in layout.keys or ()}
    pairs = {document.pair for name, document in content.documents.items() if name in ours}
    kept = {
        name
        for name, document in content.documents.items()
        if name in ours or not (document.suite or (pairs and document.pair not in pairs))
    }
    return {key: line for key, line in segments.items() if key[0] in kept}
