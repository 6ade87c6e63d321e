"""Small model-written files, in shapes that people report, each with its right result.

A case with `otherwise` is ambiguous: it is refused or warned of, and `with` settles it.
"""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scoring import InputError
from scoring.cli.commands import app

CASES = {
    path.parent.name: path for path in sorted(Path(__file__).parent.glob("reported/*/case.json"))
}
# For each case that is not simply right, the words that name its cause.
CAUSES = {
    "chinese-no-language": "language",
    "csv-language-headings": "--header",
    "fairseq-h-lines": "fairseq",
    "glue-mrpc-dev": "'Quality', '#1 ID'",
    "headerless-id-label-text": "--column reference",
    "kaggle-true-false": "No line holds a label",
    "kaldi-text": "--input-format kaldi",
    "marian-one-best": "Marian",
    "multilabel-columns": "--multilabel",
    "nllb-special-tokens": "</s>",
    "output-keeps-the-gold-column": "'Target', 'Predicted Target'",
    "qe-word-tags": "--tags",
    "snli-no-gold": "--unlabelled -",
    "tab-separated-references": "several references",
    "thousands-commas": "thousands",
}


def run(*arguments):
    return CliRunner().invoke(app, [*arguments, "--format", "json"], catch_exceptions=False)


def figures(result):
    document = json.loads(result.stdout)
    reported = {spec: score["value"] for spec, score in document["systems"][0]["scores"].items()}
    for row in document.get("correlations", ()):
        reported[f"{row['metric']} {row['level']} {row['statistic']}"] = row["value"]
    judged = document.get("human", {}).get("systems", ())
    return reported | {"human": {system["name"]: system["score"] for system in judged}}


def test_every_case_is_here():
    assert len(CASES) == 40


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_right_result_or_names_the_cause(name, monkeypatch):
    case = json.loads(CASES[name].read_text("utf-8"))
    monkeypatch.chdir(CASES[name].parent)
    assert (name in CAUSES) == ("otherwise" in case)
    if case.get("otherwise") == "refused":
        with pytest.raises(InputError) as refusal:
            run(*case["command"])
        assert CAUSES[name] in str(refusal.value)
    elif case.get("otherwise") == "warned":
        warnings = [line for line in run(*case["command"]).stderr.splitlines() if "warning" in line]
        assert CAUSES[name] in "".join(warnings)
    if "with" in case or "otherwise" not in case:
        reported = figures(run(*case["command"], *case.get("with", ())))
        for key, expected in case["expect"].items():
            assert reported[key] == pytest.approx(expected, abs=1e-6)


def test_references_with_tabs_are_read_as_two_when_named(monkeypatch):
    path = CASES["tab-separated-references"]
    case = json.loads(path.read_text("utf-8"))
    monkeypatch.chdir(path.parent)
    reported = figures(run(*case["command"], "--column", "reference=1", "--column", "reference=2"))
    assert {key: reported[key] for key in case["expect"]} == pytest.approx(case["expect"])


def test_the_reading_is_shown_unless_it_is_to_be_quiet(monkeypatch):
    monkeypatch.chdir(CASES["afrisenti-id-tweet-label"].parent)
    command = ["score", "-r", "gold.tsv", "-m", "accuracy", "pred.tsv"]
    result = run(*command)
    assert "read pred.tsv as TSV, 30 items; columns: id from 'ID', output from" in result.stderr
    gold, output = json.loads(result.stdout)["readings"]
    assert gold["columns"] == {"id": ["ID"], "reference": ["label"]}
    assert (output["joined"], output["first_item"]) == ("by id", "neutral")
    assert run(*command, "--quiet").stderr == ""
