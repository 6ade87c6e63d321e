"""Files made from a test set for participants. None of them reads a reference."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from xml.sax.saxutils import escape, quoteattr

from scoring.readers.content import Document
from scoring.readers.files import File
from scoring.readers.jsonl import SUITES_COLLECTION
from scoring.readers.layout import Layout
from scoring.readers.markup import read_markup, write_markup
from scoring.readers.testset import TestSet

_EXTENSIONS = {"text": "txt", "table": "csv", "kaldi": "txt", "sgml": "sgm"}
_KEYED_LINES = {"kaldi": "{0} {1}", "trn": "{1} ({0})"}


def source_file(test_set: TestSet, columns: Sequence[str] = ()) -> File:
    """The source alone, in the test set's format. Of a table, just these `columns`."""
    if test_set.source_columns:
        chosen = {name: test_set.source_columns[name] for name in columns}
        lines = ["\t".join(cells) for cells in zip(*chosen.values(), strict=True)]
        needs_a_table = len(chosen) > 1 or any("\n" in line for line in lines)
        if needs_a_table and not test_set.layout.documents:
            return _table_file("source.csv", test_set.layout, chosen)
        layout = replace(test_set.layout, source=lines)
        test_set = replace(test_set, layout=layout, source_columns=chosen)
    return _write(test_set, "source", output=None)


def template_file(test_set: TestSet) -> File:
    """An output with every id in place, and nothing filled in."""
    return _write(test_set, "template", [""] * test_set.layout.length)


def output_format(test_set: TestSet) -> str:
    """The format of the template: the one that outputs must have, or else the test set's."""
    required = {"plain": "text", "kaldi": "kaldi", "trn": "trn"}
    return required.get(test_set.options.input_format, test_set.layout.format)


def output_headings(test_set: TestSet) -> list[str]:
    """The headings of a template's columns, beside the id."""
    if test_set.kind == "multilabel" and len(test_set.headings.values) > 1:
        return list(test_set.headings.values)
    named = test_set.options.column("output")
    return [named if named and not named.isdecimal() else "prediction"]


def safe_name(text: str) -> str:
    """Someone's text as the name of a file or folder."""
    return re.sub(r"[^\w.+-]+", "-", text).strip(".-")[:60] or "unnamed"


def lines_file(name: str, lines: Sequence[str]) -> File:
    # Line by line, since one emoji would make the whole text four bytes a character.
    return File(name, b"".join(line.replace("\n", " ").encode() + b"\n" for line in lines))


def _write(test_set: TestSet, stem: str, output: list[str] | None) -> File:
    layout = test_set.layout
    form = layout.format if output is None else output_format(test_set)
    name = f"{stem}.{_EXTENSIONS.get(form, form)}"
    source = layout.source or [""] * layout.length
    if layout.keys is None or form == "text":
        return lines_file(name, output or source)
    ids = [key[1] for key in layout.keys]
    if form in _KEYED_LINES:
        return lines_file(
            name, list(map(_KEYED_LINES[form].format, ids, output or source, strict=True))
        )
    if form == "table":
        columns = test_set.source_columns or {"text": source}
        columns = dict.fromkeys(output_headings(test_set), output) if output else columns
        return _table_file(name, layout, columns)
    rows = zip(layout.keys, source, strict=True)
    documents = {
        document: [(key[1], line) for key, line in segments]
        for document, segments in groupby(rows, lambda row: row[0][0])
    }
    writer = {"xml": _xml, "sgml": _sgml, "jsonl": _jsonl}[layout.format]
    return File(name, writer(test_set, documents, output is not None).encode())


def _table_file(name: str, layout: Layout, columns: dict[str, list[str]]) -> File:
    """A CSV file of the columns, with the ids first if there are any."""
    headed = [[heading, *cells] for heading, cells in columns.items()]
    if layout.keys:
        headed.insert(0, ["id", *(key for _, key in layout.keys)])
    text = io.StringIO()
    csv.writer(text).writerows(zip(*headed, strict=True))
    return File(name, text.getvalue().encode())


_Documents = dict[str, list[tuple[str, str]]]


def _segments(segments: list[tuple[str, str]], blank: bool) -> str:
    return "".join(
        f"<seg id={quoteattr(key)}>{'' if blank else escape(line)}</seg>\n"
        for key, line in segments
    )


def _xml(test_set: TestSet, documents: _Documents, is_template: bool) -> str:
    source, target = map(quoteattr, test_set.languages)
    parts = ['<?xml version="1.0" encoding="utf-8"?>\n<dataset id="test">\n']
    for name, segments in documents.items():
        document = test_set.layout.documents[name]
        details = {
            "id": name,
            "domain": document.columns.get("domain"),
            "testsuite": document.suite,
        }
        attributes = " ".join(
            f"{key}={quoteattr(value)}" for key, value in details.items() if value
        )
        parts.append(f"<doc {attributes}>\n")
        parts.append(f"<src lang={source}><p>\n{_segments(segments, blank=False)}</p></src>\n")
        if is_template:
            blanks = _segments(segments, blank=True)
            parts.append(f'<hyp system="your-system" lang={target}><p>\n{blanks}</p></hyp>\n')
        parts.append("</doc>\n")
    return "".join([*parts, "</dataset>\n"])


def _sgml(test_set: TestSet, documents: _Documents, is_template: bool) -> str:
    tag = "tstset" if is_template else "srcset"
    body = "".join(
        f"<doc docid={quoteattr(name)}>\n{_segments(segments, is_template)}</doc>\n"
        for name, segments in documents.items()
    )
    return f'<{tag} setid="test" trglang={quoteattr(test_set.languages[1])}>\n{body}</{tag}>\n'


def _jsonl(test_set: TestSet, documents: _Documents, is_template: bool) -> str:
    rows = []
    for name, segments in documents.items():
        document = test_set.layout.documents[name]
        row = {"doc_id": name}
        if is_template:
            row["hypothesis"] = _blank_document(document, [key for key, _ in segments])
        else:
            if document.suite:
                row["collection_id"] = SUITES_COLLECTION
            row["domain"] = document.columns.get("domain", "")
            row["src_lang"], row["tgt_lang"] = test_set.languages
            row["src_text"] = document.marked_source or write_markup(
                document.form or "plain", dict(segments)
            )
        rows.append(json.dumps(row, ensure_ascii=False) + "\n")
    return "".join(rows)


def _blank_document(document: Document, ids: list[str]) -> str:
    if document.is_whole and document.marked_source and document.form != "plain":
        ids = list(read_markup(document.marked_source).segments)
    return write_markup(document.form or "plain", dict.fromkeys(ids, ""))
