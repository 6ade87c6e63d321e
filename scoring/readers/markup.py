"""The segments of a WMT26 document, without the HTML or JSON around them.

Systems damage this markup, so nothing here needs it to be well formed.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scoring.errors import InputError
from scoring.readers.html_tags import (
    CLOSING_P,
    OPENING_P,
    as_text,
    unescaped,
    with_only_paragraph_tags,
    without_tags,
)

Form = Literal["plain", "paragraphs", "object", "list"]
LONGEST_KEY_PATH = 200

_BLANK_LINE = re.compile(r"\n[ \t]*+\r?\n")
_FENCE = re.compile(r"^[ \t]*+```(?:json|html|\w++(?=[ \t\r]*+\n))?|```\s*+\Z", re.I | re.M)

_SOUND_PARAGRAPHS = re.compile(r"(?:\s*+<p>(?:[^<]++|<(?!/?p>))*+</p>)++\s*")

_QUOTES = ('"', "'", "“”„«»")
_QUOTE = f"[{''.join(_QUOTES)}]"
_BARE_KEY = r"[\w.-]++[ \t]*+:\s*+"
_JSON_START = re.compile(
    rf"""
    ^[ \t]*+ (?:[\[{{]\s*+){{1,8}} {_QUOTE}           # a line opens a bracket and a string
    | (?:^[ \t]*+|\{{\s*+) "[^"\n]*+" \s*+:\s*+ "     # a key, whose brace is elsewhere or lost
    | \A[\[{{] \s*+ (?:[\]}}]\Z | {_BARE_KEY} ")      # nothing inside, or a key without quotes
    """,
    re.M | re.X,
)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++')
_LAST_COMMA = re.compile(r",\s*+(?=[\]}])")


class Marked(NamedTuple):
    form: Form
    # By their keys in an object, and otherwise by their positions from 1.
    segments: dict[str, str]
    is_sound: bool = True

    @property
    def text(self) -> str:
        """The whole document as one segment."""
        return " ".join(filter(None, self.segments.values()))


def split_at_blank_lines(text: str) -> list[str]:
    pieces = _BLANK_LINE.split(text)
    if "\r" in text:
        pieces[:-1] = [piece.removesuffix("\r") for piece in pieces[:-1]]
    return pieces


def read_markup(text: str, is_speech: bool = False) -> Marked:
    """Take a document apart. Whichever comes first, JSON or a paragraph's tag, gives the form."""
    text = _FENCE.sub("", text).strip()
    if text.startswith("&lt;p&gt;"):
        return _paragraphs(unescaped(text))._replace(is_sound=False)
    tag = OPENING_P.search(text) or CLOSING_P.search(text)
    start = _JSON_START.match(text) if is_speech else _JSON_START.search(text)
    if start and not (tag and tag.start() < start.start()):
        return _json_strings(text, start.start())
    if tag:
        return _paragraphs(text)
    text = with_only_paragraph_tags(text).strip()
    pieces = [text] if is_speech else split_at_blank_lines(text)
    return Marked("plain", _numbered(map(as_text, pieces)))


def write_markup(form: Form, segments: dict[str, str]) -> str:
    """The document that `read_markup` takes apart into these segments."""
    if form == "plain":
        return "\n\n".join(segments.values())
    if form == "paragraphs":
        return "\n".join(f"<p>{html.escape(text, quote=False)}</p>" for text in segments.values())
    value = segments if form == "object" else list(segments.values())
    return f"```json\n{json.dumps(value, ensure_ascii=False, indent=2)}\n```"


def _numbered(texts: Iterable[str]) -> dict[str, str]:
    return {str(position): text for position, text in enumerate(texts, 1)}


def _paragraphs(text: str) -> Marked:
    """Split HTML from one <p> to the next, so that text outside the tags is scored too."""
    text = with_only_paragraph_tags(text)
    before, *pieces = OPENING_P.split(text)
    if CLOSING_P.search(before) or not pieces:
        pieces.insert(0, before)
    else:
        pieces[0] = f"{before} {pieces[0]}"
    is_sound = bool(_SOUND_PARAGRAPHS.fullmatch(text)) and text.count("<p>") == len(pieces)
    return Marked("paragraphs", _numbered(map(as_text, pieces)), is_sound)


def _token_pattern(quotes: str) -> re.Pattern[str]:
    """A pattern for a bracket or a string.

    A string ends only where JSON can go on, so bare quotes may be inside.
    """
    literal = r"(?:true|false|null|-?\d[\d.eE+-]*+)\s*+[,\]}]"
    value = rf"(?:{_BARE_KEY})?[{quotes}]|[\[\]{{}}]|{literal}|\Z"
    goes_on = rf",?[ \t\r]*+\n|\s*+(?:[,:]\s*+(?:{value})|[\]}}]|\Z)"
    inside = rf"(?:[^{quotes}\\]++|\\.?|[{quotes}](?!{goes_on}))*+"
    return re.compile(rf"[\[\]{{}}]|[{quotes}](?P<string>{inside}).?(?P<colon>\s*+:)?", re.S)


@dataclass
class _Container:
    path: str
    items: int = 0


def _json_strings(text: str, start: int) -> Marked:
    """The values that are strings. Those of a repeated key are joined."""
    values: dict[str, list[str]] = {}
    for name, value in _named_values(text, start):
        values.setdefault(name, []).append(without_tags(value))
    segments = {name: " ".join(each) for name, each in values.items()} or {"1": ""}
    is_list = list(segments) == list(_numbered(segments))
    is_sound = _is_json(text) and all(len(each) == 1 for each in values.values())
    return Marked("list" if is_list and text[start] != "{" else "object", segments, is_sound)


def _named_values(text: str, start: int) -> Iterator[tuple[str, str]]:
    """Each string value with its name: its key or else its position, after its containers'."""
    first = re.search(_QUOTE, text[start:])
    tokens = _token_pattern(next(each for each in _QUOTES if not first or first[0] in each))
    containers: list[_Container] = []
    key = None
    for token in tokens.finditer(text, start):
        if token["colon"]:
            containers = containers or [_Container("")]
            key = _decoded(token["string"])
        elif token[0] in ("]", "}"):
            if len(containers) < 2:
                return
            containers.pop()
            key = None
        elif not containers:
            containers.append(_Container(""))
        else:
            inner = containers[-1]
            inner.items += 1
            name = inner.path + (str(inner.items) if key is None else key)
            key = None
            if token["string"] is not None:
                yield name, _decoded(token["string"])
            elif len(name) > LONGEST_KEY_PATH:
                raise InputError("its JSON is nested deeper than the limit")
            else:
                containers.append(_Container(f"{name}."))


def _decoded(string: str) -> str:
    text = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), string)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def _is_json(text: str) -> bool:
    """Whether it is JSON. A comma after the last item passes, as WMT's own documents have it."""
    try:
        json.loads(_LAST_COMMA.sub("", text))
    except ValueError, RecursionError:
        return False
    return True
