"""An XML parser whose work stays in proportion to the length of the text."""

from xml.parsers import expat

from scoring.errors import InputError
from scoring.readers.limits import MEGABYTE, megabytes

_CHUNK = MEGABYTE // 4
_LONGEST_TAG = MEGABYTE


def new_parser(encoding: str | None = None) -> expat.XMLParserType:
    """A parser that refuses the declarations by which a few bytes could stand for many."""
    parser = expat.ParserCreate(encoding)
    parser.buffer_text = True

    def refuse_entity(*_: object) -> None:
        raise problem(parser, "entities are not expanded. Write the characters themselves.")

    def refuse_defaults(*_: object) -> None:
        raise problem(parser, "<!ATTLIST> is not applied. Remove it, and write each attribute.")

    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.AttlistDeclHandler = refuse_defaults
    return parser


def problem(parser: expat.XMLParserType, message: str) -> InputError:
    return InputError(f"line {parser.CurrentLineNumber}: {message}")


def parse(parser: expat.XMLParserType, data: bytes) -> None:
    for start in range(0, len(data), _CHUNK):
        # Expat reads an unfinished tag again from its start with every chunk.
        if start - parser.CurrentByteIndex > _LONGEST_TAG:
            limit = megabytes(_LONGEST_TAG)
            raise problem(parser, f"a tag or comment is longer than the limit of {limit}.")
        parser.Parse(memoryview(data)[start : start + _CHUNK], False)
    parser.Parse(b"", True)
