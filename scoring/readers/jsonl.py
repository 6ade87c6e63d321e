"""WMT25's JSON Lines: a document on each line, with a blank line between its segments."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scoring.errors import InputError, quoted, refuse
from scoring.readers.content import Content, Document, Part, require_room
from scoring.readers.limits import Limits
from scoring.readers.plain import each_line

_BLANK_LINE = re.compile(r"\r?\n[ \t]*\r?\n")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
# Such ids read pair_#_domain_#_name.
_ID_SEPARATOR = "_#_"


def read_jsonl(text: str, limits: Limits) -> Content:
    content = Content("jsonl")
    refuse(
        _read_rows(text, content, limits),
        'Each line must be one JSON object, such as {"doc_id": "…", "hypothesis": "…"}.',
    )
    return content


def _read_rows(text: str, content: Content, limits: Limits) -> Iterator[str]:
    """Fills `content`, and yields the problems."""
    for number, line in enumerate(each_line(text), 1):
        if not line.strip():
            continue
        try:
            _add_row(json.loads(line), content, limits)
        except RecursionError:
            yield f"line {number} is nested deeper than the limit"
        except InputError as error:
            yield f"line {number}: {str(error).rstrip('.')}"
        except ValueError:
            yield f"line {number} is not JSON"


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str) or _UNWRITABLE.search(value):
        raise InputError(f"{key} is missing or is not text")
    return value


def _add_row(row: Any, content: Content, limits: Limits) -> None:
    if not isinstance(row, dict):
        raise InputError("it is not an object")
    name = row.get("doc_id")
    name = _text(str(name) if isinstance(name, int) else name or None, "doc_id")
    if name in content.documents:
        raise InputError(f"document {quoted(name, 100)} is repeated")
    source, target, domain = (
        _text(row.get(key) or "", key) for key in ("src_lang", "tgt_lang", "domain")
    )
    if _ID_SEPARATOR in name and not (source and target):
        source, _, target = name.partition(_ID_SEPARATOR)[0].partition("-")
    content.documents[name] = Document({"domain": domain}, pair=(source, target))

    texts: list[tuple[Part, str]] = []
    if "src_text" in row:
        texts.append((content.part("source"), _text(row["src_text"], "src_text")))
    references = row.get("refs") or {}
    if not isinstance(references, dict):
        raise InputError("refs is not an object")
    for translator, entry in references.items():
        text = _text(entry.get("ref") if isinstance(entry, dict) else entry, "a reference")
        texts.append((content.part("reference", _text(translator, "a reference's name")), text))
    if "hypothesis" in row or not texts:
        texts.append((content.part("output"), _text(row.get("hypothesis"), "hypothesis")))
    for part, text in texts:
        for position, segment in enumerate(_BLANK_LINE.split(text, limits.segments), 1):
            part.add((name, str(position)), segment)
        require_room(part, limits)
