"""WMT's XML: dataset > collection? > doc > src, ref*, hyp* > p > seg."""

from xml.parsers import expat

from scoring.errors import InputError, quoted
from scoring.readers.content import Content, Document, Part, require_room
from scoring.readers.limits import Limits
from scoring.readers.options import Role
from scoring.readers.sparseness import require_dense
from scoring.readers.xml_parsing import new_parser, parse, problem

_ROLES: dict[str, tuple[Role, str]] = {
    "src": ("source", ""),
    "ref": ("reference", "translator"),
    "hyp": ("output", "system"),
}
_DEEPEST = 20
# A document's or collection's name goes with each of its segments.
_LONGEST_NAME = 2000


def read_xml(text: str, limits: Limits) -> Content:
    reader = _Reader(limits)
    try:
        parse(reader.parser, text.lstrip().encode())
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise InputError(
            f"line {line} is not well-formed XML: {expat.ErrorString(error.code)}."
            " Close every tag, and write & as &amp; and < as &lt;."
        ) from None
    if reader.unnamed_line and any(part.name for part in reader.content.having("output")):
        raise InputError(
            f"line {reader.unnamed_line}: this <hyp> has no system attribute, though others do."
            ' Write <hyp system="NAME"> in every document.'
        )
    require_dense(reader.content, limits)
    return reader.content


class _Reader:
    """Streams the file, so that memory holds its text but never a tree."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.content = limits, Content("xml")
        self.depth = self.position = self.unnamed_line = 0
        self.collection = self.document = self.segment = ""
        self.part: Part | None = None
        self.text: list[str] = []
        self.parser = parser = new_parser("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end

    def problem(self, message: str) -> InputError:
        return problem(self.parser, message)

    def name(self, attributes: dict[str, str], attribute: str) -> str:
        value = attributes.get(attribute, "")
        if len(value) > _LONGEST_NAME:
            raise self.problem(f"{attribute} is past the limit of {_LONGEST_NAME:,} characters.")
        return value

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.segment:
            raise self.problem("a segment holds a tag. Write < as &lt; inside text.")
        if tag == "seg" and self.part:
            self.position += 1
            self.segment = attributes.get("id", "").strip() or str(self.position)
            self.parser.CharacterDataHandler = self.text.append
        elif self.depth == 1 and tag != "dataset":
            raise self.problem(f"WMT XML starts with <dataset>, not with {quoted(tag)}.")
        elif self.depth > _DEEPEST:
            raise self.problem(f"tags are nested deeper than the limit of {_DEEPEST}.")
        elif tag == "collection":
            self.collection = self.name(attributes, "id")
        elif tag == "doc":
            self.start_document(attributes)
        elif tag in _ROLES:
            self.start_part(tag, attributes)

    def start_document(self, attributes: dict[str, str]) -> None:
        self.document = self.name(attributes, "id").strip()
        if not self.document:
            raise self.problem("this <doc> has no id.")
        if len(self.content.documents) >= self.limits.segments:
            raise self.problem(
                f"there are more than the limit of {self.limits.segments:,} documents."
            )
        columns = {
            "domain": self.name(attributes, "domain"),
            "origlang": self.name(attributes, "origlang"),
            "collection": self.collection,
        }
        suite = self.name(attributes, "testsuite")
        self.content.documents[self.document] = Document(columns, suite)

    def start_part(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.document:
            raise self.problem(f"<{tag}> must be inside a <doc>.")
        role, naming = _ROLES[tag]
        name = self.name(attributes, naming)
        if role == "output" and not name:
            self.unnamed_line = self.unnamed_line or self.parser.CurrentLineNumber
        language = attributes.get("lang") or attributes.get("language", "")
        self.part, self.position = self.content.part(role, name, language), 0

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self.segment and (part := self.part):
            part.add((self.document, self.segment), "".join(self.text))
            if len(part.lines) > self.limits.segments:
                require_room(part, self.limits)
            self.segment, self.parser.CharacterDataHandler = "", None
            self.text.clear()
        elif tag in _ROLES:
            self.part = None
        elif tag == "doc":
            self.document = ""
        elif tag == "collection":
            self.collection = ""
