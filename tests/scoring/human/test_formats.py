"""Each tool's judgments and scores, laid out as the tool writes them. All are model-written."""

import json

import numpy as np
import pytest

from scoring import InputError
from scoring.human.names import match_names, short_names
from scoring.human.outside import outside_segments, require_scored_text
from scoring.readers.bundles import bundled
from scoring.readers.files import File
from scoring.readers.judgment_choices import Choices, parse_weights
from scoring.readers.judgments import read_judgments
from scoring.readers.limits import Limits
from scoring.readers.system_names import system_name
from scoring.readers.testset import read_test_set
from tests.files import SAVED_AS, TABLE_AS, table_file, text_file
from tests.judged import of_documents, of_lines

FIVE_LINES = of_lines(5)
TWO_DOCUMENTS = of_documents({"a": 2, "b": 3})
APPRAISE = ["username", "system", "itemId", "itemType", "srcLang", "trgLang", "score"]
MAROT = "system doc docSegId globalSegId rater source target category severity metadata"


def read(file, test_set=FIVE_LINES, **choices):
    file = file if isinstance(file, File) else table_file("j.csv", file)
    return read_judgments(file, test_set, Choices(**choices))


def placed(*arguments, **choices):
    """Each judgment's line from 0, and its score."""
    judgments = read(*arguments, **choices)
    assert judgments.first_segment is not None, judgments.reading
    return sorted(zip(judgments.rows.segment, judgments.rows.raw, strict=True))


def scored(file, test_set=FIVE_LINES, name="M"):
    segments = outside_segments(read(file, test_set, name=name, is_metric=True), test_set.size)
    return {
        system: [None if np.isnan(score) else score for score in scores]
        for system, scores in segments.items()
    }


def rating(item, score, *rest, kind="TGT", who="u", system="A", target="deu"):
    return (who, system, item, kind, "eng", target, score, *rest)


@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("extra", [0, 2, 4])
def test_appraise_by_sentence(extra, has_header):
    rest = (1.5, 2.5, 1, 77)[:extra]
    rows = [rating(2, 10, *rest), rating(2, 30, *rest, kind="CHK"), rating(3, 50, *rest)]
    rows += [rating(3, 1, *rest, kind="BAD"), rating(3, 99, *rest, kind="REF")]
    header = [*APPRAISE, *("timeStart", "timeEnd", "batchNo", "realItemId")[:extra]]
    rows = [header] * has_header + rows
    assert placed(rows) == [(1, 10), (1, 30), (2, 50)]
    assert placed(rows, first_segment=0) == [(2, 10), (2, 30), (3, 50)]
    assert read(rows).left_out == {"quality control": 2}


@pytest.mark.parametrize("save", TABLE_AS.values(), ids=TABLE_AS)
def test_appraise_by_document_may_be_saved_in_any_way(save):
    rows = [
        [*APPRAISE, "docId", "isDocScore", "timeStart", "timeEnd"],
        rating(0, 70, "b#2-3", "False", 1.5, 9.5),
        rating(0, 10, "b#2-3", "False", 1.5, 2.5),
        rating(1, 20, "b#2-3", "False", 1.5, 2.5),
        rating(3, 30, "b#2-3", "True", 1.5, 2.5),
        rating(1, 40, "a#1-2", "False", 1.5, 2.5),
        rating(0, 50, "a#1-2", "False", 1.5, 2.5, kind="BAD"),
    ]
    assert placed(save(rows), TWO_DOCUMENTS) == [(1, 40), (3, 70), (4, 20)]


NOON, LATER = "2021-01-02 12:00:00", "2021-01-10T09:00:00Z"


def test_appraises_times_may_be_dates():
    assert placed([rating(2, 10, NOON, LATER)]) == [(1, 10)]
    rows = [rating(0, 70, "a#1-2", False, NOON, LATER), rating(0, 10, "a#1-2", False, NOON, NOON)]
    assert placed(rows, TWO_DOCUMENTS) == [(0, 70)]
    assert read(rows, TWO_DOCUMENTS).rows.criterion.tolist() == ["DA"]
    with pytest.raises(InputError, match="Write a time in seconds"):
        read([rating(0, 70, "a#1-2", False, NOON, "02/01/2021 12:00")], TWO_DOCUMENTS)


