"""A system's output, brought into the order of the test set."""

from collections import Counter
from dataclasses import dataclass, replace

from scoring.errors import InputError, about, quoted
from scoring.languages import same_language
from scoring.readers.content import Content, Key, Part
from scoring.readers.files import File
from scoring.readers.fitting import fit_output, lines_without_tags
from scoring.readers.formats import read_content
from scoring.readers.layout import Layout, keys_within
from scoring.readers.limits import DEFAULT_LIMITS, Limits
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
    warnings: tuple[str, ...] = ()
    # Its lines have no ids, and were taken in another order than that of the gold file's rows.
    was_reordered: bool = False


def read_output(
    file: File, test_set: TestSet, limits: Limits = DEFAULT_LIMITS, system: str = ""
) -> SystemOutput:
    """`system` picks one from a file that holds several."""
    content = read_content(file, "output", test_set.kind, limits, test_set.layout.positions)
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
    if content.format in ("text", "table"):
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
    if part.keys is None:
        lines = part.lines
        if test_set.kind != "translation" and len(lines) > layout.length:
            filled = [line for line in lines if line.strip()]
            lines = filled if len(filled) == layout.length else lines
        return _output(part, layout.by_position(lines), layout)

    segments = dict(zip(part.keys, part.lines, strict=True))
    keys = _matching_keys(content, segments, test_set)
    if keys is None:
        scored = [line for key, line in segments.items() if not _is_suite(content, key)]
        lines = layout.by_position(part.lines if len(segments) == layout.length else scored)
        return _output(part, lines, layout, (UNJOINED,))
    keyed = layout if keys is layout.keys else replace(layout, keys=keys)
    if content.documents:
        segments = _without_strangers(content, segments, keyed)
    warnings: tuple[str, ...] = ()
    if content.format == "jsonl":
        segments, warnings = fit_output(segments, part, keyed)
    return _output(part, keyed.by_key(segments), layout, warnings)


def _output(
    part: Part, lines: list[str], layout: Layout, warnings: tuple[str, ...] = ()
) -> SystemOutput:
    if layout.has_markup and not part.marked:
        lines = lines_without_tags(lines, layout)
    return SystemOutput(part.name, layout.scored_only(lines), lines, warnings)


def _is_suite(content: Content, key: Key) -> bool:
    return bool(key[0] and content.documents[key[0]].suite)


def _matching_keys(
    content: Content, segments: dict[Key, str], test_set: TestSet
) -> list[Key] | None:
    """The test set's segments, under the kind of id that the file uses."""
    layout = test_set.layout
    if content.format == "table":
        if layout.keys and layout.format == "table":
            is_shuffled_index = content.numbered and set(segments) != set(layout.keys)
            if not is_shuffled_index:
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
