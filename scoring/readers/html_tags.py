"""Which angle brackets are tags, and the text without them.

A tag has one of HTML's common names, or else is closed somewhere in the text, closes itself or has
an attribute in quotation marks. Anything else, as in `a < b`, `<3` or a lone `<name>`, is text.
"""

import html
import re

_ATTRIBUTES = r"(?:\s++[\w:-]++=[^<>]*+)?"
# Systems that write Cyrillic transliterate tags at times, and some drop the last bracket.
_P = "[pпр]"
OPENING_P = re.compile(f"< ?{_P}{_ATTRIBUTES} ?/?>", re.I)
CLOSING_P = re.compile(rf"< ?/ ?{_P}\b(?: ?>|\))?", re.I)

# These part words, so a space takes their place. Other tags may stand within a word.
_BLOCKS = (
    "br|бр|hr|div|html|head|title|meta|link|body|h[1-6]|ul|ol|li|dl|dt|dd|table|caption|thead|tbody"
    "|tfoot|tr|th|td|blockquote|pre|center|section|article|header|footer|nav|aside|main|figure"
    "|figcaption"
)
_BLOCK = re.compile(f"< ?/? ?(?:{_BLOCKS}){_ATTRIBUTES} ?/?>", re.I)
_INLINE = re.compile("a|b|i|u|em|strong|span|code|font|sup|sub|small|big|mark|img|wbr")
_NAME = r"[a-z][a-z0-9:_-]*+"
_TAG = re.compile(rf"</?(?P<name>{_NAME})(?P<rest>\s[^<>]*+|/)?>", re.I)
_CLOSING = re.compile(rf"</({_NAME})\s*+>", re.I)
_TAG_END = re.compile(rf"{_ATTRIBUTES}\s*+/?")
_SURE_END = re.compile(r"""\s*+/|\s[^=]*+=["'].*+""", re.S)
# Comments, styles and scripts hold no text. None is searched past the next one's start, which
# keeps this linear.
_NO_TEXT = re.compile(
    r"""
    <!-- (?:(?!<!--|-->).)*+ -->
    | <(style|script)\b[^<>]*+> (?:(?!</?(?:style|script)\b).)*+ </\1>
    | <(?:!doctype|\?xml)\b[^<>]*+>
    | <!\[CDATA\[ | \]\]>(?=\s*+(?:<|\Z))
    """,
    re.I | re.S | re.X,
)
# With the semicolon only, since html.unescape also finds "&copy" in a web address.
_ENTITY = re.compile(r"&#?\w{1,32};")
_SPACES = re.compile(r"[ \t\r\n]+")


def as_text(markup: str) -> str:
    """What a browser would show of some HTML, on one line."""
    return _on_one_line(unescaped(without_tags(markup)))


def without_tags(text: str) -> str:
    """Remove HTML tags. A text that has none stays as it is, with all its spaces."""
    if "<" not in text:
        return text
    bare = CLOSING_P.sub(" ", OPENING_P.sub(" ", with_only_paragraph_tags(text)))
    return text if bare == text else _on_one_line(bare)


def with_only_paragraph_tags(text: str) -> str:
    """Remove all tags but those of paragraphs.

    Give it a whole document, since a tag may be closed in a later paragraph.
    """
    text = _BLOCK.sub(" ", _NO_TEXT.sub("", text))
    closed = {name.lower() for name in _CLOSING.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        rest = tag["rest"] or ""
        is_known = name in closed or _INLINE.fullmatch(name)
        is_tag = (is_known and _TAG_END.fullmatch(rest)) or _SURE_END.fullmatch(rest)
        return "" if is_tag and name != "p" else tag[0]

    return _TAG.sub(replacement, text)


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _on_one_line(text: str) -> str:
    return _SPACES.sub(" ", text).strip()
