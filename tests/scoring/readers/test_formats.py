import json
import random
import re

import pytest

from scoring import InputError, Scorer
from scoring.readers.files import File
from scoring.readers.outputs import UNJOINED, read_output
from scoring.readers.plain import read_lines
from scoring.readers.testset import read_test_set
from scoring.reports import handouts
from tests import needs
from tests.files import SAVED_AS, on_disk, text_file

SGML = "nist-sgml/newstest2019"
TWINS = [
    ("wmt-xml/sample-src-ref.xml", "wmt-xml/sample-hyp.xml", "wmt-xml/sample-hyp.ha"),
    *(
        (f"ocelot-xml/{reference}.xml", f"ocelot-xml/{output}.xml", "ocelot-xml/sample-hyp.ha.txt")
        for reference in ("sample-src-ref", "sample-src-multirefs")
        for output in ("sample-hyp", "sample-hyp.testsuite")
    ),
    (
        f"{SGML}-ende-ref.de.sgm",
        f"{SGML}.msft-WMT19-document-level.6808.en-de.sgm",
        f"{SGML}.msft-WMT19-document-level.6808.en-de.txt",
    ),
]


def real(path):
    return on_disk(needs.data(f"formats/{path}"))


def with_documents_shuffled(file):
    text, pattern = file.data.decode(), re.compile(r"<doc\s.*?</doc>", re.S | re.I)
    documents = pattern.findall(text)
    shuffled = iter(documents[1:][::-1] + documents[:1])
    return File(file.name, pattern.sub(lambda _: next(shuffled), text).encode())


def words(lines):
    return [line.split() for line in lines]


@pytest.mark.parametrize(("reference", "output", "twin"), TWINS)
def test_an_output_equals_its_plain_twin_in_any_order(reference, output, twin):
    test_set, file = read_test_set([real(reference)]), real(output)
    expected = words(read_output(real(twin), test_set).lines)
    assert with_documents_shuffled(file).data != file.data
    for each in (file, with_documents_shuffled(file)):
        assert words(read_output(each, test_set).lines) == expected


def test_an_sgml_test_set_equals_its_plain_twin():
    marked, plain = (
        read_test_set([real(f"{SGML}-ende-ref.de.{form}")], real(f"{SGML}-ende-src.en.{form}"))
        for form in ("sgm", "txt")
    )
    assert (marked.references, marked.source) == (plain.references, plain.source)
    assert marked.documents[0] == "bbc.381790"


def test_collections_are_read():
    test_set = read_test_set([real("ocelot-xml/multi-src-ref.xml")])
    file = real("ocelot-xml/multi-hypA.xml")
    lines = read_output(file, test_set).lines
    assert all(lines)
    assert read_output(with_documents_shuffled(file), test_set).lines == lines


@pytest.mark.parametrize("folder", ["wmt-xml", "ocelot-xml"])
def test_a_source_file_is_a_source_but_no_reference(folder):
    source = real(f"{folder}/sample-src.xml")
    test_set = read_test_set([real(f"{folder}/sample-src-ref.xml")], source)
    assert test_set.source_is_alone
    alone = read_test_set([source])
    assert (alone.references, alone.source) == ([], test_set.source)
    assert "holds no reference" in alone.warnings[0]
    with pytest.raises(InputError, match="holds no reference"):
        read_test_set([real(f"{folder}/sample-src-ref.xml"), source])


def test_the_invalid_file_is_refused_with_its_cause():
    test_set = read_test_set([real("ocelot-xml/sample-src-ref.xml")])
    with pytest.raises(InputError, match=r"invalid.xml: line 65: this <hyp> has no system"):
        read_output(real("ocelot-xml/sample-hyp.invalid.xml"), test_set)


def test_json_lines_are_joined_on_their_ids():
    test_set, file = (
        read_test_set([real("wmt25-jsonl/AMI.jsonl")]),
        real("wmt25-jsonl/Erlendur.jsonl"),
    )
    rows = read_lines(file.data)
    expected = [part for row in rows for part in json.loads(row)["hypothesis"].split("\n\n")]
    random.Random(1).shuffle(rows)
    assert read_output(text_file("shuffled.jsonl", rows), test_set).lines == expected


def test_one_xml_file_gives_the_scores_of_the_text_files():
    file = on_disk(needs.data("wmt21-ja-en/newstest2021.ja-en.all.xml"))
    expected = json.loads(needs.data("wmt21-ja-en/expected.json").read_text())
    test_set = read_test_set([file])
    assert (test_set.size, len(set(test_set.documents))) == (1005, 81)
    assert test_set.languages == ("ja", "en")
    scorer = Scorer(test_set.references, ["bleu"])
    for system in ("Facebook-AI", "XMU"):
        lines = read_output(file, test_set, system=system).lines
        assert scorer.score(lines)["bleu"].value == pytest.approx(
            expected[system]["bleu"], abs=1e-6
        )
    with pytest.raises(InputError, match="holds 16 systems"):
        read_output(file, test_set)


