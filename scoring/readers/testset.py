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
from scoring.readers.content import Content, Key, Part, name_of
from scoring.readers.doubts import refuse_doubtful_labels
from scoring.readers.files import File, single
from scoring.readers.fitting import WHOLE, fit_references, naming
from scoring.readers.formats import read_content
from scoring.readers.giveaways import may_tell
from scoring.readers.layout import Layout
from scoring.readers.limits import DEFAULT_LIMITS, Limits
from scoring.readers.options import (
    NO_OPTIONS,
    Expected,
    GoldHeadings,
    Purpose,
    ReadingOptions,
    Role,
)
from scoring.readers.plain import filled_length, read_lines
from scoring.readers.reading import Reading


class FirstRows(NamedTuple):
    """The start of a table: by heading, the first cells of each column."""

    file: str
    role: Role
    columns: dict[str, list[str]]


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
    # The columns of a source table or, with no source file, the further ones of the gold table.
    source_columns: dict[str, list[str]] = field(default_factory=dict)
    # Whether the source file holds the source and nothing else, and so may be handed out.
    source_is_alone: bool = False
    options: ReadingOptions = NO_OPTIONS
    headings: GoldHeadings = field(default_factory=GoldHeadings)
    # Those that are declared, or else those that have a 0/1 column each.
    labels: Sequence[str] = ()
    # For whoever supplied the files: they quote a reference.
    readings: Sequence[Reading] = ()
    tables: Sequence[FirstRows] = ()

    @property
    def size(self) -> int:
        return len(self.references[0])

    @cached_property
    def source(self) -> list[str] | None:
        return self.layout.source and self.layout.scored_only(self.layout.source)

    @property
    def item_ids(self) -> list[str]:
        """Those of a table, by which messages name an item."""
        keys = self.layout.keys if self.layout.has_item_ids else None
        return self.layout.scored_only([key for _, key in keys]) if keys else []

    @property
    def unlabelled_tag(self) -> str | None:
        """For the scorer, which leaves out single words. Whole items are left out already."""
        return self.options.unlabelled or None if self.kind == "tagging" else None

    @property
    def output_purpose(self) -> Purpose:
        """What a reader is to know of an output for this test set."""
        return Purpose("output", self.kind, self.options, _expected(self.layout, self.headings))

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
    options: ReadingOptions = NO_OPTIONS,
) -> TestSet:
    """Blank lines that end plain references are segments only if another file has text there.

    `at_least` is how far the text of the outputs reaches, where those are known. `languages`
    picks one pair from a file that has several.
    """
    if not references:
        raise InputError("A test set needs a reference.")
    purpose = Purpose("reference", kind, options)
    golds = [text for file in references for text in _texts(file, purpose, languages, limits)]
    gold_content = golds[0].content
    if options.column("reference") and not any(text.content.first_rows for text in golds):
        raise InputError(
            f"{golds[0].file}: It is read as {gold_content.reading.format}, which has no columns."
            " Name no reference column, or name a table's format."
        )
    origin = _origin(source, golds[0], purpose, languages, limits)
    listing = None
    if documents:
        with about(documents.name):
            lines = read_lines(single(documents, limits).data, limits)
        listing = _Text(documents.name, Content("text"), Part("source", lines=lines))
    texts = [*filter(None, [origin]), *golds, *filter(None, [listing])]
    _fit_documents(texts)
    layout, measure = _layout(texts, at_least)

    def placed(text: _Text, values: list[str] | None = None) -> list[str]:
        """Its lines, or the values of one of its columns, in the order of the layout."""
        lines = text.part.lines if values is None else values
        with about(text.file):
            if text.part.keys is None:
                return layout.by_position(lines, measure)
            if text.part.keys == layout.keys:
                return lines
            return layout.by_key(dict(zip(text.part.keys, lines, strict=True)), False)

    if origin:
        layout = replace(layout, source=placed(origin))
    with about(golds[0].file):
        refuse_doubtful_labels(golds[0].part.lines, purpose)
        if kind == "multilabel" and len(texts) == 1 and len(golds[0].part.lines) > layout.length:
            raise InputError(
                "It ends in empty lines, which may be items without labels, or spare. Write [] for"
                " such an item, and remove the others."
            )
    if options.unlabelled:
        layout = replace(layout, unlabelled=_unlabelled(placed(golds[0]), purpose))
    gold_lines = [layout.scored_only(placed(text)) for text in golds]
    _require_references(golds, gold_lines, layout)

    table = origin if origin and source else golds[0]
    source_columns = {name: placed(table, each) for name, each in table.content.columns.items()}
    columns = _document_columns(layout)
    for name, values in gold_content.subsets.items():
        columns[name] = layout.scored_only(placed(golds[0], values))
    if listing:
        lines = layout.scored_only(placed(listing))
        with about(listing.file):
            columns["domain"], columns["document"] = read_documents(lines)
    if subsets:
        subsets = single(subsets, limits)
        with about(subsets.name):
            columns |= read_subsets(subsets, layout, limits)
    is_alone = (
        source is not None
        and source.data not in [file.data for file in references]
        and len(table.content.parts) == 1
        and not table.content.may_hold_gold
        and not any(
            may_tell(name, layout.scored_only(values), gold_lines[0], kind)
            for name, values in source_columns.items()
        )
    )
    files = _one_of_each_file([*golds, table])
    return TestSet(
        kind=kind,
        layout=layout,
        references=gold_lines,
        reference_names=_reference_names([text.part.name for text in golds]),
        languages=_languages(languages, origin, golds[0], layout),
        documents=columns.pop("document", None),
        columns=columns,
        source_columns=source_columns,
        source_is_alone=is_alone,
        options=options,
        headings=gold_content.headings,
        labels=options.labels or gold_content.labels,
        readings=_readings(files, layout),
        tables=[
            FirstRows(text.file, text.part.role, text.content.first_rows)
            for text in files
            if text.content.first_rows
        ],
    )


