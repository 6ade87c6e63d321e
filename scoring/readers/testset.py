"""The files of a test set, checked against one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, about, quoted, refuse
from scoring.languages import fitting_pairs, same_language
from scoring.readers.columns import read_documents, read_subsets
from scoring.readers.content import Content, Key, Part, Role, name_of
from scoring.readers.files import File, single
from scoring.readers.fitting import WHOLE, fit_references, naming
from scoring.readers.formats import read_content
from scoring.readers.giveaways import may_tell
from scoring.readers.layout import Layout
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.plain import filled_length, read_lines


@dataclass(frozen=True)
class TestSet:
    """The scored segments. `layout` has the test suites too."""

    __test__ = False

    kind: str
    layout: Layout
    references: list[list[str]]
    reference_names: list[str]
    languages: tuple[str, str] = ("", "")
    documents: list[str] | None = None
    # A value for each segment, by column name: "domain", "fold" or any other.
    columns: dict[str, list[str]] = field(default_factory=dict)
    # The columns of a source that is a table.
    source_columns: dict[str, list[str]] = field(default_factory=dict)
    # Whether the source file holds the source and nothing else, and so may be handed out.
    source_is_alone: bool = False

    @property
    def size(self) -> int:
        return len(self.references[0])

    @cached_property
    def source(self) -> list[str] | None:
        return self.layout.source and self.layout.scored_only(self.layout.source)

    @property
    def item_ids(self) -> list[str]:
        """Those of a table, by which messages name an item."""
        return [key for _, key in self.layout.keys or ()] if self.layout.format == "table" else []

    @property
    def warnings(self) -> list[str]:
        """For whoever supplied the files."""
        whole = [name for name, each in self.layout.documents.items() if each.is_whole]
        return [naming(WHOLE, whole)] if whole else []

    @cached_property
    def subsets(self) -> dict[str, Array]:
        """The rows of each subset, by its name: `column=value`."""
        rows = defaultdict(list)
        for column, values in self.columns.items():
            for row, value in enumerate(values):
                if value:
                    rows[f"{column}={value}"].append(row)
        return {name: np.array(indices) for name, indices in rows.items()}

    def rows(self, subset: str) -> Array:
        if subset not in self.subsets:
            known = ", ".join(islice(self.subsets, 20)) or "none: give documents or subsets"
            raise InputError(f"There is no subset {quoted(subset)}. The test set has {known}.")
        return self.subsets[subset]


class _Text(NamedTuple):
    file: str
    content: Content
    part: Part


def read_test_set(
    references: Sequence[File],
    source: File | None = None,
    documents: File | None = None,
    subsets: File | None = None,
    *,
    kind: str = "translation",
    languages: tuple[str, str] = ("", ""),
    at_least: int = 0,
    limits: Limits = DEFAULT_LIMITS,
) -> TestSet:
    """Blank lines that end plain references are segments only if another file has text there.

    `at_least` is how far the text of the outputs reaches, where those are known. `languages`
    picks one pair from a file that has several.
    """
    if not references:
        raise InputError("A test set needs a reference.")
    golds = [
        text for file in references for text in _texts(file, "reference", kind, languages, limits)
    ]
    origin = _texts(source, "source", kind, languages, limits)[0] if source else None
    alone = origin is not None and len(origin.content.parts) == 1
    alone &= source is not None and source.data not in [file.data for file in references]
    if origin is None and (carried := golds[0].content.having("source")):
        origin = golds[0]._replace(part=carried[0])
    listing = None
    if documents:
        with about(documents.name):
            lines = read_lines(single(documents, limits).data, limits)
        listing = _Text(documents.name, Content("text"), Part("source", lines=lines))
    texts = [*filter(None, [origin]), *golds, *filter(None, [listing])]
    _fit_documents(texts)
    layout, measure = _layout(texts, at_least)

    def placed(text: _Text) -> list[str]:
        with about(text.file):
            if text.part.keys is None:
                return layout.by_position(text.part.lines, measure)
            return layout.by_key(dict(zip(text.part.keys, text.part.lines, strict=True)), False)

    if origin:
        layout = replace(layout, source=placed(origin))
    gold_lines = [layout.scored_only(placed(text)) for text in golds]
    _require_references(golds, gold_lines, layout)

    source_columns = {}
    if origin and source:
        for name, values in origin.content.columns.items():
            source_columns[name] = placed(origin._replace(part=replace(origin.part, lines=values)))
    alone &= not any(may_tell(*column, gold_lines[0], kind) for column in source_columns.items())
    columns = _document_columns(layout)
    for name, values in golds[0].content.columns.items():
        columns[name] = placed(golds[0]._replace(part=replace(golds[0].part, lines=values)))
    if listing:
        lines = layout.scored_only(placed(listing))
        with about(listing.file):
            columns["domain"], columns["document"] = read_documents(lines)
    if subsets:
        table = single(subsets, limits)
        with about(table.name):
            columns |= read_subsets(table, layout, limits)
    return TestSet(
        kind,
        layout,
        gold_lines,
        _reference_names([text.part.name for text in golds]),
        _languages(languages, origin, golds[0], layout),
        columns.pop("document", None),
        columns,
        source_columns,
        alone,
    )


def _texts(
    file: File, role: Role, kind: str, languages: tuple[str, str], limits: Limits
) -> list[_Text]:
    content = read_content(file, role, kind, limits)
    with about(file.name):
        _keep_one_pair(content, languages)
        parts = content.having(role)
        if role == "reference" and not parts and len(content.having("output")) == 1:
            parts = content.having("output")
        if not any(filled_length(part.lines) or role == "source" for part in parts):
            raise InputError(_lack_of(role, content))
        if role == "reference" and len({part.language for part in parts} - {""}) > 1:
            found = ", ".join(sorted({quoted(part.language) for part in parts}))
            parts = [part for part in parts if same_language(part.language, languages[1])]
            if not parts or not languages[1]:
                raise InputError(f"It has references in {found}. Name one as the target language.")
    return [_Text(file.name, content, part) for part in parts]


def _lack_of(role: Role, content: Content) -> str:
    if not content.documents:
        return "It is empty."
    pair = next(iter(content.documents.values())).pair
    which = f" for {quoted('-'.join(pair))}" if all(pair) else ""
    why = " Nothing can be scored without one." if role == "reference" else ""
    return f"It holds no {role}{which}.{why}"


def _keep_one_pair(content: Content, languages: tuple[str, str]) -> None:
    pairs = list(dict.fromkeys(document.pair for document in content.documents.values()))
    if len(pairs) < 2:
        return
    fitting = fitting_pairs(pairs, *languages)
    if len(fitting) != 1:
        found = ", ".join(quoted("-".join(pair)) for pair in (fitting or pairs)[:40])
        raise InputError(f"It spans the language pairs {found}. Give the languages of one of them.")
    content.documents = {
        name: document for name, document in content.documents.items() if document.pair in fitting
    }
    for part in content.parts:
        rows = zip(part.keys or (), part.lines, strict=True)
        kept = {key: line for key, line in rows if key[0] in content.documents}
        part.keys, part.lines = list(kept), list(kept.values())
        part.marked = {name: part.marked[name] for name in part.marked if name in content.documents}


def _fit_documents(texts: list[_Text]) -> None:
    whole = fit_references([text.part for text in texts])
    for documents in (text.content.documents for text in texts):
        for name in whole.intersection(documents):
            documents[name] = documents[name]._replace(is_whole=True)


def _layout(texts: list[_Text], at_least: int) -> tuple[Layout, str]:
    """The first file with ids sets the order; with none, the longest sets the length."""
    keyed = [text for text in texts if text.part.keys is not None]
    if not keyed:
        longest = max(texts, key=lambda text: filled_length(text.part.lines))
        shortest = min(len(text.part.lines) for text in texts)
        length = max(filled_length(longest.part.lines), min(at_least, shortest))
        return Layout(length), longest.file
    first = keyed[0]
    framing = keyed if first.part.role != "source" else [first]
    keys: list[Key] = list(dict.fromkeys(key for text in framing for key in text.part.keys or ()))
    documents = {
        name: each for text in reversed(keyed) for name, each in text.content.documents.items()
    }
    return Layout(len(keys), first.content.format, keys, documents), first.file


def _require_references(golds: list[_Text], lines: list[list[str]], layout: Layout) -> None:
    with about(golds[0].file):
        if not layout.scored:
            raise InputError("It has test suites only, and nothing to score.")
        if layout.keys and all(text.part.keys is not None for text in golds):
            covered = {key for text in golds for key in text.part.keys or ()}
            keys = (layout.keys[at] for at in layout.scored)
            refuse(
                (f"{name_of(key)} has no reference" for key in keys if key not in covered),
                "Add it, or mark the document as a testsuite.",
            )
        if layout.source and layout.scored_only(layout.source) in lines:
            raise InputError("It is the same as the source, which participants may download.")


def _document_columns(layout: Layout) -> dict[str, list[str]]:
    if not layout.keys or not layout.documents:
        return {}
    ids = layout.scored_only([key[0] for key in layout.keys])
    columns = {"document": ids}
    for name in ("domain", "collection", "origlang"):
        values = [layout.documents[each].columns.get(name, "") for each in ids]
        if len(set(values)) > 1:
            columns[name] = values
    return columns


def _reference_names(given: list[str]) -> list[str]:
    names = [name[3:] if name.startswith("ref") else name for name in given]
    if all(names) and len(set(names)) == len(names):
        return names
    return [ascii_uppercase[at] if at < 26 else str(at + 1) for at in range(len(names))]


def _languages(
    given: tuple[str, str], origin: _Text | None, gold: _Text, layout: Layout
) -> tuple[str, str]:
    pair = next((document.pair for document in layout.documents.values()), ("", ""))
    source = given[0] or (origin.part.language if origin else "") or pair[0]
    return source, given[1] or gold.part.language or pair[1]