def xml(documents, tag="hyp"):
    body = ""
    for name, ids in documents.items():
        body += f'<doc id="{name}" testsuite="{"quirks" if name == "suite" else ""}">'
        for part, language, word in (("src", "de", "Quelle"), (tag, "en", tag)):
            segments = "".join(f'<seg id="{at}">{word} {name} {at}</seg>' for at in ids)
            body += f'<{part} lang="{language}"><p>{segments}</p></{part}>'
        body += "</doc>"
    return File(f"{tag}.xml", f"<dataset>{body}</dataset>".encode())


DOCUMENTS = {"a": [1, 2], "suite": [1], "b": [1]}
SCORED = ["hyp a 1", "hyp a 2", "hyp b 1"]


@pytest.fixture
def test_set():
    return read_test_set([xml(DOCUMENTS, "ref")])


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_every_format_may_be_saved_in_any_way(test_set, save):
    rows = [
        {"doc_id": "b", "hypothesis": "hyp b 1", "other": 1},
        {"doc_id": "a", "hypothesis": "hyp a 1\n\nhyp a 2"},
    ]
    sgml = [
        '<tstset trglang="en">',
        '<DOC sysid="x" sysid="y" docid="b"><seg id="1">hyp b 1</seg></DOC>',
        '<DOC sysid="x" docid="a"><seg id=2>hyp a 2</seg><seg id=1>hyp a 1</seg></DOC>',
        "</tstset>",
    ]
    for file in (
        text_file("out.txt", SCORED),
        text_file("out.en", [*SCORED[:2], "hyp suite 1", SCORED[2]]),
        xml({"b": [1], "a": [2, 1]}),
        text_file("out.jsonl", map(json.dumps, rows)),
        text_file("out.sgm", sgml),
    ):
        assert read_output(save(file), test_set).lines == SCORED, file.name


def test_test_suites_are_kept_but_not_scored(test_set):
    output = read_output(xml(DOCUMENTS), test_set)
    assert (output.lines, output.all_lines[2]) == (SCORED, "hyp suite 1")


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ({"a": [1], "b": [1]}, "segment 2 of document 'a' is missing"),
        ({"a": [1, 2]}, "document 'b' is missing"),
        ({"a": [1, 2], "b": [1], "c": [1]}, "document 'c' is not in the test set"),
        ({"a": [1, 2, 2], "b": [1]}, "segment 2 of document 'a' is repeated"),
    ],
)
def test_missing_extra_and_repeated_ids_are_named(test_set, documents, message):
    with pytest.raises(InputError, match=message):
        read_output(xml(documents), test_set)


def test_a_plain_test_set_joins_on_its_documents_or_its_source():
    reference, shuffled = text_file("ref.txt", "xyz"), xml({"b": [1], "a": [1, 2]})
    documents = text_file("documents.tsv", ["news\ta", "news\ta", "talk\tb"])
    source = text_file("source.txt", ["Quelle a 1", "Quelle a 2", "Quelle b 1"])
    for joined in (read_test_set([reference], source), read_test_set([reference], None, documents)):
        assert read_output(shuffled, joined).lines == SCORED
    assert read_output(shuffled, read_test_set([reference])).warnings == (UNJOINED,)


def test_only_line_feeds_end_a_line():
    test_set = read_test_set([text_file("ref.txt", "abc")])
    lines = ["one\u2028two\x85three\rfour", "", "last"]
    assert read_output(text_file("out.txt", lines), test_set).lines == lines


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\nb\n", "It has 2 lines, but the test set has 3"),
        (b"a\nb\nc\nd\n", "It has 4 lines, but the test set has 3"),
        ("a\nb\nçé\n".encode("latin-1"), "line 3 is not UTF-8 text. Save it as UTF-8"),
        ("a\nb\nc\n".encode("utf-16-le"), "not UTF-8"),
        (b'[{"doc_id": "a"}]', "lines are JSON"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(data, message):
    with pytest.raises(InputError, match=f"^out.txt: .*{message}"):
        read_output(File("out.txt", data), read_test_set([text_file("ref.txt", "abc")]))


def test_files_that_do_not_fit_together_are_refused():
    with pytest.raises(InputError, match=r"source.txt: It has 2 lines, but ref.txt has 3"):
        read_test_set([text_file("ref.txt", "abc")], text_file("source.txt", "xy"))
    with pytest.raises(InputError, match="same as the source"):
        read_test_set([text_file("ref.txt", "abc")], text_file("source.txt", "abc"))


def test_handouts_hold_no_reference_and_the_template_fits(test_set):
    source, template = handouts.source_file(test_set), handouts.template_file(test_set)
    assert b"Quelle b 1" in source.data
    assert b"ref a 1" not in source.data + template.data
    assert read_output(template, test_set).lines == [""] * 3
