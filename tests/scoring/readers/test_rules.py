"""Each rule for formats, headers and columns: what it reads, and what it refuses."""

import json

import pytest

from scoring import InputError, Scorer
from scoring.readers.files import File
from scoring.readers.options import ReadingOptions
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from scoring.reports import handouts
from tests.files import workbook

TEXT, LABELS, NUMBERS = "translation", "classification", "regression"


def file(written):
    """`name: line / line`, with → for a tab."""
    if isinstance(written, File):
        return written
    name, _, body = written.partition(": ")
    return File(name, (body.replace(" / ", "\n").replace("→", "\t") + "\n").encode())


def gold(written, kind, source=None, **options):
    columns = {role: options.pop(role) for role in ("id", "reference", "output") if role in options}
    columns |= {"source": options.pop("source_column")} if "source_column" in options else {}
    columns = {role: name.split("+") for role, name in columns.items()}
    return read_test_set(
        [file(written)],
        source and file(source),
        kind=kind,
        options=ReadingOptions(columns, **options),
    )


def rows(*objects):
    return " / ".join(map(json.dumps, objects))


SENTENCES = ["It rains.", "We stay in."]
GOLD_IS_READ = {
    "any heading beside an id": ("g.csv: PassengerId,Gone / 13_1,yes / 14_1,no", LABELS, {}),
    "a word above digits": ("g.csv: file,mood / a1.wav,yes / a2.wav,no", LABELS, {}),
    "the usual heading of several": ("g.tsv: ID→tweet→label / a→x y→yes / b→z→no", LABELS, {}),
    "anything beside the text": ("g.csv: text,mood / so good,yes / so bad,no", LABELS, {}),
    "no header": ("g.txt: q1,yes / q2,no", LABELS, {}),
    "a heading in other capitals": ("g.csv: A,B / x y,yes / z z,no", LABELS, {"reference": "b"}),
    "a number": ("g.tsv: 1→yes→x / 2→no→y", LABELS, {"reference": "2"}),
    "a stated header": ("g.csv: mood / yes / no", LABELS, {"header": True}),
    "a stated item": ("g.csv: yes / no", LABELS, {"header": False}),
    "no id": ("g.csv: id,label / 1,yes / 1,no", LABELS, {"id": "none"}),
    "two titles": ("g.csv: Results, / of May, / , / id,label / a,yes / b,no", LABELS, {}),
    "a title and no header": ("g.csv: Run of May / q1,yes / q2,no", LABELS, {}),
    "a title above ids": ("g.csv: Run of May, / q1,yes / q2,no", LABELS, {}),
    "a title over one column": ("g.csv: Run of May /  / label / yes /  / no", LABELS, {}),
    "notes over one column": ("g.csv: sep=, / Made on 3 May / label / yes / no", LABELS, {}),
    "R's row names": ('g.csv: "label" / "1","yes" / "2","no"', LABELS, {}),
    "two files in one": ("g.csv: id,label / a,yes / id,label / b,no", LABELS, {}),
    "an old Mac's lines": (File("g.txt", b"yes\rno\r"), LABELS, {}),
    "an old Mac's cells": (File("g.csv", b'id,text,label\ra,"x\ny",yes\rb,z,no\r'), LABELS, {}),
    "JSON Lines": (
        f"g.txt: {rows({'id': 1, 'label': 'yes'}, {'label': 'no', 'id': 2})}",
        LABELS,
        {},
    ),
    "a JSON array": ('g.json: [{"label": "yes", "x": {}}, / {"label": "no"}]', LABELS, {}),
    "Kaldi's labels": ("g.txt: u1 yes / u2 no", LABELS, {"input_format": "kaldi"}),
    "null for no label": (
        f"g.jsonl: {rows({'label': 'yes'}, {'id': 2, 'label': None}, {'label': 'no'})}",
        LABELS,
        {"unlabelled": "null", "id": "none"},
    ),
    "a label under a subset's heading": ("g.csv: id,text,genre / 1,a b,yes / 2,c,no", LABELS, {}),
    "pandas's numbered headings": ("g.csv: 0,1 / x1,yes / x2,no", LABELS, {}),
    "a column as the lists call it": (
        "g.csv: A,B / x y,yes / z z,no",
        LABELS,
        {"reference": "column 2", "header": True},
    ),
    "an unlabelled item": ("g.txt: yes / - / no", LABELS, {"unlabelled": "-"}),
    "named languages": (
        "g.csv: German,English / Es regnet.,It rains. / Wir bleiben.,We stay in.",
        TEXT,
        {"reference": "English"},
    ),
    "anything beside the source": ("g.tsv: source→en / a→It rains. / b→We stay in.", TEXT, {}),
    "sclite": ("g.trn: ;; a comment / It rains. (a-1) / We stay in. (a-2)", TEXT, {}),
    "a writer's quoting": ('g.tsv: "id"→"ref" / 1→"It rains." / 2→"We stay in."', TEXT, {}),
    "a CSV file called TSV": ("g.tsv: 1,It rains. / 2,We stay in.", TEXT, {}),
    "plain text called CSV": ("g.csv: It rains. / We stay in.", TEXT, {}),
}


