"""WMT25's and WMT26's JSON Lines, as test sets, outputs and handouts."""

import json
import re

import pytest

from scoring import InputError, Scorer
from scoring.readers.fitting import DAMAGED, OTHER_KEYS, UNMATCHED, WHOLE
from scoring.readers.jsonl import is_wmt_row, read_jsonl
from scoring.readers.limits import Limits
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from scoring.reports import handouts
from tests import needs
from tests.files import on_disk, text_file


def jsonl(rows):
    return text_file("a.jsonl", map(json.dumps, rows))


def rows_of(file):
    return [json.loads(line) for line in file.data.splitlines()]


def named(warnings):
    """The documents that each warning names, by how it starts."""
    return {each.partition(" (")[0]: re.findall(r"'(\S+)'", each) for each in warnings}


def doc_id(domain, target="deu_Latn"):
    return f"WMT26_###_{domain}_###_eng_Latn_###_{target}_###_d"


SOURCES = {
    "news": "<p>one<br>two &amp; so</p>\n<p>three</p>",
    "software": '```json\n{\n  "open": "Open",\n  "quit": "Quit <0>"\n}\n```',
    "speech": "Well.\n\nYes.",
}
REFERENCES = {
    "news": "<p>geheim eins</p>\n<p>geheim drei</p>",
    "software": '{"quit": "geheim zu", "open": "geheim auf"}',
    "speech": "geheim\nja",
}


def gold(references=REFERENCES):
    rows = [
        {"doc_id": doc_id(domain), "src_text": text, "refs": {"refA": references[domain]}}
        for domain, text in SOURCES.items()
    ]
    other = {"doc_id": doc_id("news", "ces_Latn"), "src_text": "<p>x</p>", "refs": {}}
    return read_test_set([jsonl([*rows, other])], languages=("", "deu_Latn"))


def output(**texts):
    return jsonl({"doc_id": doc_id(d), "hypothesis": t} for d, t in (REFERENCES | texts).items())


def test_ids_give_the_domain_and_the_pair():
    test_set = gold()
    assert test_set.languages == ("eng_Latn", "deu_Latn")
    assert test_set.columns["domain"] == ["news", "news", "software", "software", "speech"]
    assert test_set.source == ["one two & so", "three", "Open", "Quit <0>", "Well. Yes."]
    assert test_set.references[0][2:] == ["geheim auf", "geheim zu", "geheim ja"]
    assert test_set.layout.has_markup
    assert test_set.warnings == []


@pytest.mark.parametrize(
    ("domain", "text", "lines", "fault"),
    [
        ("news", "<p>a</p><p>b</p>", ["a", "b"], None),
        ("news", "<p>a</p> b</p><p>c", ["a b", "c"], DAMAGED),
        ("news", "a\n\nb", ["a", "b"], DAMAGED),
        ("news", "a\nb", ["a b", ""], UNMATCHED),
        ("news", "<p>b</p>", ["b", ""], UNMATCHED),
        ("news", "<p>a</p><p>b</p><p>c</p>", ["a b c", ""], UNMATCHED),
        ("news", "", ["", ""], UNMATCHED),
        ("software", '{"quit": "b", "open": "a"}', ["a", "b"], None),
        ("software", '{"quit": "b", "open": "a', ["a", "b"], DAMAGED),
        ("software", '{"auf": "a", "zu": "b"}', ["a", "b"], DAMAGED),
        ("software", '["a", "b"]', ["a", "b"], DAMAGED),
        ("software", '{"quit": "b"}', ["", "b"], OTHER_KEYS),
        ("software", '{"quit": "b", "auf": "a"}', ["", "b"], OTHER_KEYS),
        ("software", '{"zu": "b"}', ["b", ""], UNMATCHED),
        ("speech", "a\n\nb", ["a b"], None),
        ("speech", "<p>a</p><p>b</p>", ["a b"], DAMAGED),
    ],
)
def test_how_a_document_is_fitted(domain, text, lines, fault):
    test_set = gold()
    placed = read_output(output(**{domain: text}), test_set)
    assert [placed.lines[row] for row in test_set.rows(f"domain={domain}")] == lines
    assert named(placed.warnings) == ({fault: [doc_id(domain)]} if fault else {})


def test_a_document_whose_reference_does_not_fit_is_scored_whole():
    test_set = gold(REFERENCES | {"news": "<p>geheim eins drei</p>"})
    assert named(test_set.warnings) == {WHOLE: [doc_id("news")]}
    assert (test_set.size, test_set.source[0]) == (4, "one two & so three")
    placed = read_output(output(news="<p>a</p><p>b</p>"), test_set)
    assert (placed.lines[0], placed.warnings) == ("a b", ())
    assert rows_of(handouts.template_file(test_set))[0]["hypothesis"] == "<p></p>\n<p></p>"


def test_plain_lines_lose_their_tags_too():
    file = text_file("a.txt", ["<p>a<br>b</p>", "c", "<b>d</b>", "e", "f"])
    assert read_output(file, gold()).lines == ["a b", "c", "d", "e", "f"]


