"""Whatever a file holds, a reader gives a result or an input error."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import InputError
from scoring.human.pooling import human_scores
from scoring.readers.files import File
from scoring.readers.judgments import read_judgments
from scoring.readers.options import ReadingOptions
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from scoring.readers.warnings import find_warnings
from tests.files import SAVED_AS, table_file, text_file, workbook, zip_file
from tests.judged import for_fuzzing

ROWS = [("id", "label", "fold"), ("1", "0.5", "a"), ("2", "1", "b"), ("3", "1", "a")]
SEGMENTS = '<p><seg id="1">a b</seg><seg id="2">c &amp; d</seg><seg id="3">e</seg></p>'
PARTS = "".join(
    f'<{tag} lang="en">{SEGMENTS.replace("a b", tag)}</{tag}>' for tag in ("src", "ref", "hyp")
)
ROW = {"doc_id": "d", "src_text": "x\n\ny\n\nz", "refs": {"refA": {"ref": "a\n\nb\n\nc"}}}
MARKED = {"doc_id": "WMT26_###_news_###_eng_Latn_###_deu_Latn_###_d", "tgt_lang": "deu_Latn"}
FLAT = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
KINDS = ["translation", "classification", "regression"]


def wmt26(name, source, text):
    texts = {"src_text": source, "refs": {"refA": {"ref": text}}, "hypothesis": text}
    return text_file(name, [json.dumps(MARKED | texts)])


PLAIN = text_file("a.txt", ["a b", "c", "d"])
SEEDS = [
    PLAIN,
    text_file(
        "a.xml", [f'<dataset><collection id="c"><doc id="d">{PARTS}</doc></collection></dataset>']
    ),
    text_file(
        "a.sgm", [f'<refset trglang="en"><DOC docid="d" sysid="s">{SEGMENTS}</DOC></refset>']
    ),
    text_file("a.jsonl", [json.dumps(ROW | {"hypothesis": "a\n\nb\n\nc", "tgt_lang": "en"})]),
    wmt26("html.jsonl", "<p>x</p><p>y</p><p>z</p>", "<p>a<br>b</p>\n<p>c &amp; d</p><p>e</p>"),
    wmt26("fenced.jsonl", '{"k": "x", "l": "y"}', '```json\n{"k": "a b", "l": "c"}\n```'),
    text_file("kaldi.txt", ["spk-1 a b", "spk-2 c", "spk-3 d"]),
    text_file("a.trn", ["a b (spk-1)", "c (spk-2)", "d (spk-3)"]),
    table_file("a.csv", ROWS),
    table_file("a.tsv", ROWS, "\t"),
    workbook("a.xlsx", ROWS),
    SAVED_AS["gzip"](PLAIN),
    zip_file("a.zip", PLAIN),
]
# Outputs that need not make a test set of every kind.
OUTPUTS = [
    text_file("flat.jsonl", map(json.dumps, FLAT)),
    text_file("flat.json", [json.dumps(FLAT)]),
    text_file("fairseq.txt", ["H-1\t-0.5\ta b </s>", "H-0\t-1.5\tc", "H-2\t-2\td"]),
    text_file("marian.txt", [f"{at} ||| a b ||| F0= -3.1 ||| -0.9" for at in range(3)]),
]
WMT25_ID = {"language_pair": "en-de", "domain": "news", "document_id": "a"}
JUDGMENTS = [
    text_file("j.csv", ["system,segment,annotator,score", "A,1,x,3", "A,1,y,4", "B,2,x,5"]),
    text_file("j.csv", ["SYS SID RAW.SCR Z.SCR N", "A.1 1 50 0.1 2", "B.2 2 60 -0.2 1"]),
    text_file("j.csv", [f"u,A,{at},TGT,eng,deu,70,doc,False,[],1.5,2.5" for at in range(3)]),
    text_file("j.tsv", ["system\tseg_id\trater\tcategory\tseverity", "A\t1\tr\tOther\tMajor"]),
    text_file("j.csv", ["system;segment;outcome", "A;1;win", "A;2;tie", "B;1;loss"]),
    text_file("j.csv", ["system,score", "A,1", "B,2"]),
    text_file("j.csv", [f"u,A,{at},TGT,eng,deu,70,d#2-3,False,1.5,2.5" for at in range(2)]),
    text_file("j.csv", [f"u,A,{at},TGT,eng,deu,70" for at in range(3)]),
    text_file("j.tsv", ["A\td\t1\t0\tr\tx\ty\tOther\tMajor\t{}"] * 2),
    text_file("j.txt", [f"A.txt\tSegment {at}\tscore: 0.5" for at in range(3)]),
    text_file("j.json", [json.dumps({"A.txt": [{"mt": "a", "COMET": 0.5}] * 3})]),
    text_file("j.seg.score", ["A 1", "A None", "A 3"]),
    text_file("j.seg.score", [f"M\ten-de\tnews\tref-A\tA\t{at}\t0.5" for at in (1, 2, 3)]),
    text_file("j.json", [json.dumps({"system": "A", "lp": "ende", "n": 1, "score": 2})] * 3),
    text_file("j.jsonl", [json.dumps(WMT25_ID | {"metric_scores": {"M": [1, None, 3]}})]),
]
INSERTS = [
    *(b"", b"\n", b"\r", b"\0", b"\xff", b'"', b",", b";", b"\t", b" ", b"<", b">", b"&", b"{"),
    *(
        b"}",
        b"[",
        b"null",
        b"0",
        b"-1",
        b"1e999",
        b"nan",
        b"9" * 5000,
        b"\\ud800",
        b"id",
        b"</seg>",
    ),
    *("²".encode(), "٣".encode(), b"\xef\xbb\xbf", b"<doc id='d'>", b"&#0;", b"&#1114112;"),
]


@st.composite
def mangled(draw, seed):
    data = seed.data
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        stop = start + draw(st.sampled_from([0, 0, 1, 2, 5, 20, 10_000]))
        insert = draw(st.sampled_from([*INSERTS, data[start:stop] * 2]))
        data = data[:start] + insert + data[stop:]
    return File(seed.name, data)


@pytest.mark.parametrize("seed", SEEDS + OUTPUTS, ids=lambda seed: seed.name)
@settings(max_examples=250)
@given(data=st.data(), kind=st.sampled_from(KINDS))
def test_outputs_and_test_sets(seed, data, kind):
    file = data.draw(mangled(seed))
    for reference in (seed, PLAIN) if seed in SEEDS else (PLAIN,):
        options = ReadingOptions(input_format="kaldi" if "kaldi" in reference.name else "")
        test_set = read_test_set([reference], kind=kind, options=options)
        with suppress(InputError):
            lines = read_output(file, test_set).lines
            assert len(lines) == test_set.size
            "".join([*lines, *find_warnings(lines, test_set.source, "en", kind)]).encode()
    for others in ([file], [seed, file], [seed, None, file], [seed, None, None, file]):
        with suppress(InputError):
            test_set = read_test_set(others[:1], *others[1:], kind=kind)
            assert all(len(values) == test_set.size for values in test_set.columns.values())


@pytest.mark.parametrize("seed", JUDGMENTS)
@settings(max_examples=120)
@given(data=st.data())
def test_judgments(seed, data):
    test_set = for_fuzzing(seed)
    assert len(read_judgments(seed, test_set).rows)
    with suppress(InputError):
        judgments = read_judgments(data.draw(mangled(seed)), test_set)
        assert all(len(each.systems) for each in human_scores([(judgments, {})]))