@pytest.mark.parametrize(("written", "kind", "options"), GOLD_IS_READ.values(), ids=GOLD_IS_READ)
def test_references_are_read(written, kind, options):
    expected = SENTENCES if kind == TEXT else ["yes", "no"]
    assert gold(written, kind, **options).references == [expected]


AS_TYPED = {
    "labels named like headings": ("g.txt: label / answer / id / label", LABELS, {}),
    "labels with commas": ("g.txt: Part(e1,e2) / Cause(e2,e1) / Part(e2,e1)", LABELS, {}),
    "labels with commas, as CSV": ("g.csv: Part(e1,e2) / Cause(e2,e1) / Part(e1,e2)", LABELS, {}),
    "prose with commas": ("g.txt: Well, yes. / Oh, no. / So, so.", TEXT, {}),
    "Japanese with digits": ("g.txt: 12月に、OK でした。 / 1999年の夏のことです A", TEXT, {}),
    "users' handles": ("g.txt: @user1 yes / @user2 no", TEXT, {}),
    "prose with a usual word": ("g.txt: Target, source. / Text, more.", TEXT, {}),
    "numbered lines": ("g.txt: 1. Stir. / 2. Bake.", TEXT, {"input_format": "plain"}),
    "tabs": ("g.tsv: a→b / c→d", TEXT, {"input_format": "plain"}),
    "JSON as the text": ('g.txt: {"a": 1} / {"a": 2}', TEXT, {"input_format": "plain"}),
    "signs": ("g.txt: + / - / +", LABELS, {}),
    "three classes around zero": ("g.txt: -1 / 0 / 1", LABELS, {}),
    "a declared dash": ("g.txt: a / - / b", LABELS, {"labels": ["a", "b", "-"]}),
    "declared labels with numbers": (
        "g.txt: 1 star / 2 stars",
        LABELS,
        {"labels": ["1 star", "2 stars"]},
    ),
    "a label between two others": ("g.txt: left / center / center left", LABELS, {}),
    "labels that share words": ("g.txt: very good / good / very bad / bad", LABELS, {}),
    "sets": ("g.txt: anger,fear / joy,fear / fear,anger", "multilabel", {}),
}


@pytest.mark.parametrize(("written", "kind", "options"), AS_TYPED.values(), ids=AS_TYPED)
def test_plain_lines_stay_as_typed(written, kind, options):
    lines = file(written).data.decode().splitlines()
    test_set = gold(written, kind, **options)
    assert test_set.references == [lines]
    assert read_output(file(written), test_set).lines == lines


