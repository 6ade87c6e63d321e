"""Which format a file is in: the one that is named, or else by its start and its extension."""

import re
from dataclasses import replace
from itertools import chain

from scoring.errors import InputError, about
from scoring.readers import doubts
from scoring.readers.content import Content, Part, require_sound
from scoring.readers.delimited import has_more
from scoring.readers.files import File, single
from scoring.readers.flat_json import json_sheet
from scoring.readers.header import HeaderRule
from scoring.readers.headings import USUAL, simplified
from scoring.readers.items import read_items
from scoring.readers.json_rows import json_rows
from scoring.readers.jsonl import is_wmt_row, read_jsonl
from scoring.readers.keyed_lines import SPLITTERS, read_keyed_lines
from scoring.readers.limits import Limits
from scoring.readers.numbers import with_decimal_points
from scoring.readers.options import AS_PLAIN, Purpose
from scoring.readers.plain import decode, split_lines, with_line_feeds
from scoring.readers.sgml import read_sgml
from scoring.readers.sheets import Sheet, column_sheet, delimited_sheet, workbook_sheet
from scoring.readers.tabular import table_separator
from scoring.readers.wmt_xml import read_xml

_MARKUP = re.compile(r"<(\?xml|!doctype|!--|dataset[\s>]|mteval|(src|ref|tst)set|doc\s)", re.I)
_NIST = re.compile(r"<(mteval|(src|ref|tst)set)[\s>]|<doc\s[^<>]{0,500}docid", re.I)
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_BY_EXTENSION = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".trn": "trn",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_TABLES = ("csv", "tsv", "jsonl")
_TITLES = {"text": "plain text", "xml": "WMT XML", "sgml": "NIST SGML", "jsonl": "WMT's JSON Lines"}


def read_content(file: File, purpose: Purpose, limits: Limits) -> Content:
    """Read a file of any format. It has the purpose's role where its format does not say."""
    file = single(file, limits)
    with about(file.name):
        parsed = parse(file, purpose, limits)
        content = read_items(parsed, purpose) if isinstance(parsed, Sheet) else parsed
        if content.format != "text":
            content.parts = _joined(content.parts)
            for part in content.parts:
                require_sound(part, limits, isinstance(parsed, Sheet))
    title = content.reading.format or _TITLES[content.format]
    content.reading = replace(content.reading, file=file.name, format=title)
    return content


def parse(file: File, purpose: Purpose, limits: Limits) -> Content | Sheet:
    """Parse a file in its format. A table is returned whole, with its columns still to choose."""
    if file.is_workbook:
        return workbook_sheet(file, _header_rule(purpose), limits)
    text = with_line_feeds(decode(file.data))
    name = _format_of(file, text, purpose)
    if name == "xml":
        return read_xml(text, limits)
    if name == "sgml":
        return read_sgml(text, purpose.role, limits)
    if name == "jsonl":
        return _parse_json(file, text, purpose, limits)
    if name in SPLITTERS:
        _require_few_rows(text, purpose)
        return read_keyed_lines(split_lines(text, limits), name, purpose.role)
    if name != "plain" and (separator := table_separator(text, name, purpose)):
        _require_few_rows(text, purpose)
        return delimited_sheet(text, separator, _header_rule(purpose), limits)
    if name in _TABLES:
        _require_few_rows(text, purpose)
        sheet = column_sheet(text, _header_rule(purpose), limits)
        if purpose.role != "source" and not sheet.header:
            doubts.refuse_lines_with_ids(sheet.columns[0], purpose)
        return sheet
    return _parse_lines(split_lines(text, limits), purpose)


def _format_of(file: File, text: str, purpose: Purpose) -> str:
    """The file's format: one of `INPUT_FORMATS`, or empty if only its lines can tell."""
    by_extension = _BY_EXTENSION.get(file.extension, "")
    named = purpose.input_format
    # One format with ids is as good as another, if the file's extension says which it has.
    has_ids_anyway = by_extension and purpose.role == "output" and named in SPLITTERS
    if named and not has_ids_anyway and not {named, by_extension} <= set(_TABLES):
        return named
    start = text[:4000].lstrip()
    if _MARKUP.match(start):
        return "sgml" if _NIST.search(start) else "xml"
    if _JSON.match(start) and by_extension in ("", "jsonl"):
        return "jsonl"
    if by_extension == "jsonl" and not start.startswith(("{", "[", '"')):
        # Under a comment or in a code fence it is JSON still, and must not pass for plain lines.
        return "jsonl" if any(map(_JSON.match, start.split("\n")[:5])) else ""
    return by_extension


def _parse_json(file: File, text: str, purpose: Purpose, limits: Limits) -> Content | Sheet:
    rows = json_rows(text, limits, numbers_as_text=True)
    is_stated = purpose.input_format or _BY_EXTENSION.get(file.extension)
    first = next(rows, None)
    if first is None:
        raise InputError("It is empty.")
    # A table of labels may have a doc_id and a hypothesis too.
    is_wmt = is_wmt_row(first[1]) and (purpose.is_text or "refs" in first[1])
    if is_wmt or (purpose.expected.has_documents and "doc_id" in first[1]):
        return read_jsonl(text, limits)
    if purpose.is_text and not is_stated:
        raise InputError(
            "Its lines are JSON. If they are the rows of a table, give it the extension .jsonl."
            f" If they are the text itself, use {AS_PLAIN}."
        )
    _require_few_rows(text, purpose, "{")
    return json_sheet(chain([first], rows), purpose.kind)


def _require_few_rows(text: str, purpose: Purpose, mark: str = "\n") -> None:
    """Refuse an output that is far too long for its test set, before anything is built."""
    length = purpose.expected.length
    most = 50 * length + 100_000
    if purpose.role == "output" and length and has_more(text, mark, most):
        raise InputError(f"It has over {most:,} rows, for {length:,} items.")


def _parse_lines(lines: list[str], purpose: Purpose) -> Content:
    if not purpose.input_format:
        sample = doubts.sampled(lines)
        if purpose.expected.keys:
            for name, split in SPLITTERS.items():
                rows = list(map(split, sample))
                is_keyed = any(words for _, words in rows) or purpose.expected.format == name
                if is_keyed and purpose.expected.has_ids([key for key, _ in rows]):
                    return read_keyed_lines(lines, name, purpose.role)
        if purpose.role != "source":
            doubts.refuse_table_as_lines(lines, purpose)
            doubts.refuse_lines_with_ids(lines, purpose)
    if purpose.is_numeric:
        lines = with_decimal_points(lines)
    return Content("text", [Part(purpose.role, lines=lines)])


def _header_rule(purpose: Purpose) -> HeaderRule:
    gold = purpose.expected.headings
    named = ["id", *purpose.options.named_headings(), gold.id, *gold.values]
    return HeaderRule(
        usual=USUAL,
        named=set(map(simplified, named)),
        stated=purpose.options.header if purpose.role == "reference" else None,
        expected=purpose.expected,
    )


def _joined(parts: list[Part]) -> list[Part]:
    """Merge each part that names no language into the one of the same name that does."""
    named = {(part.role, part.name): part for part in parts if part.language}
    for part in parts:
        if not part.language and (whole := named.get((part.role, part.name))):
            whole.lines += part.lines
            whole.keys = (whole.keys or []) + (part.keys or [])
    return [part for part in parts if part.language or (part.role, part.name) not in named]
