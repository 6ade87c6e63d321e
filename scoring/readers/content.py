"""What a file holds, whatever its format."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scoring.errors import InputError, quoted, refuse
from scoring.readers.limits import Limits
from scoring.readers.markup import Form, Marked
from scoring.readers.options import GoldHeadings, Role, option
from scoring.readers.plain import filled_length
from scoring.readers.reading import Reading

# A document's id, which is empty in a table, and the id of the segment or item.
Key = tuple[str, str]


class Document(NamedTuple):
    # The subsets that it belongs to, such as its domain.
    columns: dict[str, str]
    # The test suite that it is part of. Such a document is translated, but not scored.
    suite: str = ""
    # The language pair, in a file that spans several.
    pair: tuple[str, str] = ("", "")
    # Of a WMT26 document: which markup it has, and its source with that markup.
    form: Form | None = None
    marked_source: str | None = None
    # Whether it is scored as one segment, because a reference does not fit its segments.
    is_whole: bool = False


@dataclass
class Part:
    """One text: the source, a reference or a system's output. Without keys, order decides."""

    role: Role
    name: str = ""
    language: str = ""
    lines: list[str] = field(default_factory=list)
    keys: list[Key] | None = None
    # Its WMT26 documents as they were read, by name.
    marked: dict[str, Marked] = field(default_factory=dict)

    def add(self, key: Key, text: str) -> None:
        if self.keys is None:
            self.keys = []
        self.keys.append(key)
        self.lines.append(text)


@dataclass
class Content:
    format: str
    parts: list[Part] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    first_rows: dict[str, list[str]] = field(default_factory=dict)
    # Of a table: the columns that hold no reference or output, by heading.
    columns: dict[str, list[str]] = field(default_factory=dict)
    # Of a table of references: the columns that give subsets, and its 0/1 columns' labels.
    subsets: dict[str, list[str]] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    headings: GoldHeadings = field(default_factory=GoldHeadings)
    # Whether empty rows are left out already, so that an empty item is meant.
    has_exact_rows: bool = False
    # Of a source table: whether a column's heading leaves room for it to be the gold.
    may_hold_gold: bool = False
    # Whether the keys are the row numbers that pandas leaves, rather than ids.
    numbered: bool = False
    _named: dict[tuple[Role, str, str], Part] = field(default_factory=dict)

    def part(self, role: Role, name: str = "", language: str = "") -> Part:
        """The part of that name, which is made on first use."""
        if (role, name, language) not in self._named:
            self._named[role, name, language] = Part(role, name, language, keys=[])
            self.parts.append(self._named[role, name, language])
        return self._named[role, name, language]

    def having(self, role: Role) -> list[Part]:
        return [part for part in self.parts if part.role == role and part.lines]

    def count(self, part: Part) -> int:
        """How many items a part has for certain. Blank lines at the end of a file may be none."""
        return len(part.lines) if part.keys or self.has_exact_rows else filled_length(part.lines)

    def reading_of(self, part: Part, first: int) -> Reading:
        """The file's reading, with what one of its parts holds, and its item at `first`."""
        return replace(
            self.reading,
            items=self.count(part),
            first_id=name_of(part.keys[first]) if part.keys else "",
            first_item=part.lines[first][:200] if part.lines else None,
        )


def name_of(key: Key) -> str:
    document, segment = key
    if not document:
        return f"id {quoted(segment)}"
    return f"segment {quoted(segment)[1:-1]} of document {quoted(document, 100)}"


def require_room(part: Part, limits: Limits) -> None:
    if len(part.lines) > limits.segments:
        raise InputError(f"It has more than the limit of {limits.segments:,} segments.")


def require_sound(part: Part, limits: Limits, has_columns: bool = False) -> None:
    require_room(part, limits)
    keys = part.keys or []
    if max(map(len, part.lines), default=0) > limits.segment_characters:
        refuse(
            (
                f"{name_of(keys[at]) if keys else f'row {at + 1}'} has {len(line):,} characters"
                for at, line in enumerate(part.lines)
                if len(line) > limits.segment_characters
            ),
            f"The limit is {limits.segment_characters:,} in a segment.",
        )
    if len(set(keys)) < len(keys):
        other = option("--column id=HEADING or id=none", "id column")
        can_choose = has_columns and part.role == "reference"
        refuse(
            (f"{name_of(key)} is repeated" for key, count in Counter(keys).items() if count > 1),
            "Give each just once." + (f" If those are no ids, use {other}." if can_choose else ""),
        )
