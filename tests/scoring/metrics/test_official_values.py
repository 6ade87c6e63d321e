import json
from pathlib import Path

import pytest

from scoring import InputError, Scorer
from scoring.readers.plain import read_lines
from tests import needs

# mteval and RIBES.py print no more digits than this.
TOLERANCES = {"nist": 1e-4, "ribes": 2e-6}
SMALL_CASES = list(
    map(json.loads, read_lines(Path(__file__).with_name("small-cases.jsonl").read_bytes()))
)


def lines(path):
    return read_lines(path.read_bytes())


@pytest.mark.parametrize("name", ["wmt21-ja-en", "wmt24-en-de", "wmt24-en-ja"])
def test_every_wmt_system_gets_its_official_values(name):
    folder = needs.data(name)
    expected = json.loads(needs.data(f"{name}/expected.json").read_text())
    references = [lines(path) for path in sorted(folder.glob("reference.*.txt"))]
    scorer = Scorer(references, {key for values in expected.values() for key in values}, name[-2:])
    assert len(expected) >= 16
    for system, values in expected.items():
        scores = scorer.score(lines(folder / "systems" / f"{system}.txt"))
        for metric, value in values.items():
            official = pytest.approx(value, abs=TOLERANCES.get(metric, 1e-6))
            assert scores[metric].value == official, (system, metric)


@pytest.mark.parametrize(
    ("task", "metric", "value"),
    [
        ("emoji", "f1", 31.552435),
        ("emotion", "f1", 79.827241),
        ("hate", "f1", 55.471143),
        ("offensive", "f1", 81.550921),
        ("irony", "f1:label=1", 62.477558),
        ("sentiment", "recall", 72.856724),
    ],
)
def test_tweeteval(task, metric, value):
    gold, output = (
        lines(needs.data(f"tweeteval/{task}/{name}.txt")) for name in ("gold", "roberta")
    )
    assert Scorer([gold], [metric]).score(output)[metric].value == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("case", SMALL_CASES, ids=lambda case: case["name"])
def test_small_case(case):
    metric = case["metric"]
    scorer = Scorer(
        [read_lines(text.encode()) for text in case["references"]], [metric], case["language"]
    )
    output = read_lines(case["output"].encode())
    if case["value"] == "refused":
        with pytest.raises(InputError):
            scorer.score(output)
    else:
        expected = pytest.approx(case["value"], abs=TOLERANCES.get(metric, 1e-6))
        assert scorer.score(output)[metric].value == expected
