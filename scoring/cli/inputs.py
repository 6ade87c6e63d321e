"""From the command's arguments to a scorer and the outputs that it will score."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scoring.arrays import Array
from scoring.cli.options import Shared
from scoring.errors import InputError, about
from scoring.metrics.registry import look_up
from scoring.metrics.scorer import DEFAULT_METRICS, Score, Scorer
from scoring.metrics.settings import read_local_file
from scoring.readers.content import Content, Part
from scoring.readers.files import File, plain_stem, unpack
from scoring.readers.formats import read_content
from scoring.readers.limits import DEFAULT_LIMITS
from scoring.readers.outputs import output_parts, place
from scoring.readers.plain import filled_length
from scoring.readers.testset import TestSet, read_test_set
from scoring.readers.warnings import find_warnings, reference_warnings

STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class Inputs:
    test_set: TestSet
    scorer: Scorer
    outputs: dict[str, list[str]]
    rows: Array | None

    def each_output(self) -> Iterator[tuple[str, list[str]]]:
        """The outputs, with a progress bar if someone is watching."""
        if len(self.outputs) < 2 or not sys.stderr.isatty():
            yield from self.outputs.items()
            return
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        yield from track(self.outputs.items(), "Scoring", console=console, transient=True)

    def scores(self) -> dict[str, dict[str, Score]]:
        return {name: self.scorer.score(lines) for name, lines in self.each_output()}


class _Found(NamedTuple):
    file: str
    content: Content
    part: Part
    name: str


def warn(message: str) -> None:
    print(f"mtscore: warning: {message}", file=sys.stderr)


def load(given: Shared) -> Inputs:
    paths = [
        *(given.outputs or ()),
        *given.references,
        given.source,
        given.documents,
        given.subsets,
    ]
    if paths.count("-") > 1:
        raise InputError("Standard input (-) can be read only once.")
    specs = _items(",".join(given.metrics or ())) or list(DEFAULT_METRICS)
    kind = str(look_up(specs[0])[0].kind)
    references = [open_file(path) for path in given.references]
    files = [member for path in given.outputs or () for member in unpack(open_file(path))]

    def read(at_least: int) -> TestSet:
        source, documents, subsets = others
        languages = (given.source_language or "", given.language or "")
        return read_test_set(
            references,
            source,
            documents,
            subsets,
            kind=kind,
            languages=languages,
            at_least=at_least,
        )

    others = [open_file(path) if path else None for path in paths[-3:]]
    test_set = read(0)
    found = list(_outputs(files or references[:1], test_set, bool(files)))
    reach = max((filled_length(each.part.lines) for each in found), default=0)
    if reach > test_set.layout.length and kind == "translation":
        test_set = read(reach)
    scorer = Scorer(
        *(test_set.references, specs, test_set.languages[1]),
        tokenize=given.tokenize,
        lowercase=given.lowercase,
        nfc=given.nfc,
        labels=_items(given.labels or ""),
        ids=test_set.item_ids,
    )
    for warning in reference_warnings(test_set.references[0], kind):
        warn(warning)
    outputs = {}
    for name, each in zip(_distinct_names(found), found, strict=True):
        with about(each.file):
            output = place(each.content, each.part, test_set)
            warnings = [*output.warnings, *scorer.check(output.lines)]
        warnings += find_warnings(output.lines, test_set.source, test_set.languages[1], kind)
        for warning in warnings:
            warn(f"{name}: {warning}")
        outputs[name] = output.lines
    return Inputs(test_set, scorer, outputs, test_set.rows(given.subset) if given.subset else None)


def _outputs(files: list[File], test_set: TestSet, are_named: bool) -> Iterator[_Found]:
    """With no outputs named, the reference file may hold them, as WMT's XML does."""
    for file in files:
        ids = test_set.layout.positions
        content = read_content(file, "output", test_set.kind, DEFAULT_LIMITS, ids)
        if not are_named and not (content.having("output") and content.having("reference")):
            raise InputError("Name at least one output to score.")
        with about(file.name):
            parts = output_parts(content, test_set)
        stem = "stdin" if file.name == STANDARD_INPUT else plain_stem(file.name)
        for part in parts:
            yield _Found(file.name, content, part, part.name if len(parts) > 1 else stem)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def open_file(path: str) -> File:
    if path == "-":
        return File(STANDARD_INPUT, sys.stdin.buffer.read())
    return File(path, read_local_file(path))


def _distinct_names(found: list[_Found]) -> list[str]:
    """Where two would share a name, each gets its whole path."""
    shared = Counter(each.name for each in found)
    names, seen = [], Counter[str]()
    for each in found:
        name = each.name if shared[each.name] == 1 else each.file
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