GOLD_IS_REFUSED = {
    "--column reference=HEADING": ("g.tsv: id→German→English / 1→a→b / 2→c→d", TEXT),
    "'target', 'tweet', 'stance'": ("g.csv: id,target,tweet,stance / 1,a,b,c / 2,a,e,f", LABELS),
    "'target', 'reference'": ("g.csv: id,target,reference / 1,a,b / 2,c,d", TEXT),
    "several references": ("g.txt: It rains.→Rain falls. / We stay.→We remain.", TEXT),
    "--header or --no-header": ("g.csv: mood / yes / no / yes", LABELS),
    "line 1 may be a header": ("g.tsv: Hund→dog / Katze→cat", TEXT),
    "--input-format kaldi": ("g.txt: a-1 HELLO THERE / a-2 / a-3 BYE", TEXT),
    "start with what look like ids": ("g.txt: u1 yes / u2 no", LABELS),
    "--input-format trn": ("g.txt: HELLO (a-1) / BYE (a-2)", TEXT),
    "extension .jsonl": ('g.txt: {"text": "a"} / {"text": "b"}', TEXT),
    "--tags": ("g.txt: O O PER / O LOC O / O", LABELS),
    "lists of others": ("g.txt: anger,fear / joy / fear / anger", LABELS),
    "0/1 column is a label": ("g.csv: id,anger,fear / a,0,1 / b,1,1", LABELS),
    "holds a list": ('g.jsonl: {"id": 1, "label": ["a"]}', LABELS),
    "ends in empty lines": ("g.txt: a,b / b / ", "multilabel"),
    "line 3 has neither 0 nor 1": ("g.csv: id,x,y / a,0,1 / b,2,1 / c,1,0", "multilabel"),
    "'labels', 'x', 'y'": ("g.csv: id,labels,x,y / a,y,0,1 / b,x,1,0", "multilabel"),
    "--unlabelled -": ("g.txt: yes / - / no", LABELS),
    "--unlabelled -1": ("g.txt: 0 / 1 / 2 / -1", LABELS),
    "thousands or a fraction": ('g.csv: id,score / a,"1,200" / b,950', NUMBERS),
    "an id with its value": ("g.txt: 1,5 / 2,5 / 3,5", NUMBERS),
    "id 'a1' is repeated": ("g.csv: file,label / a1,x / a2,y / a1,y", LABELS),
    "line 3 has 3 fields": ("g.csv: id,ref / 1,a / 2,b, c / 3,d, e, f / 4,g, h, i, j", TEXT),
    "may be a header or an item": ("g.csv: Word,Is it rude? / a,x / b,y / c,x / d,y / e,x", LABELS),
    "'utterance', 'domain'": ("g.csv: id,utterance,domain / 1,a b,x / 2,c d,x", LABELS),
    "'part', 'x'": ("g.csv: id,part,x / a,0,1 / b,1,0", "multilabel"),
    "--column id=HEADING or id=none": ("g.csv: user_id,label / a,x / b,y / a,y", LABELS),
    "--unlabelled null": ("g.csv: id,label / a,x / b, / c,y", LABELS),
    "the header of a table": ("g.txt: source,reference / a b,c d / e f,g h", TEXT),
    "not equally many": ("g.txt: a / b→c / d→e→f / g→h→i→j", TEXT),
    "--input-format csv": ("g.txt: d1,anger,joy / d2,fear", "multilabel"),
    "set of labels": ("g.txt: a b / a / b / c / a c / b c", LABELS),
    "end in the same few words": ("g.txt: " + " / ".join(f"{x} yes" for x in "abcdefghij"), LABELS),
    "other marks than spaces": ("g.txt: OK,BAD / OK,OK,OK / OK,BAD,OK", "tagging"),
    "CoNLL": ("g.txt: " + " /  / ".join(["the DET / cat NOUN"] * 5), "tagging"),
    "a point before three digits": ("g.csv: id;score / a;1.200 / b;950", NUMBERS),
    "line 1 is not an object": ('g.jsonl: "It rains." / "We stay in."', TEXT),
    "line 2 repeats id 'u1'": ("g.trn: a (u1) / b (u1)", TEXT),
    "escapes a character": ('g.jsonl: {"label": "\\ud800"}', LABELS),
}


