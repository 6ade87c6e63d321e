"""Reading test sets that lack all or some references."""

import pytest

from scoring.errors import InputError
from scoring.readers.files import File
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from tests.reference_free import as_jsonl

SOURCE = ["eins", "zwei", "drei", "vier"]
DOCUMENTS = [("news", "a"), ("news", "a"), ("news", "b"), ("talk", "c")]


def file(name, lines):
    return File(name, "".join(f"{line}\n" for line in lines).encode())


def wmt(*references):
    return file("set.jsonl", as_jsonl(SOURCE, references, DOCUMENTS))


def test_a_source_alone_is_a_test_set():
    test_set = read_test_set([], file("source.txt", SOURCE), languages=("de", "en"))
    assert (test_set.size, test_set.source, test_set.references) == (4, SOURCE, [])
    assert (test_set.warnings, test_set.source_is_alone) == ([], True)
    with pytest.raises(InputError, match="3 lines"):
        read_output(file("out.txt", "abc"), test_set)


def test_outputs_join_a_source_table_by_its_ids():
    test_set = read_test_set([], file("source.csv", ["id,source", "s1,eins", "s2,zwei"]))
    output = read_output(file("out.csv", ["id,prediction", "s2,two", "s1,one"]), test_set)
    assert (test_set.source, output.lines) == (["eins", "zwei"], ["one", "two"])


def test_only_a_surprising_lack_of_references_is_warned_of():
    as_source = read_test_set([], wmt())
    assert (as_source.warnings, as_source.documents) == ([], list("aabc"))
    assert (as_source.languages, as_source.rows("domain=talk").tolist()) == (("de", "en"), [3])
    assert read_test_set([wmt()]).warnings == [
        "set.jsonl: It holds no reference for 'de-en'. So the test set has none, and only metrics"
        " that need none can score it."
    ]
    unused = read_test_set([], wmt(list("ABCD")))
    assert "holds references, but is read as the source alone" in unused.warnings[0]
    assert not unused.source_is_alone


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (file("ref.txt", []), "It is empty"),
        (file("ref.txt", ["", " "]), "It is empty"),
        (file("ref.xml", ["<dataset></dataset>"]), "It is empty"),
        (
            file("ref.sgm", ['<srcset><doc docid="a"><seg id="1">x</seg></doc></srcset>']),
            "holds no",
        ),
        (wmt(["", "", "", ""]), "It holds no reference for 'de-en'"),
    ],
)
def test_a_reference_file_without_text_is_refused(reference, cause):
    with pytest.raises(InputError, match=cause):
        read_test_set([reference], file("source.txt", SOURCE))


def test_what_cannot_do_without_references():
    with pytest.raises(InputError, match="classification task needs a reference"):
        read_test_set([], file("source.txt", SOURCE), kind="classification")
    with pytest.raises(InputError, match=r"source\.txt: It is empty"):
        read_test_set([], file("source.txt", ["", ""]))


def test_json_lines_under_a_comment_are_not_taken_for_a_plain_source():
    rows = ["# The test set", *as_jsonl(SOURCE, [list("ABCD")], DOCUMENTS)]
    with pytest.raises(InputError, match="line 1 is not JSON"):
        read_test_set([], file("set.jsonl", rows))


def test_documents_without_a_reference_are_named_once():
    test_set = read_test_set([wmt(["one", "two", None, None], [None, None, None, "four"])])
    assert test_set.references_to_score() == [["one", "two", None, ""], ["", "", None, "four"]]
    assert test_set.warnings == [
        "There is no reference for 1 of the 3 documents: 'b'. Metrics that need one are computed on"
        " the other 3 of 4 segments."
    ]


def test_a_gap_within_a_document_is_still_refused():
    rows = as_jsonl(SOURCE, [list("ABCD")], DOCUMENTS)
    rows[0] = rows[0].replace("A\\n\\nB", "A B")
    with pytest.raises(InputError, match="segment 2 of document 'a' has no reference"):
        read_test_set([file("set.jsonl", rows)])


def test_a_table_may_lack_ids_of_its_source_only_for_text():
    source = file("source.csv", ["id,source", "s1,eins", "s2,zwei", "s3,drei"])
    gold = file("gold.csv", ["id,reference", "s3,three", "s1,one"])
    test_set = read_test_set([gold], source)
    assert test_set.references_to_score() == [["one", None, "three"]]
    assert "1 of the 3 ids: 's2'" in test_set.warnings[0]
    with pytest.raises(InputError, match="id 's2' has no reference"):
        read_test_set([gold], source, kind="classification")


def test_a_blank_line_in_plain_text_is_an_empty_reference():
    test_set = read_test_set([file("ref.txt", ["one", "", "three", "four"])], wmt())
    assert (test_set.references_to_score(), test_set.warnings) == (
        [["one", "", "three", "four"]],
        [],
    )
