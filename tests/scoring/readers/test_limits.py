"""Each limit, at its default, in a process with little memory and time."""

import gzip
import resource
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from scoring.readers.files import File
from tests import needs
from tests.files import zip_file

MEMORY, SECONDS = 450 * 10**6, 20
READ = """
import sys
from scoring import InputError
from scoring.readers.files import File
from scoring.readers.formats import read_content
from scoring.readers.limits import Limits
try:
    read_content(File(sys.argv[1], sys.stdin.buffer.read()), "output", sys.argv[2], Limits())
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