def test_appraise_by_document_may_have_no_flag():
    rows = [rating(0, 70, "b", 1.5, 9.5), rating(0, 10, "b", 1.5, 2.5), rating(1, 20, "a", 1, 2)]
    assert placed(rows, TWO_DOCUMENTS) == [(1, 20), (2, 70)]
    with pytest.raises(InputError, match="a document and True or False"):
        read([rating(0, 70, "b", 1, 1.5, 9.5)], TWO_DOCUMENTS)


def test_headings_outweigh_appraises_order():
    header = ("system", "line", "rater", "type", "src_lang", "tgt_lang", "score", "isDocScore")
    rows = [("A", 2, "u", "TGT", "eng", "deu", 10, False)]
    assert read([header, *rows]).rows[["system", "segment"]].to_numpy().tolist() == [["A", 1]]


@pytest.mark.parametrize("heading", ["type", "Kind of item"])
@pytest.mark.parametrize(
    "types", [("TGT", "BAD"), ("tgt", "bad"), ("TGT", "REF"), ("SYSTEM", "BAD_REF")]
)
def test_quality_control_is_left_out_under_any_heading(heading, types):
    rows = [("system", "line", heading, "score"), ("A", 1, types[0], 80), ("A", 1, types[1], 0)]
    assert placed(rows) == [(0, 80)]
    assert read(rows).left_out == {"quality control": 1}


def test_wmt22s_excerpts_are_one_segment_where_they_overlap_even_without_the_documents():
    rows = [rating(1, 10, "b#1-2", False), rating(0, 20, "b#2-3", False, who="v")]
    judgments = read([*rows, rating(1, 30, "a#1-2", False)])
    assert judgments.rows.groupby("segment").raw.mean().sort_values().tolist() == [15, 30]
    assert judgments.first_segment is None
    assert "documents that the test set does not have" in judgments.reading[-2]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (rating(2, 10, "a#1-3", False), "line 2 has segment 2 of document 'a'"),
        (rating(0, 10, "c#1-3", False), "document 'c' is not in the test set"),
        (rating(0, 10, "a", False), "line 2 has the document 'a'"),
        (rating(0, 10, "a#1-2", False, kind="XYZ"), "line 2 has the type 'XYZ'"),
    ],
)
def test_a_rating_that_fits_no_segment_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        read([rating(0, 10, "b#1-3", False), row], TWO_DOCUMENTS)


def test_wmt25s_paragraphs_and_flags():
    first, second = "en-de_DE_#_news_#_a", "en-de_DE_#_social_#_tutorial"
    spans = '[{"start_i": 0, "end_i": 2, "severity": "minor"}]'
    rows = [
        rating("deen-tutorial1", 0, "deen-tutorial1", False, "[]", 1, 2, system="deen-tutorial1"),
        rating(f"{second}_#_2", 10, second, True, spans, 1, 2),
        rating(f"{first}_#_0", 20, first, True, "[]", 1, 2),
    ]
    test_set = of_documents({first: 2, second: 3})
    assert placed(rows, test_set) == [(0, 20), (4, 10)]
    assert read(rows, test_set).rows.criterion.tolist() == ["ESA"] * 2


def test_documents_settle_how_items_count():
    def rows(*items):
        return [rating(item, 10, name, False, 1, 2) for name, item in items]

    for items in ([("a", 1), ("b", 2)], [("a", 2), ("b", 3)], [("a", 2), ("b", 1)]):
        assert placed(rows(*items), TWO_DOCUMENTS) == [(1, 10), (2, 10)]
    with pytest.raises(InputError, match="3 to 3, could count from 0 or from 1"):
        read(rows(("b", 3)), TWO_DOCUMENTS)


def test_the_language_pair_is_the_test_sets():
    rows = [rating(1, 10), rating(1, 20, target="ces")]
    assert placed(rows, of_lines(5, ("en", "cs"))) == [(0, 20)]
    with pytest.raises(InputError, match="'eng-deu', 'eng-ces'"):
        read(rows)


INTO_ENGLISH = of_lines(5, ("de", "en"))


def in_two_languages(headings, ours, other):
    return [("system", "line", "score", *headings), ("A", 1, 80, *ours), ("A", 1, 2, *other)]


