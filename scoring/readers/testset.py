"""The files of a test set, checked against one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, about, quoted
from scoring.readers.columns import read_documents, read_subsets
from scoring.readers.content import Content, Part
from scoring.readers.coverage import absence_warning, partial_warning, unreferenced_rows
from scoring.readers.doubtful_labels import refuse_doubtful_labels
from scoring.readers.files import File, single
from scoring.readers.fitting import WHOLE, naming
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
from scoring.readers.plain import read_lines
from scoring.readers.reading import Reading
from scoring.readers.texts import (
    Text,
    document_columns,
    fit_documents,
    lack_of,
    languages_of,
    layout_of,
    read_texts,
    reference_names,
    require_segments,
)
from scoring.readers.warnings import reference_warnings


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
    # There may be none. A segment that one of them lacks is an empty line in it.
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
    # The rows that have no reference, where others do.
    unreferenced: Sequence[int] = ()
    # For whoever supplied the files, if they may not expect references to be lacking.
    reference_warning: str = ""

    @property
    def size(self) -> int:
        return len(self.layout.scored)

    @cached_property
    def covered(self) -> Array | None:
        """Whether each row has a reference; None if all do, or none."""
        return ~np.isin(np.arange(self.size), self.unreferenced) if self.unreferenced else None

    def references_to_score(self, name: str = "") -> Sequence[Sequence[str | None]]:
        """The reference of that name, or all, as a `Scorer` takes them."""
        texts = [self.references[self.reference_names.index(name)]] if name else self.references
        if self.covered is None:
            return texts
        return [
            [line if has else None for line, has in zip(lines, self.covered, strict=True)]
            for lines in texts
        ]

    @cached_property
    def source(self) -> list[str] | None:
        return self.layout.source and self.layout.scored_only(self.layout.source)

    @property
    def item_ids(self) -> list[str]:
        """The ids of a table's scored items; empty for other formats."""
        keys = self.layout.keys if self.layout.has_item_ids else None
        return self.layout.scored_only([key for _, key in keys]) if keys else []

    @property
    def item_names(self) -> Sequence[str | int]:
        """What messages call the items: their ids or, where some are left out, their lines."""
        has_gaps = self.layout.unlabelled and not self.layout.has_item_ids
        return [at + 1 for at in self.layout.scored] if has_gaps else self.item_ids

    @property
    def unlabelled_tag(self) -> str | None:
        """The tag of words that the scorer leaves out. Whole items are left out already."""
        if self.kind != "tagging":
            return None
        return self.options.unlabelled or None

    @property
    def output_purpose(self) -> Purpose:
        """What a reader is to know of an output for this test set."""
        return Purpose("output", self.kind, self.options, _expected(self.layout, self.headings))

    @property
    def warnings(self) -> list[str]:
        """Warnings for whoever supplied the files."""
        whole = [name for name, each in self.layout.documents.items() if each.is_whole]
        warnings = [naming(WHOLE, whole)] if whole else []
        if self.reference_warning:
            warnings.append(self.reference_warning)
        if self.references:
            first = self.references[0]
            given = first if self.covered is None else list(compress(first, self.covered))
            warnings += reference_warnings(given, self.kind)
        return warnings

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
    """Read the files of a test set, and check that they fit one another.

    Blank lines that end plain references are segments only if another file has text there.
    `at_least` is how far the text of the outputs reaches, where those are known. `languages` picks
    one pair from a file that has several. A translation task may have a source alone.
    """
    if not references and kind != "translation":
        raise InputError(f"A {kind} task needs a reference.")
    if not (references or source):
        raise InputError("A test set needs a reference or, for metrics that need none, a source.")
    purpose = Purpose("reference", kind, options)
    given = [text for file in references for text in read_texts(file, purpose, languages, limits)]
    golds = _golds_among(given, options)
    origin = _origin(source, next(iter(given), None), purpose, languages, limits)
    # The text that messages and the first reading are about.
    main = golds[0] if golds else origin
    assert main is not None
    gold_content = golds[0].content if golds else Content("text")
    listing = None
    if documents:
        with about(documents.name):
            lines = read_lines(single(documents, limits).data, limits)
        listing = Text(documents.name, Content("text"), Part("source", lines=lines))
    texts = [text for text in (origin, *golds, listing) if text]
    fit_documents(texts)
    layout, measure = layout_of(texts, at_least)

    def placed(text: Text, values: list[str] | None = None) -> list[str]:
        """Its lines, or the values of one of its columns, in the order of the layout."""
        lines = text.part.lines if values is None else values
        with about(text.file):
            if text.part.keys is None:
                return layout.by_position(lines, measure)
            if text.part.keys == layout.keys:
                return lines
            return layout.by_key(dict(zip(text.part.keys, lines, strict=True)), complete=False)

    if origin:
        layout = replace(layout, source=placed(origin))
    with about(main.file):
        refuse_doubtful_labels(main.part.lines, purpose, gold_content.has_exact_rows)
        if kind == "multilabel" and len(texts) == 1 and len(main.part.lines) > layout.length:
            raise InputError(
                "It ends in empty lines, which may be items without labels, or spare. Write [] for"
                " such an item, and remove the others."
            )
    if options.unlabelled and golds:
        layout = replace(layout, unlabelled=_unlabelled(placed(main), purpose))
    gold_lines = [layout.scored_only(placed(text)) for text in golds]
    with about(main.file):
        require_segments(layout, gold_lines)

    table = origin if origin and source else main
    source_columns = {name: placed(table, each) for name, each in table.content.columns.items()}
    columns = document_columns(layout)
    for name, values in gold_content.subsets.items():
        columns[name] = layout.scored_only(placed(main, values))
    if listing:
        lines = layout.scored_only(placed(listing))
        with about(listing.file):
            columns["domain"], columns["document"] = read_documents(lines)
    if subsets:
        subsets = single(subsets, limits)
        with about(subsets.name):
            columns |= read_subsets(subsets, layout, limits)
    document_ids = columns.pop("document", None)
    with about(main.file):
        unreferenced = unreferenced_rows(golds, layout, document_ids, kind)
    warning = "" if golds else absence_warning(main, given)
    if unreferenced:
        warning = partial_warning(unreferenced, layout, document_ids)
    is_alone = (
        source is not None
        and source.data not in [file.data for file in references]
        and len(table.content.parts) == 1
        and not table.content.may_hold_gold
        and not any(
            may_tell(name, layout.scored_only(values), gold, kind)
            for name, values in source_columns.items()
            for gold in gold_lines[:1]
        )
    )
    of_source = table.content.headings.others if source else ()
    files = _one_of_each_file([*golds, table])
    return TestSet(
        kind=kind,
        layout=layout,
        references=gold_lines,
        reference_names=reference_names([text.part.name for text in golds]),
        languages=languages_of(languages, origin, main, layout),
        documents=document_ids,
        columns=columns,
        source_columns=source_columns,
        source_is_alone=is_alone,
        options=options,
        headings=replace(gold_content.headings, of_source=of_source),
        labels=options.labels or gold_content.labels,
        readings=_readings(files, layout),
        tables=[
            FirstRows(text.file, text.part.role, text.content.first_rows)
            for text in files
            if text.content.first_rows
        ],
        unreferenced=unreferenced,
        reference_warning=warning,
    )