@pytest.mark.parametrize("message", GOLD_IS_REFUSED)
def test_references_that_can_be_read_in_two_ways_are_refused(message):
    with pytest.raises(InputError) as refusal:
        gold(*GOLD_IS_REFUSED[message])
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('g.csv: id,score / a,"1,200.5" / b,"3,000"', [1200.5, 3000]),
        ('g.csv: id,score / a,"1,200" / b,"0,500"', [1.2, 0.5]),
        ("g.csv: id;score / a;1,200 / b;3", [1.2, 3]),
        ("g.txt: 1,25 / 1,5 / 1,75 / −2", [1.25, 1.5, 1.75, -2]),
    ],
)
def test_a_comma_in_a_number_is_read_where_it_can_mean_one_thing(written, expected):
    assert list(map(float, gold(written, NUMBERS).references[0])) == expected


TABLE = "g.tsv: ID→Source→Change→Target / q1→a→PAST→b / q2→c→PAST→d"
KEYED = "g.txt: u-1→b / u-2→d"
OUTPUT_IS_READ = {
    "the gold's own columns": (TABLE, "o.tsv: ID→Source→Change→Target / q2→c→x→y / q1→a→x→x"),
    "a prediction beside them": (TABLE, "o.csv: ID,Target,prediction / q1,b,x / q2,d,y"),
    "an output beside them": (TABLE, "o.csv: ID,Source,Target,output / q1,a,b,x / q2,c,d,y"),
    "any two headings": (TABLE, "o.csv: key,ours / q2,y / q1,x"),
    "ids last": (TABLE, "o.tsv: y→q2 / x→q1"),
    "an index that was reset": (TABLE, "o.csv: ,key,ours / 0,q2,y / 1,q1,x"),
    "JSON": (TABLE, f"o.jsonl: {rows({'ID': 'q2', 'ours': 'y'}, {'ID': 'q1', 'ours': 'x'})}"),
    "plain lines": (TABLE, "o.txt: x / y"),
    "one column with the gold's heading": (TABLE, "o.csv: Target / x / y"),
    "a workbook": (TABLE, workbook("o.xlsx", [("ID", "ours"), ("q2", "y"), ("q1", "x")])),
    "Kaldi's lines with known ids": (KEYED, "o.txt: u-2 y / u-1 x"),
    "sclite's lines with known ids": (KEYED, "o.txt: y (u-2) / x (u-1)"),
    "a decoder's scores": ("g.txt: b / d", "o.txt: -0.25→x / -1.5→y"),
    "a translation beside the reference": ("g.txt: b / d", "o.csv: ref,translation / b,x / d,y"),
    "an empty row in one column": ("g.txt: b / d", "o.csv: prediction / x /  / y"),
    "the source in its order": (
        "g.csv: source,target / a a,b / c c,d",
        "o.csv: src,mt / a a,x / c c,y",
    ),
    "a counter beside the ids": (
        "g.csv: index,id,ref / 0,q1,b / 1,q2,d",
        "o.csv: index,id,prediction / 0,q2,y / 1,q1,x",
    ),
    "a model's confidence": ("g.txt: b / d", "o.csv: hypothesis,score / x,-0.5 / y,0.25"),
    "an empty column": ("g.csv: id,ref,note / 1,b, / 2,d,", "o.csv: id,ref,note / 1,x, / 2,y,"),
    "row numbers": ("g.txt: b / d", "o.tsv: 2→y / 1→x"),
    "a tab at the end of each line": ("g.txt: b / d", "o.tsv: x→ / y→"),
}


