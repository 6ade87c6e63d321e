"""Lines with an id each: Kaldi's `id words…` and sclite's `words… (id)`."""

from collections.abc import Callable

from scoring.errors import PROBLEMS_LISTED, quoted, refuse
from scoring.readers.content import Content, Part
from scoring.readers.options import Role
from scoring.readers.reading import Reading

Splitter = Callable[[str], tuple[str, str]]


def split_kaldi(line: str) -> tuple[str, str]:
    key, *words = line.split(maxsplit=1)
    return key, "".join(words).strip()


def split_trn(line: str) -> tuple[str, str]:
    """A line's id and its words. The id is empty if the line has none."""
    words, bracket, key = line.strip().rpartition("(")
    return (key[:-1].strip(), words.strip()) if bracket and key.endswith(")") else ("", line)


SPLITTERS: dict[str, Splitter] = {"kaldi": split_kaldi, "trn": split_trn}
_TITLES = {"kaldi": "Kaldi's text", "trn": "sclite's trn"}


def read_keyed_lines(lines: list[str], name: str, role: Role) -> Content:
    """Read lines with ids, in the format that `name` gives: kaldi or trn."""
    comments = (";;",) if name == "trn" else ()
    words_by_id: dict[str, str] = {}
    problems = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith(comments):
            continue
        key, words = SPLITTERS[name](line)
        if not key or key in words_by_id:
            problems.append(
                f"line {number} " + (f"repeats id {quoted(key)}" if key else "has no id")
            )
            if len(problems) > PROBLEMS_LISTED:
                break
        words_by_id[key] = words
    where = "in round brackets at its end" if name == "trn" else "at its start"
    refuse(problems, f"Give each line an id of its own, {where}.")
    part = Part(role, lines=list(words_by_id.values()), keys=[("", key) for key in words_by_id])
    skipped = len(lines) - len(words_by_id)
    reading = Reading(format=_TITLES[name], left_out={"empty rows": skipped} if skipped else {})
    return Content(name, [part], reading=reading)