def _golds_among(given: list[Text], options: ReadingOptions) -> list[Text]:
    """The references in the files that were given as such: some in each file, or none in any."""
    golds = [text for text in given if text.part.role != "source"]
    for text in given:
        if golds and text.part.role == "source":
            raise InputError(f"{text.file}: {lack_of('reference', text.content)}")
    if options.column("reference") and not any(text.content.first_rows for text in golds):
        if not given:
            raise InputError("A reference column is named, but there is no file of references.")
        raise InputError(
            f"{given[0].file}: It is read as {given[0].content.reading.format}, which has no"
            " columns. Name no reference column, or name a table's format."
        )
    return golds


def _origin(
    source: File | None,
    gold: Text | None,
    purpose: Purpose,
    languages: tuple[str, str],
    limits: Limits,
) -> Text | None:
    """The source: from a file of its own, or else from that of the references."""
    if source:
        purpose = replace(purpose, role="source")
        if gold:
            framed, _ = layout_of([gold], at_least=0)
            purpose = replace(purpose, expected=_expected(framed, gold.content.headings))
        return read_texts(source, purpose, languages, limits)[0]
    assert gold is not None
    carried = gold.content.having("source")
    if not carried and (named := purpose.options.column("source")):
        raise InputError(
            f"{gold.file}: It has no column {quoted(named)} to read as the source, beside those of"
            " the ids and the references."
        )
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
    # JSON's null is read as an empty cell.
    marks = (mark, "") if mark == "null" else (mark,)
    positions = frozenset(at for at, label in enumerate(gold) if label.strip() in marks)
    if len(positions) == len(gold):
        raise InputError("Every item has the unlabelled mark, so there is nothing to score.")
    return positions


def _one_of_each_file(texts: list[Text]) -> list[Text]:
    firsts: dict[int, Text] = {}
    for text in texts:
        firsts.setdefault(id(text.content), text)
    return list(firsts.values())


def _readings(texts: list[Text], layout: Layout) -> list[Reading]:
    """How each file was read. The first also counts what is not scored."""
    readings = [
        text.content.reading_of(text.part, layout.first_scored(text.part)) for text in texts
    ]
    unscored = {
        "unlabelled items": len(layout.unlabelled),
        "segments of test suites": sum(map(len, layout.suites.values())),
    }
    left_out = readings[0].left_out | {what: count for what, count in unscored.items() if count}
    return [replace(readings[0], left_out=left_out), *readings[1:]]