@pytest.mark.parametrize(
    ("ours", "other"),
    [
        ("de_en", "en_cs"),
        ("deen", "encs"),
        ("deueng", "engces"),
        ("de2en", "cs2en"),
        ("de → en", "en → de"),
        ("de->en", "en->de"),
        ("deu_Latn-eng_Latn", "eng_Latn-hsb_Latn"),
        ("German-English", "English-Czech"),
    ],
)
def test_a_language_pair_in_any_spelling_is_not_pooled(ours, other):
    assert placed(in_two_languages(["lp"], [ours], [other]), INTO_ENGLISH) == [(0, 80)]
    rows = in_two_languages(["task"], [ours], [other])
    with pytest.raises(InputError, match=r"'task' has several languages.*pair=none"):
        read(rows, INTO_ENGLISH)
    assert placed(rows, INTO_ENGLISH, columns={"pair": "task"}) == [(0, 80)]
    assert placed(rows, INTO_ENGLISH, columns={"pair": "none"}) == [(0, 2), (0, 80)]


def test_each_language_may_have_a_column():
    rows = in_two_languages(["source_lang", "Target language"], ["de", "en"], ["en", "cs"])
    assert placed(rows, INTO_ENGLISH) == [(0, 80)]
    assert placed(in_two_languages(["tgt_lang"], ["en"], ["cs"]), INTO_ENGLISH) == [(0, 80)]
    rows = in_two_languages(["from"], ["de"], ["cs"])
    with pytest.raises(InputError, match="'from' has several languages"):
        read(rows)
    assert placed(rows, INTO_ENGLISH, columns={"source_lang": "from"}) == [(0, 80)]


@pytest.mark.parametrize("words", [("yes", "no"), ("open", "closed"), ("seen", "unseen")])
def test_other_short_words_are_no_languages(words):
    assert len(placed(in_two_languages(["track"], words[:1], words[1:]), INTO_ENGLISH)) == 2


def test_a_pair_that_is_no_language_pair_is_refused_until_that_is_said():
    rows = in_two_languages(["pair"], [1], [2])
    with pytest.raises(InputError, match=r"line 2 has the pair '1'.*pair=none"):
        read(rows)
    assert len(placed(rows, columns={"pair": "none"})) == 2


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("sent_idx", [2, 0, 1]),
        ("", [12, 10, 11]),
        ("utterance", ["u3", "u1", "u2"]),
        ("src", ["Three.", "One.", "One."]),
        ("doc", ["b", "a", "a"]),
    ],
)
def test_rows_that_may_name_their_segments_are_not_joined_by_position(heading, cells):
    rows = [("system", heading, "score"), *zip("AAA", cells, [30, 10, 20], strict=True)]
    with pytest.raises(InputError, match=r"--column segment=HEADING.*segment=none"):
        read(rows, of_lines(3))
    assert placed(rows, of_lines(3), columns={"segment": "none"}) == [(0, 30), (1, 10), (2, 20)]
    if heading == "sent_idx":
        assert placed(rows, of_lines(3), columns={"segment": heading})[0] == (0, 10)


@pytest.mark.parametrize("cells", [[4, 5, 9], [7, 7, 7], ["x", "x", "x"], [0.5, "", -1]])
def test_a_column_that_cannot_change_the_order_leaves_the_join_by_position(cells):
    rows = [("system", "other", "score"), *zip("AAA", cells, [30, 10, 20], strict=True)]
    assert placed(rows, of_lines(3)) == [(0, 30), (1, 10), (2, 20)]


def test_flat_json_is_a_table():
    rows = [{"model": "A", "line": 2, "score": 0.5}, {"model": "A", "line": 1, "score": None}]
    for lines in (map(json.dumps, rows), [json.dumps(rows)], [json.dumps(rows, indent=1)]):
        assert placed(text_file("j.jsonl", lines)) == [(1, 0.5)]


def test_the_first_number_is_settled_by_the_file_its_heading_or_a_choice():
    def rows(heading, *numbers):
        return [("system", heading, "score"), *(("A", number, 7) for number in numbers)]

    assert placed(rows("item", 0, 2)) == [(0, 7), (2, 7)]
    assert placed(rows("item", 2, 5)) == [(1, 7), (4, 7)]
    assert placed(rows("line", 2, 3)) == placed(rows("item", 1, 2), first_segment=0)
    with pytest.raises(InputError, match=r"could count from 0 or from 1.*--first-segment"):
        read(rows("item", 1, 4))
    with pytest.raises(InputError, match="has a segment 0"):
        read(rows("item", 0, 4), first_segment=1)
    assert read(rows("item", 0, 5)).first_segment is None