@pytest.mark.parametrize(("reference", "output"), OUTPUT_IS_READ.values(), ids=OUTPUT_IS_READ)
def test_outputs_are_read(reference, output):
    assert read_output(file(output), gold(reference, TEXT)).lines == ["x", "y"]


OUTPUT_IS_REFUSED = {
    "'Target', 'Ours'": (TABLE, "o.csv: ID,Target,Ours / q1,b,x / q2,d,y"),
    "'output', 'generated'": ("g.txt: b / d", "o.csv: id,output,generated / 1,b,x / 2,d,y"),
    "fairseq": ("g.txt: b / d", "o.txt: S-0→a / H-0→-0.1→x / S-1→c / H-1→-0.2→y"),
    "look like ids": ("g.txt: b / d", "o.csv: 1,So, x / 2,y / 3,a, b, c"),
    "another order": (
        "g.csv: source,target / a a,b / c c,d / e e,f",
        "o.csv: source,target / c c,y / a a,x / e e,z",
    ),
    "'src', 'Change'": (TABLE, "o.csv: ID,src,Change / q1,a,PAST / q2,c,PAST"),
    "'label', 'score'": ("g.txt: b / d", "o.csv: label,score / b,1 / d,-1"),
    "'target', 'text'": ("g.txt: b / d", "o.csv: target,text / b,x / d,y"),
    "'Target', 'Mine'": (
        "g.csv: ID,Target,Mine / q1,b, / q2,d,",
        "o.csv: ID,Target,Mine / q1,b,x / q2,d,y",
    ),
    "may count its rows": ("g.csv: id,ref / 1,b / 0,d", "o.csv: ,prediction / 0,x / 1,y"),
    "It has 3 lines": ("g.txt: b / d", "o.txt: prediction / x / y"),
}


@pytest.mark.parametrize("message", OUTPUT_IS_REFUSED)
def test_outputs_that_can_be_read_in_two_ways_are_refused(message):
    reference, output = OUTPUT_IS_REFUSED[message]
    with pytest.raises(InputError) as refusal:
        read_output(file(output), gold(reference, TEXT))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "ids", ["müller_1 müller_2", "спикер1 спикер2", "spk-ab spk-ac", "rec[1] rec[2]", "1) 2)"]
)
def test_ids_of_any_spelling_are_never_scored_as_words(ids):
    written = "g.txt: {} a b / {} c".format(*ids.split())
    with pytest.raises(InputError, match="look like ids"):
        gold(written, TEXT)
    assert gold(written, TEXT, input_format="kaldi").references == [["a b", "c"]]


@pytest.mark.parametrize("output", ["o.trn: y (u2) / x (u1)", "o.csv: id,text / u2,y / u1,x"])
def test_an_output_for_kaldis_references_may_have_its_ids_in_another_way(output):
    test_set = gold("g.txt: u1 a / u2 b", TEXT, input_format="kaldi")
    assert read_output(file(output), test_set).lines == ["x", "y"]


SHUFFLED = {
    "another heading": (
        "g.csv: sentence,label / a a,x / b b,y",
        "o.csv: text,pred / b b,q / a a,p",
    ),
    "ids that the gold does not call so": (
        "g.csv: text,label,num / a a,x,2 / b b,y,1",
        "o.csv: id,pred / 1,q / 2,p",
    ),
    "the gold's other ids": (
        "g.csv: id,tweet_id,label / 1,2,x / 2,1,y",
        "o.csv: tweet_id,label / 1,q / 2,p",
    ),
    "row numbers at the end": ("g.txt: x / y", "o.csv: pred,Nr / q,2 / p,1"),
}


@pytest.mark.parametrize(("reference", "output"), SHUFFLED.values(), ids=SHUFFLED)
def test_shuffled_rows_are_refused_with_an_option_that_joins_them(reference, output):
    named = {"reference": "label"} if ".csv" in reference else {}
    with pytest.raises(InputError, match="another order") as refusal:
        read_output(file(output), gold(reference, LABELS, **named))
    id_column = str(refusal.value).partition("--column id=")[2].split()[0]
    test_set = gold(reference, LABELS, id=id_column, **named)
    assert read_output(file(output), test_set).lines == ["p", "q"]