def test_handouts_keep_the_markup_and_a_filled_template_reads_back():
    test_set = gold()
    source, template = handouts.source_file(test_set), handouts.template_file(test_set)
    assert b"geheim" not in source.data + template.data
    assert [row["src_text"] for row in rows_of(source)] == list(SOURCES.values())
    assert read_test_set([output()], source).source == test_set.source
    rows = rows_of(template)
    for row in rows:
        filled = row["hypothesis"].replace("<p>", "<p>a").replace('""', '"b"')
        row["hypothesis"] = filled or "c"
    placed = read_output(jsonl(rows), test_set)
    assert (placed.lines, placed.warnings) == (["a", "a", "b", "b", "c"], ())


def test_what_a_broken_reference_has_for_keys_is_not_handed_out():
    test_set = read_test_set([output(software='{"open": "geheim,\n"quit": "zu"}')])
    assert b"geheim" not in handouts.template_file(test_set).data


def wmt25(pair, collection="general", **more):
    return {"doc_id": f"{pair}_#_{collection}_#_d", "collection_id": collection, **more}


WMT25 = jsonl(
    [
        wmt25("en-de_DE", src_text="a\n\nb", refs={"refA": {"ref": "<p>x</p>\n\ny"}}),
        wmt25("en-de_DE", "testsuites", src_text="c\n\nd", refs={}),
        wmt25("en-it_IT", src_text="a\n\nb", refs={}),
    ]
)


def test_wmt25_needs_no_references_for_suites_or_other_pairs():
    test_set = read_test_set([WMT25], languages=("", "de"))
    assert (test_set.references, test_set.layout.has_markup) == ([["<p>x</p>", "y"]], False)
    rows = [wmt25("en-de_DE", hypothesis="p\n\nq"), wmt25("en-de_DE", "testsuites", hypothesis="r")]
    placed = read_output(jsonl(rows), test_set)
    assert (placed.lines, placed.all_lines) == (["p", "q"], ["p", "q", "r", ""])
    assert rows_of(handouts.source_file(test_set))[1]["collection_id"] == "testsuites"
    with pytest.raises(InputError, match="has 1 segments instead of 2"):
        read_output(jsonl([wmt25("en-de_DE", hypothesis="p q")]), test_set)


def test_a_pair_without_references_is_read_with_a_warning_that_names_it():
    test_set = read_test_set([WMT25], languages=("", "it"))
    assert (test_set.references, test_set.languages) == ([], ("en", "it"))
    assert "no reference for 'en-it_IT'" in test_set.warnings[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"doc_id": "d", "hypothesis": "\n\n" * 9}, "limit of 5 segments"),
        ({"doc_id": doc_id("news"), "hypothesis": "<p>a" * 9}, "more than the limit of 20"),
        ({"doc_id": "d", "refs": dict.fromkeys(range(200), "a")}, "limit of 100 references"),
    ],
)
def test_limits(row, message):
    with pytest.raises(InputError, match=message):
        read_jsonl(json.dumps(row), Limits(segments=5, segment_characters=20))


def test_wmt_rows_are_told_from_flat_ones():
    assert is_wmt_row({"doc_id": "d", "hypothesis": "a"})
    assert is_wmt_row({"doc_id": "d", "src_text": "a", "refs": {}})
    assert not is_wmt_row({"doc_id": "d", "label": "a"})
    assert not is_wmt_row({"id": 1, "premise": "a", "hypothesis": "b"})


def system(name):
    return on_disk(needs.data(f"wmt26-outputs/{name}.jsonl"))


# How many documents are damaged, and how many of them cannot be matched.
SYSTEMS = {
    "bel_Cyrl": {"VoxNexus_V1": (0, 0), "Krosny": (18, 0), "ReMova": (10, 15), "Yandex-8B": (0, 2)},
    "rus_Cyrl": {"VoxNexus_V1": (0, 0), "Yandex": (0, 0), "Yandex-8B": (0, 2)},
}
MARKUP = re.compile(r"<\s*/?\s*(p|п|br)\b|&\w+;|```|\\\"|\": \"|^[\[{]\s*\"|landing_page")


@pytest.mark.parametrize("language", SYSTEMS)
def test_real_outputs_keep_all_their_text_and_none_of_their_markup(language):
    rows = [
        {"doc_id": row["doc_id"], "src_text": text, "refs": {"refA": text.replace("а", "a")}}
        for row in rows_of(system("VoxNexus_V1"))
        for text in [row["hypothesis"]]
    ]
    test_set = read_test_set([jsonl(rows)], languages=("", language))
    assert (test_set.size, len(set(test_set.documents))) == (684, 198)
    for name, counts in SYSTEMS[language].items():
        placed = read_output(system(name), test_set)
        assert not any(map(MARKUP.search, placed.lines))
        faults = named(placed.warnings)
        assert tuple(len(faults.get(each, ())) for each in (DAMAGED, UNMATCHED)) == counts
        sent = [row["hypothesis"] for row in rows_of(system(name)) if language in row["doc_id"]]
        assert "".join(placed.lines).count("а") == "".join(sent).count("а")


@pytest.mark.parametrize("language", SYSTEMS)
def test_any_real_output_can_be_the_reference_for_the_others(language):
    for reference in SYSTEMS[language]:
        test_set = read_test_set([system(reference)], languages=("", language))
        assert not any(map(MARKUP.search, test_set.references[0]))
        scorer = Scorer(test_set.references, ["chrf"], language)
        for name in SYSTEMS[language]:
            score = scorer.score(read_output(system(name), test_set).lines)["chrf"].value
            assert score == 100 if name == reference else 40 < score < 75