def test_numbers_that_restart_in_each_document_are_not_merged():
    rows = [("system", "doc", "segment", "score"), ("A", "a", 1, 10), ("A", "b", 1, 20)]
    assert placed(rows, TWO_DOCUMENTS) == [(0, 10), (2, 20)]
    assert read(rows).rows.segment.nunique() == 2


def test_lines_may_count_the_test_suites():
    def document(name, suite=""):
        segments = '<p><seg id="1">{0}</seg><seg id="2">{0}</seg></p>'
        parts = f"<src>{segments.format('x')}</src><ref>{segments.format('y')}</ref>"
        return f'<doc id="{name}" {suite}>{parts}</doc>'

    documents = document("s", 'testsuite="s"') + document("a")
    test_set = read_test_set([text_file("t.xml", [f"<dataset>{documents}</dataset>"])])
    file = text_file("m.seg.score", [f"A {score}" for score in range(4)])
    assert scored(file, test_set) == {"A": [2, 3]}


def test_a_tables_ids_name_its_items():
    gold = table_file("gold.csv", [("id", "label"), ("p", "yes"), ("q", "no")])
    test_set = read_test_set([gold], kind="classification")
    assert placed([("system", "id", "score"), ("A", "q", 4)], test_set) == [(1, 4)]


def test_two_columns_for_one_role_are_refused_until_one_is_chosen():
    rows = [("system", "line", "rating", "value"), ("A", 1, 4, 9)]
    with pytest.raises(InputError, match=r"score: it has 'rating', 'value'.*--column score="):
        read(rows)
    assert placed(rows, columns={"score": "value"}) == placed(rows, columns={"score": "4"})
    assert placed(rows, columns={"score": "3"}) == [(0, 4)]
    with pytest.raises(InputError, match="no column '5'"):
        read(rows, columns={"score": "5"})


def test_the_reading_says_what_was_done():
    assert read([rating(2, 10), rating(2, 1, kind="BAD")]).reading == [
        "It is read as Appraise's export, sentence level, with 'column 1' as the annotator,"
        " 'column 2' as the system, 'column 3' as the segment, 'column 5' as the source_lang,"
        " 'column 6' as the target_lang, 'column 7' as the score.",
        "1 of 2 rows are left out: quality control.",
        "Segment numbers start at 1. Rows are joined by line number.",
        "The first gives 'A' 10 on line 2 for 'DA'.",
    ]


def errors(*marks, header=True):
    rows = [("A", *place, "r", "x", "y", *mark, "{}") for place, mark in marks]
    return table_file("mqm.tsv", [MAROT.split()] * header + rows, "\t")


def penalty(category, severity, **weights):
    ((_, score),) = placed(errors((("a", 1, 1), (category, severity))), **weights)
    return -score


@pytest.mark.parametrize(
    ("category", "severity", "weight"),
    [
        ("Accuracy/Omission", "Critical", 5),
        ("Fluency/Punctuation", "Major", 5),
        ("Fluency/Punctuation", "minor", 0.1),
        ("Linguistic conventions/Punctuation", "Minor", 0.1),
        ("Style/Awkward", "Trivial", 0.1),
        ("Style/Awkward", "Neutral", 0),
        ("Non-translation!", "Major", 25),
        ("Accuracy/Mistranslation", "Minor", 1),
        ("Source issue", "Major", 0),
        ("Source error", "Minor", 0),
        ("Accuracy/Creative Reinterpretation", "Major", 0),
        ("Accuracy/Source language fragment", "Major", 5),
        ("No-error", "No-error", 0),
        ("No-error", "", 0),
    ],
)
def test_mqm_weights_are_marots(category, severity, weight):
    assert penalty(category, severity) == weight