def test_shuffled_rows_show_by_the_source_file_or_by_two_columns_together():
    test_set = gold("g.txt: b / d", TEXT, source="s.txt: a a / c c")
    with pytest.raises(InputError, match="By 'source', its rows are in another order"):
        read_output(file("o.csv: source,mt / c c,y / a a,x"), test_set)
    pairs = ["u,f", "u,g", "v,f", "v,g"]
    table, shuffled = (
        "t.csv: user,film,score / " + " / ".join(f"{pair},1" for pair in order)
        for order in (pairs, pairs[::-1])
    )
    test_set = gold(table, NUMBERS)
    assert read_output(file(table), test_set).lines == ["1"] * 4
    with pytest.raises(InputError, match="By 'user' and 'film'"):
        read_output(file(shuffled), test_set)


@pytest.mark.parametrize(
    ("source", "reference", "kind", "output"),
    [
        ("id,text / 1,a / 2,c", "id,translation", TEXT, "id,text,translation / 1,a,x / 2,c,y"),
        ("id,en,de / 1,a, / 2,c,", "id,ref", TEXT, "id,en,de / 1,a,x / 2,c,y"),
        ("id,tweet / 1,a / 2,c", "id,label", LABELS, "id,tweet,label / 1,a,x / 2,c,y"),
        ("id,a,b / 1,p,q / 2,r,s", "id,label", LABELS, "id,a,b,label / 1,p,q,x / 2,r,s,y"),
    ],
)
def test_an_output_may_be_the_source_table_with_its_answers(source, reference, kind, output):
    test_set = gold(f"g.csv: {reference} / 1,b / 2,d", kind, source=f"s.csv: {source}")
    assert read_output(file(f"o.csv: {output}"), test_set).lines == ["x", "y"]


@pytest.mark.parametrize(("cells", "is_alone"), [("  ", True), ("??", True), ("xy", False)])
def test_a_sources_column_of_placeholders_is_no_gold(cells, is_alone):
    source = "s.csv: id,tweet,label / 1,a,{} / 2,c,{}".format(*cells)
    assert gold("g.csv: id,label / 1,b / 2,d", LABELS, source=source).source_is_alone == is_alone


def test_a_named_output_column_must_be_there_and_be_no_other():
    output = file("o.csv: id,prediction,mine / q1,b,x / q2,d,y")
    for name, message in {"mien": "no column 'mien'", "id": "holds the ids"}.items():
        with pytest.raises(InputError, match=message):
            read_output(output, gold(TABLE, TEXT, output=name))


def test_a_label_may_be_called_like_a_heading():
    languages = "g.tsv: s1→id / s2→en / s3→id"
    assert gold(languages, LABELS).references == [["id", "en", "id"]]
    with pytest.raises(InputError, match="may be a header"):
        gold("g.csv: class / other / class", LABELS)
    book = workbook("g.xlsx", [("irony",), ("irony",), ("none",)])
    assert gold(book, LABELS, header=True).references == [["irony", "none"]]
    assert gold("g.csv: id,text,table / a,1,0 / b,1,1", "multilabel").labels == ["text", "table"]


def test_one_more_label_than_items_is_a_header_if_it_does_not_recur():
    test_set = gold("g.txt: x / y", LABELS)
    assert read_output(file("o.csv: Category / y / y"), test_set).lines == ["y", "y"]
    with pytest.raises(InputError, match="It has 3 lines"):
        read_output(file("o.csv: y / x / y"), test_set)


