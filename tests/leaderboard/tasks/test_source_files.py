"""The source that participants download has no form of the gold, and nothing unread."""

import csv
import io
import json
import random

import openpyxl
import pytest
from openpyxl.comments import Comment

from scoring import InputError
from scoring.readers.files import File
from scoring.readers.giveaways import restates
from tests.files import table_file, zip_file
from tests.leaderboard.world import BOARD, REFERENCE, SOURCE, as_bytes

_random = random.Random(1)
EMOTIONS = ["anger", "fear", "joy", "sadness", "surprise", "disgust", "trust", "love"]
TAGS = ["O", "B-PER", "B-LOC", ","]
SETS = [[at for at in range(8) if _random.random() < 0.4] for _ in SOURCE]
TAGGED = [_random.choices(range(4), [6, 1, 1, 1], k=len(line.split())) for line in SOURCE]
GOLD = {
    "multilabel": [",".join(EMOTIONS[at] for at in row) for row in SETS],
    "tagging": [" ".join(TAGS[at] for at in row) for row in TAGGED],
}
FORMS_OF_SETS = {
    "marks": [int(1 in row) for row in SETS],
    "words": ["no" if 2 in row else "yes" for row in SETS],
    "intensity": [(3 in row) * _random.randint(1, 3) for row in SETS],
    "corrected": [int((1 in row) != (at == 0)) for at, row in enumerate(SETS)],
    "anger": [round((0 in row) / 2 + _random.random() / 2, 3) for row in SETS],
    "numbers": SETS,
    "vector": [[int(at in row) for at in range(8)] for row in SETS],
    "reversed": ["|".join(EMOTIONS[at].upper() for at in row[::-1]) for row in SETS],
    "object": [{name: at in row for at, name in enumerate(EMOTIONS)} for row in SETS],
}
FORMS_OF_TAGS = {
    "numbers": TAGGED,
    "packed": [",".join(map(str, row)) for row in TAGGED],
    "printed": [str([TAGS[at].lower() for at in row]) for row in TAGGED],
    "inline": [" ".join(f"w{_random.random()}/T{at}" for at in row) for row in TAGGED],
    "spans": [[{"at": i, "type": TAGS[at]} for i, at in enumerate(row) if at] for row in TAGGED],
}
HARMLESS = {
    "tweet": SOURCE,
    "tokens": [line.split() for line in SOURCE],
    "is_reply": [_random.randint(0, 1) for _ in SOURCE],
    "topics": [_random.sample(range(6), 2) for _ in SOURCE],
    "pos": [[_random.randint(0, 5) for _ in row] for row in TAGGED],
}


def json_lines(**columns):
    rows = zip(*columns.values(), strict=True)
    return [json.dumps(dict(zip(columns, row, strict=True))) for row in rows]


def load(world, kind, columns, **settings):
    ids = [f"i{at}" for at in range(len(SOURCE))]
    files = {
        "g.jsonl": json_lines(id=ids, labels=GOLD[kind]),
        "s.jsonl": json_lines(id=ids, text=SOURCE, **columns),
    }
    task = {"slug": "de-en", "kind": kind, "references": "g.jsonl", "source": "s.jsonl"}
    world.load(tasks=[task | settings], files=files)
    return files["s.jsonl"]


def rows_of(response):
    return list(csv.reader(io.StringIO(response.text)))


@pytest.mark.parametrize(
    ("kind", "name"),
    [*(("multilabel", x) for x in FORMS_OF_SETS), *(("tagging", x) for x in FORMS_OF_TAGS)],
)
def test_no_form_of_label_sets_or_tags_goes_out_or_can_be_picked(world, client, kind, name):
    columns = {name: (FORMS_OF_SETS if kind == "multilabel" else FORMS_OF_TAGS)[name]}
    load(world, kind, columns)
    assert rows_of(client.get(f"{BOARD}files/source"))[0] == ["id", "text"]
    with pytest.raises(InputError, match="gives the gold away"):
        load(world, kind, columns, source_columns=["text", name])


@pytest.mark.parametrize("kind", GOLD)
def test_inputs_that_look_like_sets_or_tags_go_out(world, client, kind):
    source = load(world, kind, HARMLESS)
    assert client.get(f"{BOARD}files/source").text.splitlines() == source


def downloaded(world, client, source):
    task = {"slug": "de-en", "references": "ref.txt", "source": source.name}
    world.load(tasks=[task], files={source.name: source.data})
    return client.get(f"{BOARD}files/source")


@pytest.mark.parametrize("start", [0, 1], ids=["with ids", "without"])
def test_a_workbook_goes_out_as_a_table_of_what_was_read(world, client, start):
    rows = [["id", "text", "topic"], *([f"i{at}", x, "two\nlines"] for at, x in enumerate(SOURCE))]
    rows = [row[start:] for row in rows]
    book, data = openpyxl.Workbook(), io.BytesIO()
    key = book.create_sheet("key")
    key.sheet_state = "hidden"
    key.append(REFERENCE)
    for row in rows:
        book.active.append(row)
    book.active["B2"].comment = Comment(REFERENCE[0], "us")
    book.save(data)
    assert rows_of(downloaded(world, client, File("s.xlsx", data.getvalue()))) == rows


def _documents(**further):
    return as_bytes(json_lines(doc_id=list(map(str, range(60))), src_text=SOURCE, **further))


def _xml(comment):
    segments = "".join(f"<seg>{line}</seg>" for line in SOURCE)
    return f'<dataset><doc id="d"><src>{segments}</src></doc><!--{comment}--></dataset>'.encode()


SECRET = REFERENCE[0]
_ROWS = [(f"i{at}", line) for at, line in enumerate(SOURCE)]
WITH_A_SECRET = [
    table_file("title.csv", [[SECRET], ["id", "text"], *_ROWS]),
    table_file("index.csv", [["", "id", "text"], *([SECRET, *row] for row in _ROWS)]),
    zip_file("s.zip", File("s.txt", as_bytes(SOURCE)), File(".key.txt", SECRET.encode())),
    File("s.trn", as_bytes([f";; {SECRET}", *(f"{line} ({key})" for key, line in _ROWS)])),
    File("s.jsonl", _documents(tgt_text=REFERENCE)),
    File("s.xml", _xml(SECRET)),
]


@pytest.mark.parametrize("source", WITH_A_SECRET, ids=lambda file: file.name)
def test_what_was_not_read_stays_behind(world, client, source):
    text = downloaded(world, client, source).text
    assert SOURCE[0] in text
    assert SECRET not in text


def test_wmts_source_keeps_its_prompts(world, client):
    source = File("s.jsonl", _documents(prompt_instruction=["Translate."] * 60))
    assert downloaded(world, client, source).content == source.data


def test_tag_numbers_restate_a_gold_that_is_written_as_lists():
    gold = [json.dumps([TAGS[at] for at in row], separators=(",", ":")) for row in TAGGED]
    assert restates("numbers", [" ".join(map(str, row)) for row in TAGGED], gold, "tagging")
    assert not restates("words", [" ".join("a" * len(row)) for row in TAGGED], gold, "tagging")
