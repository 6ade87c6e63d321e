"""A small file in which one piece is repeated is read or refused, cheaply.

MTBOARD_FUZZ_CASES sets how many are drawn for each format, for a longer run.
"""

import gzip
import json
import os
import re
from random import Random

import pytest

from scoring.readers.files import File
from tests import capped, workbooks
from tests.files import text_file, zip_file
from tests.scoring.readers.test_mangled import JUDGMENTS, KINDS, MARKED, OUTPUTS, PLAIN, SEEDS

CASES = int(os.environ.get("MTBOARD_FUZZ_CASES", 6))
SMALL = 110_000
# Characters, words and numbers; tags; elements; objects; lines.
PIECES = [r"\w+|.", r"<[^<>]*>", r"<(\w+)[^<>]*>.*?</\1>", r"\{[^{}]*\}(, )?", r"[^\n]*\n"]
FILLERS = [
    *"0a \t\n\r,;\"'<>&{[(\\.-#_|ア\u0301",
    "a ",
    "1,",
    "<a/>",
    "<a>",
    "&amp;",
    "\\n",
    "\n\n ",
]
WORKBOOK = workbooks.parts(
    '<row r="1"><c t="s"><v>0</v></c><c t="inlineStr"><is><t>label</t></is></c></row>'
    + "".join(f'<row><c><v>{at}</v></c><c s="1"><f>1</f><v>0.5</v></c></row>' for at in (1, 2, 3)),
    shared="<si><t>id</t></si>",
    styles='<numFmts><numFmt numFmtId="164" formatCode="0.0"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>',
)
TEXTS = [seed for seed in SEEDS + OUTPUTS if seed.extension not in (".xlsx", ".gz", ".zip")]


def blown_up(file, random, is_packed):
    """The file with one of its pieces, or a filler before that, repeated; and what was done."""
    text = file.data.decode()
    matches = [list(re.finditer(pattern, text, re.DOTALL)) for pattern in PIECES]
    piece = random.choice(random.choice(list(filter(None, matches))))
    token = random.choice([piece[0], random.choice(FILLERS)])
    # Just within the limits on a segment and on a packed file, and far past them.
    size = len(token.encode())
    counts = [99_000 // size, 100_000, 390_000 // size, 2 * 10**6, 31 * 10**6 // size]
    count = min(random.choice(counts), 40 * 10**6 // size) if is_packed else 99_000 // size
    text = text[: piece.start()] + token * count + text[piece.start() :]
    return File(file.name, text.encode()), f"{token!r} × {count} at {piece.start()} of {file.name}"


def small_files(seed, random):
    for _ in range(CASES):
        packing = random.choice(["plain", "gzip", "zip"])
        file, change = blown_up(seed, random, packing != "plain")
        if packing == "gzip":
            file = File(f"{file.name}.gz", gzip.compress(file.data, 6))
        yield zip_file("a.zip", file) if packing == "zip" else file, f"{change}, {packing}"


def small_workbooks(random):
    for _ in range(4 * CASES):
        part, change = blown_up(random.choice(WORKBOOK), random, True)
        parts = (part if each.name == part.name else each for each in WORKBOOK)
        yield zip_file("a.xlsx", *parts), change


def assert_cheap(readings):
    """`readings` are (what was done, function, file, further arguments)."""
    small = [each for each in readings if len(each[2].data) <= SMALL]
    outcomes = capped.outcomes((function, arguments) for _, function, *arguments in small)
    failures = [
        f"{change}, {function.__name__} {rest[-1:]}: {outcome}"
        for (change, function, _, *rest), outcome in zip(small, outcomes, strict=True)
        if outcome.startswith("failed")
    ]
    assert small
    assert not failures, "\n".join(failures)


def readings_of(files, seed, random):
    for file, change in files:
        kind = random.choice(KINDS)
        yield change, capped.as_test_set, file, kind
        yield change, capped.as_output, file, random.choice([seed, PLAIN]), kind


@pytest.mark.parametrize("seed", TEXTS, ids=lambda seed: seed.name)
def test_outputs_and_test_sets(seed):
    random = Random(seed.data)
    assert_cheap(readings_of(small_files(seed, random), seed, random))


def test_workbooks():
    seed, random = zip_file("a.xlsx", *WORKBOOK), Random(1)
    assert capped.as_test_set(seed, "regression") == 3
    assert_cheap(readings_of(small_workbooks(random), seed, random))


def test_judgments():
    assert_cheap(
        (f"{change} number {number}", capped.as_judgments, file)
        for number, seed in enumerate(JUDGMENTS)
        for file, change in small_files(seed, Random(seed.data))
    )


def packed(name, lines):
    return File(f"{name}.gz", gzip.compress(text_file(name, lines).data, 6))


def test_judgments_of_many_short_rows_or_long_cells():
    """Each has as many rows as a packed file may, or far more."""
    errors, wide = "system\tseg_id\tcategory\tseverity", " ".join(f"c{at}" for at in range(190))
    files = [
        *(packed("j.seg.score", ["A 3", "B 4"] * count) for count in (199_000, 990_000)),
        *(packed("j", ["system line score", *["A 1 3"] * count]) for count in (399_000, 1_980_000)),
        packed("j", [f"system line score {wide}", *["A 1 3" + " 1" * 190] * 10_000]),
        *(
            packed("j", [errors, *(f"A\t1\tc{at}{' x' * words}\tminor" for at in range(1999))])
            for words in (95, 900, 7000)
        ),
    ]
    assert all(len(file.data) <= SMALL for file in files)
    assert_cheap((f"file {at}", capped.as_judgments, file) for at, file in enumerate(files))


def test_tags_that_are_never_closed():
    pieces = ["<!--", "<style>", "<a b", "<x>", "</x>", "<x y=", "]]> ", "<!doctype "]
    rows = (MARKED | {"hypothesis": "<p>" + each * (99_000 // len(each))} for each in pieces)
    files = [text_file("a.jsonl", [json.dumps(row | {"refs": {"A": "x"}})]) for row in rows]
    assert_cheap(
        (piece, capped.as_test_set, file, "translation")
        for piece, file in zip(pieces, files, strict=True)
    )