def _origin(
    source: File | None, gold: _Text, purpose: Purpose, languages: tuple[str, str], limits: Limits
) -> _Text | None:
    """The source: from a file of its own, or else from that of the references."""
    if source:
        framed, _ = _layout([gold], 0)
        expected = _expected(framed, gold.content.headings)
        purpose = replace(purpose, role="source", expected=expected)
        return _texts(source, purpose, languages, limits)[0]
    carried = gold.content.having("source")
    if not carried and (named := purpose.options.column("source")):
        raise InputError(f"{gold.file}: It has no column {quoted(named)} to read as the source.")
    return gold._replace(part=carried[0]) if carried else None


def _expected(layout: Layout, headings: GoldHeadings) -> Expected:
    return Expected(
        length=layout.length,
        format=layout.format,
        keys=layout.positions if layout.has_item_ids else (),
        has_documents=bool(layout.documents),
        headings=headings,
    )


def _unlabelled(gold: list[str], purpose: Purpose) -> frozenset[int]:
    """The positions of the items without a gold label. Single words are left out in scoring."""
    if purpose.kind == "tagging":
        return frozenset()
    mark = purpose.options.unlabelled.strip()
    found = frozenset(at for at, label in enumerate(gold) if label.strip() == mark)
    if len(found) == len(gold):
        raise InputError("Every item has the unlabelled mark, so there is nothing to score.")
    return found


def _one_of_each_file(texts: list[_Text]) -> list[_Text]:
    firsts: dict[int, _Text] = {}
    for text in texts:
        firsts.setdefault(id(text.content), text)
    return list(firsts.values())


def _readings(texts: list[_Text], layout: Layout) -> list[Reading]:
    """The first, that of the references, also counts what is not scored."""
    readings = [text.content.reading_of(text.part) for text in texts]
    unscored = {
        "unlabelled items": len(layout.unlabelled),
        "segments of test suites": sum(map(len, layout.suites.values())),
    }
    left_out = readings[0].left_out | {what: count for what, count in unscored.items() if count}
    return [replace(readings[0], left_out=left_out), *readings[1:]]


def _texts(file: File, purpose: Purpose, languages: tuple[str, str], limits: Limits) -> list[_Text]:
    content, role = read_content(file, purpose, limits), purpose.role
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
        longest = max(texts, key=lambda text: text.content.count(text.part))
        shortest = min(len(text.part.lines) for text in texts)
        length = max(longest.content.count(longest.part), min(at_least, shortest))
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
