"""Real segments in German and Japanese, with the kinds of line on which scorers part ways."""

from functools import cache
from typing import NamedTuple

from scoring.readers.plain import read_lines
from tests import needs


class Texts(NamedTuple):
    source: list[str]
    reference: list[str]
    output: list[str]
    # Another system's output, which also serves as a second reference.
    other: list[str]


def lines(path):
    return read_lines(needs.data(path).read_bytes())


def real(folder, rows, systems=("GPT-4", "ONLINE-B")):
    names = ["source", "reference.A", *(f"systems/{name}" for name in systems)]
    return Texts(*(lines(f"{folder}/{name}.txt")[rows] for name in names))


@cache
def hard():
    """The first line is past every model's length; the second has no output, the third nothing."""
    german = real("wmt24-en-de", slice(1, None, 90))
    japanese = real("wmt24-en-ja", slice(5, None, 90))
    long = [" ".join(column) for column in real("wmt24-en-de", slice(1, 16))]
    rows = [
        long,
        ["It rains.", "Es regnet.", "", "Regen."],
        ["", "", "", ""],
        ["Yes.", "Ja.", " Ja,  Cafe\u0301 😀 \u00a0１２ </s> <pad> [SEP] gut ", "Doch."],
        ["Buy $sqqq", "$sqqq kaufen", "los $sqqq", "lg $sqqq"],
        *zip(*german, strict=True),
        *zip(*japanese, strict=True),
    ]
    return Texts(*map(list, zip(*rows, strict=True)))
