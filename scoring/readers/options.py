"""What a reader is told: by the user's options, and by the test set that a file is for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from scoring.errors import InputError, quoted

Role = Literal["source", "reference", "output"]
ROLES = ("id", "source", "reference", "output")
# As the id column, it says that there is none.
NO_COLUMN = "none"
INPUT_FORMATS = {
    "plain": "Plain text",
    "csv": "CSV",
    "tsv": "TSV",
    "jsonl": "JSON Lines or JSON",
    "kaldi": "Kaldi: an id, then the words",
    "trn": "sclite: the words, then (an id)",
    "xml": "WMT XML",
    "sgml": "NIST SGML",
}
# An empty text, set of labels or sentence is an item. An empty label or number is none.
KINDS_WITH_EMPTY_ITEMS = ("translation", "multilabel", "tagging")
_OTHER_NAMES = {"text": "plain", "txt": "plain", "json": "jsonl", "sclite": "trn", "xlsx": "csv"}


def option(on_command_line: str, setting: str) -> str:
    """How a message names a choice, for users of the command and of a site alike."""
    return f"{on_command_line} (on a site, the task's {setting})"


AS_PLAIN = option("--input-format plain", "format")


@dataclass(frozen=True)
class ReadingOptions:
    """The choices that settle what the rules leave open."""

    # By role, the headings or numbers of its columns. Only `reference` can have several.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    input_format: str = ""
    # Whether the first row of a table of references is a header; None leaves it to the rules.
    header: bool | None = None
    # Gold items with this label are not scored.
    unlabelled: str = ""
    # The labels, if the task declares them. They are then beyond doubt.
    labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        name = self.input_format.lower()
        object.__setattr__(self, "input_format", _OTHER_NAMES.get(name, name))
        if self.input_format not in ("", *INPUT_FORMATS):
            known = ", ".join(INPUT_FORMATS)
            raise InputError(f"Unknown input format {quoted(name)}. Use one of {known}.")
        for role, names in self.columns.items():
            if role not in ROLES:
                raise InputError(f"Unknown column role {quoted(role)}. Use {', '.join(ROLES)}.")
            if len(names) > 1 and role != "reference":
                raise InputError(f"Name one column as the {role}, not {len(names)}.")

    def column(self, role: str) -> str:
        """The column named for a role that has only one, or else an empty text."""
        return next(iter(self.columns.get(role, ())), "")

    def named_headings(self) -> Iterable[str]:
        every = (name for names in self.columns.values() for name in names)
        return (name for name in every if not name.isdecimal() and name != NO_COLUMN)


@dataclass(frozen=True)
class GoldHeadings:
    """The headings of a table of references, by which an output's columns are told apart."""

    id: str = ""
    values: Sequence[str] = ()
    others: Sequence[str] = ()
    # Those of a source table that is a file of its own.
    of_source: Sequence[str] = ()


@dataclass(frozen=True)
class Expected:
    """What the references say of a file that must fit them."""

    length: int = 0
    format: str = ""
    # Keys, as in `Layout.positions`.
    keys: Collection[tuple[str, str]] = ()
    has_documents: bool = False
    headings: GoldHeadings = field(default_factory=GoldHeadings)

    def has_ids(self, values: Sequence[str]) -> bool:
        """Whether most of the values are different ids of the test set."""
        return 2 * sum(("", value) in self.keys for value in set(values)) > len(values)


NO_OPTIONS = ReadingOptions()
NOTHING_EXPECTED = Expected()


@dataclass(frozen=True)
class Purpose:
    """What a file is read as, and all that its reader is told."""

    role: Role
    kind: str = "translation"
    options: ReadingOptions = NO_OPTIONS
    expected: Expected = NOTHING_EXPECTED

    @property
    def is_text(self) -> bool:
        return self.kind == "translation" or self.role == "source"

    @property
    def is_numeric(self) -> bool:
        is_score = (self.kind, self.role) == ("detection", "output")
        return is_score or (self.kind == "regression" and self.role != "source")

    @property
    def has_single_values(self) -> bool:
        """Whether each item is one label or number, so that an empty line can be none."""
        return self.role != "source" and self.kind not in KINDS_WITH_EMPTY_ITEMS

    @property
    def input_format(self) -> str:
        return "" if self.role == "source" else self.options.input_format
