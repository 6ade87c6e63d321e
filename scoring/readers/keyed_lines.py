"""Lines with an id each: Kaldi's `id words…` and sclite's `words… (id)`."""

from collections.abc import Callable

from scoring.errors import refuse
from scoring.readers.content import Content, Part
from scoring.readers.options import Role
from scoring.readers.reading import Reading

Splitter = Callable[[str], tuple[str, str]]


def split_kaldi(line: str) -> tuple[str, str]:
    key, *words = line.split(maxsplit=1)
    return key, "".join(words).strip()


def split_trn(line: str) -> tuple[str, str]:
    """The id is empty if the line has none."""
    words, bracket, key = line.strip().rpartition("(")
    return (key[:-1].strip(), words.strip()) if bracket and key.endswith(")") else ("", line)


SPLITTERS: dict[str, Splitter] = {"kaldi": split_kaldi, "trn": split_trn}
_TITLES = {"kaldi": "Kaldi's text", "trn": "sclite's trn"}


def read_keyed_lines(lines: list[str], name: str, role: Role) -> Content:
    """`name` is that of the format."""
    comments = (";;",) if name == "trn" else ()
    rows = {
        number: SPLITTERS[name](line)
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.startswith(comments)
    }
    refuse(
        (f"line {number} has no id" for number, (key, _) in rows.items() if not key),
        "End each line with its id in round brackets.",
    )
    part = Part(role, lines=[words for _, words in rows.values()])
    part.keys = [("", key) for key, _ in rows.values()]
    skipped = len(lines) - len(rows)
    reading = Reading(format=_TITLES[name], left_out={"empty rows": skipped} if skipped else {})
    return Content(name, [part], reading=reading)
