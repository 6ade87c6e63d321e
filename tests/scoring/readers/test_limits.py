"""Each limit, at its default, in a process with little memory and time."""

import gzip
import resource
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from scoring.readers.files import File
from tests import capped, needs
from tests.files import zip_file
from tests.workbooks import from_xml

MEMORY, SECONDS = 450 * 10**6, 20
READ = """
import sys
from scoring import InputError
from scoring.readers.files import File
from scoring.readers.formats import read_content
from scoring.readers.limits import Limits
from scoring.readers.options import Purpose
try:
    file = File(sys.argv[1], sys.stdin.buffer.read())
    read_content(file, Purpose("output", sys.argv[2]), Limits())
except InputError as error:
    print(error)
"""


def zip_of_zeros():
    buffer = BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("out.txt", "w") as member,
    ):
        for _ in range(51):
            member.write(bytes(10**7))
    return buffer.getvalue()


def entities():
    levels = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))
    return f'<!DOCTYPE dataset [<!ENTITY e0 "ha">{levels}]><dataset>&e10;</dataset>'.encode()


OUTSIDE = b'<!DOCTYPE dataset [<!ENTITY x SYSTEM "neighbour.txt">]><dataset>&x;</dataset>'
CASES = {
    "far.gz": (lambda: gzip.compress(bytes(10**7)) * 200, "more than the limit of 500 MB"),
    "far.zip": (zip_of_zeros, "more than the limit of 500 MB"),
    "many.zip": (
        lambda: zip_file("", *(File(f"{at}", b"") for at in range(1001))).data,
        "limit of 1,000 files",
    ),
    "nested.zip": (lambda: zip_file("", File("in.gz", gzip.compress(b"a"))).data, "one level"),
    "expanding.xml": (entities, "entities are not expanded"),
    "outside.xml": (lambda: OUTSIDE, "entities are not expanded"),
    "deep.xml": (lambda: b"<dataset>" + b"<a>" * 10**6, "deeper than the limit"),
    "deep.jsonl": (lambda: b'{"doc_id": ' + b"[" * 10**6, "deeper than the limit"),
    "endless.txt": (lambda: b"word " * 10**7, "The limit is 100,000"),
    "endless.csv": (lambda: b"id,label\n" + b"1," * 2 * 10**7, "the limit"),
    "lines.txt": (lambda: b"a\n" * 2_000_001, "limit of 2,000,000"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_with_the_limit(name):
    make, message = CASES[name]
    kind = "classification" if name.endswith(".csv") else "translation"
    command = [sys.executable, "-c", READ, name, kind]
    result = subprocess.run(
        command, input=make(), capture_output=True, preexec_fn=cap, cwd=needs.ROOT
    )
    assert message in result.stdout.decode(), result.stderr.decode()[-1000:]


def packed(name, text):
    return File(f"{name}.gz", gzip.compress(text.encode(), 6))


def in_xml(body, head=""):
    return packed("a.xml", f'{head}<dataset><doc id="d"><ref>{body}</ref></doc></dataset>')


def in_cells(text):
    return f'<row><c t="inlineStr"><is><t>{text}</t></is></c></row>'


SEGMENTS = "".join(f'<seg id="{at}">a</seg>' for at in range(20_000))
OWN_REFERENCES = "".join(
    f'<doc id="{at}"><ref translator="{at}"><seg>a</seg></ref></doc>' for at in range(15_000)
)
DEFAULT = f'<!DOCTYPE dataset [<!ATTLIST seg note CDATA "{"a" * 10**5}">]>'
NUMBER, FAR = "<row><c><v>1</v></c></row>", '<row><c r="GR1"><v>1</v></c></row>'
SHARED = '<row><c t="s"><v>0</v></c></row>'
SMALL_FILES = {
    "constant labels": (lambda: packed("a.txt", "not_entailment\n" * 2_000_000), "read: 2000000"),
    "blank lines": (lambda: packed("a.csv", "id,label\n" + "\n" * 10**7), "2,001,000 lines"),
    "endless rows": (lambda: packed("a.tsv", "1\ta\tb\n" * 3 * 10**6), "400,000 tags and sep"),
    "many words": (lambda: packed("a.txt", ("O " * 49_000 + "\n") * 300), "2,001,000 spaces"),
    "many quotes": (lambda: packed("a.tsv", "a\t" + '"' * 30 * 10**6), "quotation marks"),
    "fewer quotes": (lambda: packed("a.csv", ('"ab"' * 20_000 + "\n") * 49), "read: 49"),
    "one column": (lambda: packed("a.csv", "label\n" + "ab\ncd\n" * 990_000), "read: 1980000"),
    "short rows": (
        lambda: packed("a.csv", "id,label\n" + "1,a\n" * 70 + "ab\n" * 1_990_000),
        "line 72 has 1 field",
    ),
    "one id": (lambda: packed("a.trn", "ab (cd)\n" * 1_990_000), "line 2 repeats"),
    "long text": (lambda: packed("a.txt", ("a" * 999 + "\n") * 33_000), "more than 32 MB"),
    "wide text": (lambda: packed("a.txt", f"😀{'a' * 999}\r\n" * 31_000), "more than 16 MB"),
    "a default": (lambda: in_xml(SEGMENTS, DEFAULT), "<!ATTLIST> is not applied"),
    "empty tags": (lambda: in_xml("<a/>" * 5 * 10**6), "400,000 tags and separators"),
    "fewer tags": (lambda: in_xml("<a/>" * 350_000 + SEGMENTS[:19]), "read: 1"),
    "long attribute": (lambda: in_xml(f'<seg id="{"1" * 30 * 10**6}"/>'), "limit of 1 MB"),
    "long comment": (lambda: in_xml(f"<!--{'a' * 30 * 10**6}-->"), "limit of 1 MB"),
    "long name": (lambda: in_xml(f'</ref></doc><doc id="{"d" * 10**5}"><ref>'), "2,000 char"),
    "many references": (lambda: packed("a.xml", f"<dataset>{OWN_REFERENCES}</dataset>"), "lack"),
    "many members": (
        lambda: zip_file("a.zip", *(File(f"{at}", b"a" * 200_000) for at in range(200))),
        "more than 32 MB",
    ),
    "far row": (lambda: from_xml(NUMBER + NUMBER.replace("<row", '<row r="999999999"')), "read: 2"),
    "earlier row": (lambda: from_xml(NUMBER.replace("<row", '<row r="-999999999"')), "damaged"),
    "far column": (lambda: from_xml(FAR + NUMBER * 60_000), "far to the right"),
    "shared text": (
        lambda: from_xml(SHARED * 50_000, f"<si><t>{'a' * 90_000}</t></si>"),
        "a long text is repeated",
    ),
    "shared strings": (lambda: from_xml(NUMBER, "<si/>" * 5 * 10**6), "400,000 tags"),
    "styles": (
        lambda: from_xml(
            NUMBER, styles="<cellXfs>" + '<xf numFmtId="9"/>' * 190_000 + "</cellXfs>"
        ),
        "read: 1",
    ),
    "long cell": (lambda: from_xml(in_cells("a" * 30 * 10**6)), "100,000"),
    "workbooks in a zip": (
        lambda: zip_file(
            "a.zip", *(File(f"{at}.xlsx", from_xml(NUMBER * 50_000).data) for at in range(3))
        ),
        "400,000 tags",
    ),
}


def test_a_small_file_is_cheap_whatever_it_holds():
    files = [make() for make, _ in SMALL_FILES.values()]
    assert max(len(file.data) for file in files) <= 100_000
    outcomes = capped.outcomes((capped.as_test_set, (file, "classification")) for file in files)
    expected = zip(SMALL_FILES.items(), outcomes, strict=True)
    assert not {name: outcome for (name, (_, part)), outcome in expected if part not in outcome}