def test_an_organizers_weights_go_by_the_closest_fit():
    weights = parse_weights(["Major=10", "minor:Punctuation = 0.5"])
    assert penalty("Accuracy/Omission", "Major", weights=weights) == 10
    assert penalty("Source issue", "Major", weights=weights) == 0
    assert penalty("Fluency/Punctuation", "Minor", weights=weights) == 0.5
    weights = {"accuracy": 2, "accuracy/omission": 3, "major": 4}
    assert penalty("Accuracy/Omission", "Major", weights=weights) == 3
    assert penalty("Other", "Fatal", weights={"fatal": 50}) == 50


@pytest.mark.parametrize(
    ("severity", "weights", "message"),
    [
        ("Fatal", [], "line 2 has the severity 'Fatal'.*--weight"),
        ("Major", ["mayor=3"], "no error in it is 'mayor'"),
        ("Major", ["accuracy=3", "omission=4"], "Both 'accuracy' and 'omission'"),
        ("Major", ["major"], "is no weight"),
        ("Major", ["major=nan"], "from 0 to 1000"),
        ("Major", ["=1"], "has a name"),
    ],
)
def test_doubtful_weights_are_refused(severity, weights, message):
    with pytest.raises(InputError, match=message):
        penalty("Accuracy/Omission", severity, weights=parse_weights(weights))


def one_error(**cells):
    return [("system", "seg_id", *cells), ("A", 1, *cells.values())]


@pytest.mark.parametrize("heading", ["error_type", "Error Category"])
def test_an_errors_category_has_other_usual_headings(heading):
    assert placed(one_error(**{heading: "Non-translation"}, severity="Major")) == [(0, -25)]


def test_an_errors_category_is_never_passed_over():
    rows = one_error(kind="Non-translation", severity="Major")
    with pytest.raises(InputError, match=r"may be in 'kind'.*--column category="):
        read(rows)
    assert placed(rows, columns={"category": "kind"}) == [(0, -25)]
    assert placed(rows, columns={"category": "none"}) == [(0, -5)]
    assert placed(one_error(severity="Major")) == [(0, -5)]
    assert placed(one_error(level="Minor"), columns={"severity": "level"}) == [(0, -1)]
    with pytest.raises(InputError, match="may be in 'category', 'error_type'"):
        read(one_error(category="news", error_type="Non-translation", severity="Major"))
    rows = one_error(category="Fluency", subcategory="Punctuation", severity="Minor")
    assert placed(rows) == [(0, -0.1)]


@pytest.mark.parametrize(
    "headings",
    [
        ("error_type", "error_subtype"),
        ("Error Category", "Error Type"),
        ("dimension", "error_type"),
    ],
)
def test_a_subcategory_has_other_usual_headings(headings):
    rows = one_error(
        **dict(zip(headings, ("Fluency", "Punctuation"), strict=True)), severity="Minor"
    )
    assert (placed(rows), list(read(rows).rows.criterion)) == ([(0, -0.1)], ["MQM"])


def test_a_subcategory_is_never_passed_over():
    rows = one_error(category="Fluency", detail="Punctuation", severity="Minor")
    with pytest.raises(InputError, match="--column subcategory="):
        read(rows)
    assert placed(rows, columns={"subcategory": "detail"}) == [(0, -0.1)]
    assert placed(rows, columns={"subcategory": "none"}) == [(0, -1)]


@pytest.mark.parametrize(
    ("headings", "first", "second"),
    [
        (
            ("source_language", "target_language"),
            ("English", "Ukrainian"),
            ("English", "Ukrainian"),
        ),
        (("lp",), ("English-Ukrainian",), ("English-Ukrainian",)),
        (("origin",), ("MT",), ("HT",)),
    ],
)
def test_languages_by_name_and_initials_keep_no_row_out(headings, first, second):
    test_set = read_test_set([text_file("r.txt", "ab")], languages=("en", "uk"))
    rows = [("system", "segment", "score", *headings), ("A", 1, 7, *first), ("A", 2, 8, *second)]
    assert placed(rows, test_set) == [(0, 7), (1, 8)]


@pytest.mark.parametrize("header", [False, True])
def test_an_mqm_segment_is_its_document_and_number_within_it(header):
    places = [("a:en-de", 1, 0), ("b:en-de", 1, 0), ("b:en-de", 1, 0), ("b:en-de", 3, 0)]
    file = errors(*((place, ("Other", "Major")) for place in places), header=header)
    assert placed(file, TWO_DOCUMENTS) == [(0, -5), (2, -10), (4, -5)]
    assert read(file).rows.raw.tolist() == [-5, -10, -5]