def test_an_empty_cell_in_a_workbooks_only_column_keeps_its_place():
    def book(*cells):
        return workbook("t.xlsx", [("translation",), *((cell or None,) for cell in cells)])

    test_set = gold("g.txt: a / b / c", TEXT)
    assert read_output(book("x", "", "z"), test_set).lines == ["x", "", "z"]
    assert read_output(book("x", "", "y", "z"), test_set).lines == ["x", "y", "z"]
    with_a_gap = gold(book("a", "", "c", "d"), TEXT)
    assert with_a_gap.readings[0].left_out == {"header": 1, "empty rows": 1}
    with pytest.raises(InputError, match="It has 4 lines"):
        read_output(book("w", "x", "", "z"), with_a_gap)


@pytest.mark.parametrize("spelled", [json.dumps, str, lambda tags: str(tags).replace(" ", "")])
def test_tags_may_be_written_as_a_list(spelled):
    scorer = Scorer([[spelled(["O", "B-PER", "O"])]], ["accuracy"], kind="tagging")
    for output in ("O O O", spelled(["O", "O", "O"])):
        assert scorer.score([output])["accuracy"].value == pytest.approx(200 / 3)


def test_the_first_item_of_a_reading_is_one_that_is_scored():
    test_set = gold("g.csv: id,label / a,- / b,x", LABELS, unlabelled="-")
    assert test_set.readings[0].first_item == "x"
    for output in ("o.txt: p / q", "o.txt: q", "o.csv: id,label / a,p / b,q"):
        assert read_output(file(output), test_set).reading.first_item == "q"


def test_a_named_output_column_is_never_taken_for_the_ids():
    output = file("o.tsv: 12→x / 15→y")
    assert read_output(output, gold("g.txt: 12 / 14", TEXT, output="1")).lines == ["12", "15"]


def test_an_output_can_name_its_id_column_for_plain_references():
    output = file("o.csv: ours,n / y,2 / x,1")
    assert read_output(output, gold("g.txt: b / d", TEXT, id="n")).lines == ["x", "y"]


def test_a_detection_task_does_not_choose_between_a_label_and_its_score():
    test_set = gold("g.csv: id,label / a,1 / b,0", "detection")
    output = file("o.csv: id,label,score / a,1,0.9 / b,1,0.6")
    assert read_output(output, test_set).lines == ["0.9", "0.6"]
    with pytest.raises(InputError, match="'prediction', 'score'"):
        read_output(file("o.csv: id,prediction,score / a,1,0.9 / b,1,0.6"), test_set)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('1→"Go," she said / 2→an "open one', ['"Go," she said', 'an "open one']),
        ('1→"Go away." / 2→He went.', ['"Go away."', "He went."]),
        ('1→"One goes / 2→on and on."', ['"One goes', 'on and on."']),
        ('1→"He said ""go""." / 2→Fine.', ['He said "go".', "Fine."]),
        ('1→"Two / lines." / 2→Fine.', ["Two\nlines.", "Fine."]),
        ('1→"As Excel, saves." / 2→Fine.', ["As Excel, saves.", "Fine."]),
    ],
)
def test_quotation_marks_in_a_tsv_are_text_unless_a_writer_put_them(written, expected):
    assert gold(f"g.tsv: id→ref / {written}", TEXT).references == [expected]


def test_a_quoted_tab_in_a_single_column_is_text():
    assert gold('g.tsv: ref / "a→b" / c / d', TEXT).references == [["a\tb", "c", "d"]]


def test_one_table_can_hold_the_source_and_several_references():
    written = "g.csv: de,en1,en2,note / a,b,c,x / d,e,f,y"
    test_set = gold(written, TEXT, reference="en1+en2", source_column="de")
    assert (test_set.source, test_set.references) == (["a", "d"], [["b", "e"], ["c", "f"]])
    assert test_set.reference_names == ["en1", "en2"]


