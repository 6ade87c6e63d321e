"""WMT's JSON Lines: a document on each line.

In WMT25's, a blank line separates the segments. In WMT26's, which its ids tell apart, markup does.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from scoring.errors import InputError, quoted, refuse
from scoring.readers.content import Content, Document, Part
from scoring.readers.json_rows import json_rows
from scoring.readers.limits import Limits
from scoring.readers.markup import Marked, read_markup, split_at_blank_lines
from scoring.readers.plain import NOT_TEXT

SUITES_COLLECTION = "testsuites"
MOST_REFERENCES = 100

# Such ids read pair_#_domain_#_name.
_WMT25_SEPARATOR = "_#_"
# Such ids read set_###_domain_###_source_###_target_###_name.
_WMT26_SEPARATOR = "_###_"
# In its test set, in its blind set and beside its synthetic references.
_WMT26_SOURCE_KEYS = ["src_text", "source_doc", "source"]
_TEXT_KEYS = {"hypothesis", "src_text", "source_doc", "refs"}


def is_wmt_row(row: dict[str, Any]) -> bool:
    """Whether it is one of WMT's documents, rather than a row of a flat table."""
    return "doc_id" in row and not _TEXT_KEYS.isdisjoint(row)


def read_jsonl(text: str, limits: Limits) -> Content:
    content = Content("jsonl")
    refuse(
        _read_rows(text, content, limits),
        'Each line must be one JSON object, such as {"doc_id": "…", "hypothesis": "…"}.',
    )
    return content


def _read_rows(text: str, content: Content, limits: Limits) -> Iterator[str]:
    """Fill `content`, and yield the problems."""
    segments = 0
    for number, row in json_rows(text, limits):
        try:
            segments += _add_row(row, content, limits)
        except InputError as error:
            yield f"line {number}: {error}"
        if segments > limits.segments:
            raise InputError(f"It has more than the limit of {limits.segments:,} segments.")


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str) or NOT_TEXT.search(value):
        raise InputError(f"{key} is missing or is not text")
    return value


def _add_row(row: dict[str, Any], content: Content, limits: Limits) -> int:
    """Add one document to `content`, and return the number of segments added."""
    name = row.get("doc_id")
    name = _text(str(name) if isinstance(name, int) else name or None, "doc_id")
    if name in content.documents:
        raise InputError(f"document {quoted(name, 100)} is repeated")
    document = content.documents[name] = _document(name, row)
    is_wmt26 = name.count(_WMT26_SEPARATOR) >= 4
    added = 0
    segments: Iterable[tuple[str | int, str]]
    for part, text in _texts(row, content, _WMT26_SOURCE_KEYS if is_wmt26 else ["src_text"]):
        if is_wmt26:
            marked = part.marked[name] = _marked(text, part, document, limits)
            segments = marked.segments.items()
            if not document.form:
                source = text if part.role == "source" else None
                document = document._replace(form=marked.form, marked_source=source)
                content.documents[name] = document
        else:
            segments = enumerate(split_at_blank_lines(text), 1)
        for segment_id, segment in segments:
            part.add((name, str(segment_id)), segment)
            added += 1
    return added


def _document(name: str, row: dict[str, Any]) -> Document:
    """A row's domain, test suite and language pair, from its keys or else from its id."""
    source, target, domain = (
        _text(row.get(key) or "", key) for key in ("src_lang", "tgt_lang", "domain")
    )
    pair = source, target
    if len(fields := name.split(_WMT26_SEPARATOR, 4)) == 5:
        domain, pair = domain or fields[1], (fields[2], fields[3])
    elif _WMT25_SEPARATOR in name and not (source and target):
        pair = name.partition(_WMT25_SEPARATOR)[0].partition("-")[::2]
    is_suite = row.get("collection_id") == SUITES_COLLECTION
    return Document({"domain": domain}, (domain or SUITES_COLLECTION) if is_suite else "", pair)


def _texts(row: dict[str, Any], content: Content, source_keys: list[str]) -> list[tuple[Part, str]]:
    """The source, the references and the output, as far as the row has them."""
    texts = []
    if key := next((key for key in source_keys if key in row), None):
        texts.append((content.part("source"), _text(row[key], key)))
    references = row.get("refs") or {}
    if not isinstance(references, dict):
        raise InputError("refs is not an object")
    for translator, entry in references.items():
        if len(content.parts) > MOST_REFERENCES + 1:
            raise InputError(f"the file has more than the limit of {MOST_REFERENCES} references")
        text = _text(entry.get("ref") if isinstance(entry, dict) else entry, "a reference")
        texts.append((content.part("reference", _text(translator, "a reference's name")), text))
    if "hypothesis" in row or not texts:
        texts.append((content.part("output"), _text(row.get("hypothesis"), "hypothesis")))
    return texts


def _marked(text: str, part: Part, document: Document, limits: Limits) -> Marked:
    # Any such document may come to be scored as one segment.
    if len(text) > limits.segment_characters:
        raise InputError(
            f"its document has {len(text):,} characters, more than the limit of"
            f" {limits.segment_characters:,}"
        )
    is_speech = document.columns["domain"] == "speech"
    marked = read_markup(text, is_speech)
    if marked.form != "plain" or is_speech:
        return marked
    if part.role == "source":
        return Marked("plain", {"1": marked.text})
    # Other documents have markup, unless their source shows otherwise.
    return marked._replace(is_sound=False)
