import json
import random
import tracemalloc

import pytest

from scoring.errors import InputError
from scoring.readers import json_rows as module
from scoring.readers.json_rows import ROW_CHARACTERS, json_rows
from scoring.readers.limits import DEFAULT_LIMITS, Limits


def rows(text, limits=DEFAULT_LIMITS, **options):
    return list(json_rows(text, limits, **options))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('{"a": 1}\n\n{"a": 2}', [1, 3]),
        ('{"a": 1}\r\n{"a": 2}\r\n', [1, 2]),
        ('[{"a": 1}, {"a": 2}]', [1, 1]),
        ('\n[\n {"a": 1},\n {\n  "a": 2\n }\n]\n', [3, 4]),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', [1, 4]),
    ],
)
def test_objects_come_with_their_first_line(text, lines):
    assert rows(text) == list(zip(lines, [{"a": 1}, {"a": 2}], strict=True))


@pytest.mark.parametrize("text", ["", " \n", "[ ]"])
def test_no_rows(text):
    assert rows(text) == []


def test_numbers_may_stay_as_typed():
    parsed = rows('{"a": 1.50, "b": [1e3, -0, NaN], "c": true}', numbers_as_text=True)
    assert parsed == [(1, {"a": "1.50", "b": ["1e3", "-0", "NaN"], "c": True})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{}\n{"a": }\n{}', "line 2 is not JSON"),
        ('{}\n{"a": "b', "line 2 is not JSON"),
        ("{}\n[1]", "line 2 is not an object"),
        ("[{},\n3]", "line 2 is not an object"),
        ("[{}\n{}]", "line 2 is not JSON"),
        ("[{},\n]", "line 2 is not JSON"),
        ("[{}", "ends before the array is closed"),
        ("[{}]\n{}", "line 2 goes on after"),
        ('{}\n{"a": {"b": 1, "b": 2}}', "line 2 gives the key 'b' twice"),
        pytest.param('{"a":' + "[" * 100_000, "line 1 is nested deeper", id="deep"),
        pytest.param('{"a":' + "1" * 5000 + "}", "too many digits", id="digits"),
    ],
)
def test_refusals_name_the_line(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)


def test_too_many_rows():
    assert len(rows("{}" * 3, Limits(segments=3))) == 3
    with pytest.raises(InputError, match="limit of 3 rows"):
        rows("{}" * 4, Limits(segments=3))


@pytest.mark.parametrize(("start", "piece", "end"), [("[", "[],", "0]"), ('"', "abc", '"')])
def test_a_long_row_is_refused_before_it_is_built(start, piece, end):
    text = '{}\n{"a":' + start + piece * 5 * ROW_CHARACTERS + end + "}"
    tracemalloc.start()
    with pytest.raises(InputError, match="line 2 starts a row that is too long"):
        rows(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * ROW_CHARACTERS


def test_the_window_never_cuts_a_row_that_fits(monkeypatch):
    monkeypatch.setattr(module, "ROW_CHARACTERS", 80)
    chance = random.Random(1)
    for _ in range(300):
        given = [{"a": [True, "é😀" * chance.randrange(5), -1.5]} for _ in range(6)]
        lines = [json.dumps(row) for row in given]
        text = chance.choice(["\n".join(lines), json.dumps(given)])
        if max(map(len, lines)) <= 80:
            assert [row for _, row in rows(text)] == given
        else:
            with pytest.raises(InputError, match="too long"):
                rows(text)