def comet_lines(*systems, count=5):
    segments = [
        f"{name}\tSegment {at}\tscore: 0.{at}000" for at in range(count) for name in systems
    ]
    return [*segments, *(f"{name}\tscore: 0.2000" for name in systems)]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_comets_printed_lines(save):
    lines = ["Seed set to 1", *comet_lines("out/my A.txt", "B.de"), "Predictions saved in: x."]
    expected = {name: [0, 0.1, 0.2, 0.3, 0.4] for name in ("B.de", "out/my A.txt")}
    assert scored(save(text_file("comet.txt", lines))) == expected


def test_comets_runs_may_be_apart_or_give_only_means():
    runs = [text_file("comet.txt", comet_lines(name)) for name in "AB"]
    assert scored(bundled(runs)) == scored(runs[0]) | scored(runs[1])
    assert bundled(runs) == bundled(runs[::-1])
    assert scored(text_file("comet.txt", comet_lines("A", count=0))) == {"A": [0.2]}
    with pytest.raises(InputError, match=r"'A' has 4 scores.*5 segments"):
        scored(text_file("comet.txt", comet_lines("A", count=4)))


def test_comets_json():
    def saved(*scores):
        spans = [{"text": "a", "severity": "minor"}]
        rows = [{"src": '"[', "mt": "b", "COMET": score, "errors": spans} for score in scores]
        return File("c.json", json.dumps({"A.txt": rows, "B.txt": rows[::-1]}, indent=4).encode())

    assert scored(saved(0.5, 1), of_lines(2)) == {"A.txt": [0.5, 1], "B.txt": [1, 0.5]}
    with pytest.raises(InputError, match=r"segment 2 of 'A.txt' has the score 'good'"):
        scored(saved(0.5, "good"), of_lines(2))
    with pytest.raises(InputError, match="limit of 10 values"):
        read_judgments(saved(0.5, 1), of_lines(2), limits=Limits(segments=5))


def test_comets_json_must_be_about_the_outputs_lines():
    test_set = read_test_set([text_file("ref.txt", ["r", "s"])])

    def saved(*references):
        rows = [{"mt": f"{each} x", "ref": each, "COMET": 0.5} for each in references]
        return read(File("c.json", json.dumps({"A": rows}).encode()), test_set, is_metric=True)

    require_scored_text(saved("r", "s"), "A", ["r  x ", "s x"])
    with pytest.raises(InputError, match="for line 2 of 'A' it scored 't x'"):
        require_scored_text(saved("r", "t"), "A", ["r x", "s x"])
    with pytest.raises(InputError, match="The ref of 'A' has the test set's lines in another"):
        saved("s", "r")


def test_the_files_of_wmts_metrics_task():
    def saved(level, *rows):
        return table_file(f"M.{level}.score", [("M", *row) for row in rows], "\t")

    test_set, ours = of_lines(3, ("de", "en")), ("de-en", "newstest2021", "ref-A")
    rows = [(*ours, "A", 2, 0.2), (*ours, "A", 1, 0.1), ("en-de", *ours[1:], "A", 1, 0.9)]
    assert scored(saved("seg", *rows), test_set) == {"A": [0.1, 0.2, None]}
    rows = [(*ours, "A", 0.1), (*ours, "B", 0.2)]
    assert scored(saved("sys", *rows), test_set) == {"A": [0.1], "B": [0.2]}
    file = saved("sys", *rows, ("de-en", "tedtalks", "ref-B", "A", 0.3))
    with pytest.raises(InputError, match="'M-newstest2021-ref-A', 'M-tedtalks-ref-B'"):
        scored(file, test_set)
    assert scored(file, test_set, "M-tedtalks-ref-B") == {"A": [0.3]}