@pytest.mark.parametrize(
    "output",
    [
        'o.csv: id,b,"a,1",more / y,1,1,0 / x,0,1,1',
        'o.tsv: id→labels / x→"""a,1""" / y→"""a,1"",b"',
        f"o.jsonl: {rows({'id': 'x', 'labels': ['a,1']}, {'id': 'y', 'labels': ['a,1', 'b']})}",
    ],
)
def test_label_sets_come_in_columns_cells_and_lists(output):
    test_set = gold('g.csv: id,text,"a,1",b / x,so,0,0 / y,no,TRUE,1', "multilabel")
    assert (test_set.labels, test_set.references) == (["a,1", "b"], [["", '"a,1",b']])
    assert read_output(file(output), test_set).lines == ['"a,1"', '"a,1",b']


def test_the_last_items_of_a_table_count_though_they_have_no_labels():
    for written in ("g.csv: a,b / 1,0 / 0,0", 'g.jsonl: {"labels": ["a"]} / {"labels": []}'):
        assert gold(written, "multilabel").references == [["a", ""]]


def test_an_output_may_leave_out_the_unlabelled_items():
    test_set = gold("g.csv: id,label,fold / a,x,1 / b,-,1 / c,y,2", LABELS, unlabelled="-")
    assert (test_set.item_ids, test_set.columns) == (["a", "c"], {"fold": ["1", "2"]})
    for output in ("o.txt: p / q / r", "o.txt: p / r", "o.csv: id,label / c,r / a,p"):
        assert read_output(file(output), test_set).lines == ["p", "r"]


@pytest.mark.parametrize(
    ("written", "kind", "options"),
    [
        ("g.txt: u1 a b / u2 c", TEXT, {"input_format": "kaldi"}),
        ("g.trn: a b (u1) / c (u2)", TEXT, {}),
        (TABLE, TEXT, {"output": "Predicted Target"}),
        (TABLE, TEXT, {"output": "5"}),
        (
            f"g.jsonl: {rows({'id': 1, 'ref': 'a'}, {'id': 2, 'ref': 'b'})}",
            TEXT,
            {"input_format": "json"},
        ),
    ],
)
def test_a_template_is_read_whatever_the_options(written, kind, options):
    test_set = gold(written, kind, **options)
    assert read_output(handouts.template_file(test_set), test_set).lines == ["", ""]


def test_a_reading_says_what_was_used_and_left_out():
    test_set = gold("g.csv: id,label / a,x / b,- / c,y", LABELS, unlabelled="-")
    output = read_output(file("o.csv: Our run /  / key;ours / c;q / a;p"), test_set)
    assert str(test_set.readings[0]) == (
        "g.csv as CSV, 3 items; columns: id from 'id', reference from 'label';"
        " left out: header (1), unlabelled items (1); first item: id 'a': 'x'"
    )
    assert str(output.reading) == (
        "o.csv as CSV with semicolons, 2 items; columns: id from 'key', output from 'ours';"
        " left out: empty rows (1), titles (1), header (1); joined: by id; first item: id 'c': 'q'"
    )


def test_a_documents_file_may_have_spaces():
    for listing in ("d.docs: news d1 / talk d2", "d.tsv: news→d1 / talk→d2"):
        test_set = read_test_set([file("r.txt: a / b")], documents=file(listing))
        assert (test_set.documents, test_set.columns["domain"]) == (["d1", "d2"], ["news", "talk"])


def test_a_subsets_file_may_have_empty_rows_and_spare_separators():
    subsets = file("s.csv: id,genre, / b,talk, /   / a,news, / ")
    test_set = read_test_set([file("g.csv: id,ref / a,x / b,y")], subsets=subsets)
    assert test_set.columns == {"genre": ["news", "talk"]}


def test_a_line_keeps_its_number_though_an_earlier_one_is_unlabelled():
    test_set = gold("g.txt: 1 / - / 2", NUMBERS, unlabelled="-")
    scorer = Scorer(test_set.references, ["mae"], ids=test_set.item_names)
    with pytest.raises(InputError, match="line 3 is not a number"):
        scorer.check(read_output(file("o.txt: 1 / 5 / x"), test_set).lines)
