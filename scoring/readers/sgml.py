"""NIST's SGML, which no XML parser takes: tags in any case, attributes twice, a bare & or <."""

import html
import re

from scoring.errors import InputError
from scoring.readers.content import Content, Document, Part, require_room
from scoring.readers.limits import Limits
from scoring.readers.options import Role
from scoring.readers.sparseness import require_dense

_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(\s[^<>]{0,2000}|/)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
# Only these: html.unescape alone would turn the text "R&D&copy" into something else.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ROLES: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "output"}


def read_sgml(text: str, role: Role, limits: Limits) -> Content:
    """Parse NIST's SGML. `role` is what the file is taken for if it does not say."""
    content = Content("sgml")
    part: Part | None = None
    outer: dict[str, str] = {}
    document = ""
    tags = _TAG.finditer(text)

    def problem(tag: re.Match[str], message: str) -> InputError:
        line = text.count("\n", 0, tag.start()) + 1
        return InputError(f"line {line}: {message}")

    for tag in tags:
        name = tag[2].lower()
        attributes = _attributes(tag[3]) if "=" in tag[0] else {}
        if tag[1]:
            if name == "seg":
                raise problem(tag, "this </seg> closes nothing. Start each segment with <seg>.")
        elif name in _ROLES:
            role, outer = _ROLES[name], attributes
        elif name == "doc":
            document = attributes.get("docid", "")
            position = 0
            if not document:
                raise problem(tag, "this <doc> has no docid.")
            content.documents[document] = Document(
                {"domain": attributes.get("genre", ""), "origlang": attributes.get("origlang", "")}
            )
            system = outer.get("refid") or outer.get("sysid") or attributes.get("sysid", "")
            language = outer.get("srclang" if role == "source" else "trglang", "")
            part = content.part(role, system, "" if language == "any" else language)
        elif part is None:
            raise problem(tag, "<seg> must be inside a <doc>.")
        else:
            position, line = position + 1, ""
            if not tag[0].endswith("/>"):
                closing = next(tags, None)
                if not closing or not closing[1] or closing[2].lower() != "seg":
                    raise problem(tag, "this <seg> is not closed. End it with </seg>.")
                line = _unescaped(text[tag.end() : closing.start()].strip())
            part.add((document, attributes.get("id") or str(position)), line)
            require_room(part, limits)
    require_dense(content, limits)
    return content


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _attributes(text: str) -> dict[str, str]:
    """A tag's attributes. The first of two with one name counts, as in mteval."""
    last_first = reversed(_ATTRIBUTE.findall(text))
    return {name.lower(): _unescaped("".join(values)).strip() for name, *values in last_first}