def test_mt_metrics_evals_levels():
    lines = ["Human None", "Human\t2", "B  3", "B 4"]
    judgments = read(text_file("de-en.mqm.seg.score", lines), of_lines(2))
    assert judgments.rows[["system", "segment", "criterion", "raw"]].to_numpy().tolist() == [
        ["Human", 1, "mqm", 2],
        ["B", 0, "mqm", 3],
        ["B", 1, "mqm", 4],
    ]
    assert scored(text_file("M-refA.sys.score", ["A 1", "B None", "C 3"])) == {"A": [1], "C": [3]}


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("m.doc.score", ["A 1", "B 2"], "scores of documents"),
        ("m.domain.score", ["news A 1", "news B 2"], "scores of domains"),
        ("m.seg.score", ["A 1", "A 2"], "'A' has 2 scores"),
        ("m.sys.score", ["A 1", "A 2"], "line 2 has the system 'A'"),
        ("m.seg.score", ["M\tde-en\tnews\tA\t1\t0.5"], "which column holds the system"),
        ("m.sys.score", ["news A 1", "news B 2"], "or domain, system and score"),
        ("renamed.txt", ["A\t1", "A\t2", "B\t1", "B\t2"], "Scores of documents are not read"),
        ("renamed.txt", ["news\tA\t1", "news\tB\t2"], "or domain, system and score"),
    ],
)
def test_domains_and_documents_are_never_ranked_as_systems(name, lines, message):
    with pytest.raises(InputError, match=message):
        read(text_file(name, lines))


def test_the_name_picks_one_of_several_metrics():
    rows = [("pair", "system", "id", "is_constrained", "metric", "score")]
    rows += [
        (pair, system, at, False, metric, at + shift)
        for at, (pair, system) in enumerate([("en-de", "A"), ("en-de", "B"), ("en-cs", "A")])
        for shift, metric in ((10, "bleu-A"), (20, "COMET-A"))
    ]
    test_set = of_lines(5, ("en", "de"))
    assert scored(rows, test_set, "comet-a") == {"A": [20], "B": [21]}
    with pytest.raises(InputError, match="the metrics 'bleu-A', 'COMET-A'"):
        scored(rows, test_set, "COMET")
    assert scored([("system", "human", "M", "N"), ("A", 1, 2, 3)]) == {"A": [2]}


def wmt25_scores(system, pair="en-sr_Latn_RS", **documents):
    rows = (
        {"language_pair": pair, "domain": "speech", "document_id": name}
        | {"metric_scores": {"M": scores, "N": None}}
        for name, scores in documents.items()
    )
    return text_file(f"{system}.jsonl", map(json.dumps, rows))


def test_wmt25s_scores_with_nulls_and_other_pairs():
    lengths = {"en-sr_Latn_RS_#_speech_#_vid_a": 1, "en-sr_Latn_RS_#_speech_#_b": 2}
    test_set = of_documents(lengths, ("en", "sr_Latn_RS"))
    files = [
        wmt25_scores("GPT-4.1", b=[2, 3], a=[1], c=[9]),
        wmt25_scores("B", a=[4], b=[None, 6]),
        wmt25_scores("C", a=None, b=[None, None]),
        wmt25_scores("D", "en-sr_Cyrl_RS", a=[7]),
    ]
    assert scored(bundled(files), test_set) == {"GPT-4.1": [1, None, 3], "B": [4, None, 6]}
    with pytest.raises(InputError, match="has 1 scores, but its document has 2 paragraphs"):
        scored(wmt25_scores("A", b=[1]), test_set)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("runs/GPT-4.1.txt.gz", "GPT-4.1"),
        ("generaltest2022.en-liv.hyp.TAL-SJTU.liv", "TAL-SJTU"),
        ("txt\\wmttest2023.en-zh.hyp.GPT-3.5.zh.txt", "GPT-3.5"),
        ("generaltest2022.en-liv.ref.A.liv.txt", "refA"),
        ("my.hyp.best.txt", "my.hyp.best"),
    ],
)
def test_a_files_name_gives_the_systems(file, name):
    assert system_name(file) == name


def test_judged_names_may_be_those_of_files():
    wmt = "generaltest2022.en-liv.{}.liv.txt".format
    judged = {"out/A.txt": "A", wmt("hyp.B"): "B", wmt("ref.A"): None, "Llama-3.1-8B": None}
    judged |= {"x/C.de": None, "y/C.de": None}
    assert match_names(judged, {"A", "B", "C", "Llama-3"}) == judged
    assert list(short_names([wmt("ref.A"), wmt("hyp.B"), "B"]).values()) == [
        "refA",
        wmt("hyp.B"),
        "B",
    ]
