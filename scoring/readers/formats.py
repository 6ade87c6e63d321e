"""Which format a file is in. Its start decides, since plain text may have any extension."""

import re
from collections.abc import Collection

from scoring.errors import InputError, about
from scoring.readers.content import Content, Key, Part, Role, require_sound
from scoring.readers.files import File, single
from scoring.readers.items import read_items
from scoring.readers.jsonl import read_jsonl
from scoring.readers.limits import Limits
from scoring.readers.plain import decode
from scoring.readers.sgml import read_sgml
from scoring.readers.wmt_xml import read_xml

_MARKUP = re.compile(r"<(\?xml|!doctype|!--|dataset[\s>]|mteval|(src|ref|tst)set|doc\s)", re.I)
_NIST = re.compile(r"<(mteval|(src|ref|tst)set)[\s>]|<doc\s[^<>]*docid", re.I)


def read_content(
    file: File, role: Role, kind: str, limits: Limits, ids: Collection[Key] = ()
) -> Content:
    """`role` is what the file is taken for, where its format does not say."""
    file = single(file, limits)
    with about(file.name):
        text = "" if file.is_workbook else decode(file.data)
        start = text[:4000].lstrip()
        if _MARKUP.match(start):
            content = (
                read_sgml(text, role, limits) if _NIST.search(start) else read_xml(text, limits)
            )
        elif start[:1] == "[" and re.match(r'\[\s*\{\s*"\w+"\s*:', start):
            raise InputError("It is one JSON array. Write JSON Lines: an object on each line.")
        elif _is_jsonl(file, text, start):
            content = read_jsonl(text, limits)
        else:
            content = read_items(file, text, role, kind, ids, limits)
        if content.format != "text":
            content.parts = _joined(content.parts)
            for part in content.parts:
                require_sound(part, limits)
    return content


def _is_jsonl(file: File, text: str, start: str) -> bool:
    if file.extension in (".jsonl", ".json"):
        return start.startswith(("{", "["))
    return start.startswith("{") and '"doc_id"' in text.lstrip().partition("\n")[0]


def _joined(parts: list[Part]) -> list[Part]:
    """Documents that leave out the language belong with those of the same name that give it."""
    named = {(part.role, part.name): part for part in parts if part.language}
    for part in parts:
        if not part.language and (whole := named.get((part.role, part.name))):
            whole.lines += part.lines
            whole.keys = (whole.keys or []) + (part.keys or [])
    return [part for part in parts if part.language or (part.role, part.name) not in named]
