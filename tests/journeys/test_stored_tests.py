"""The first release's boards of few documents get the right tests, with no act of anyone's."""

import json
import shutil

import pytest

import scoring
from scoring.human.outside import outside_metric, outside_score
from tests import needs
from tests.servers import Site

STORED = needs.ROOT / "tests" / "stored" / "format-1"
ANSWERS = json.loads((STORED / "answers.json").read_text())
STORED_SYSTEMS = ("Kestrel", "Heron", "Plover", "Word-by-word")
# One is uploaded before the upgrade's run, one between two of its turns, and one after it.
UPLOADS = ("Wren", "Magpie", "Wagtail")
ROWS = {"": range(60), "domain=a": range(24), "domain=b": range(24, 60)}


def lines(name):
    return (needs.DEMO / "de-en" / f"{name}.txt").read_text().splitlines()


@pytest.fixture(scope="module")
def stages():
    uploads = {name: lines(f"systems/{name}") for name in UPLOADS}
    with Site() as site:
        shutil.unpack_archive(STORED / "site.zip", site.folder / "data")
        site.run("migrate")
        code = (
            f"from tests.journeys.upgrade_steps import main; main({ANSWERS['tokens']}, {uploads})"
        )
        return json.loads(site.python(code))


def in_the_library(rows):
    """The task as `make.py` set it up."""
    scorer, outside = (
        scoring.Scorer([lines("reference")], language="en"),
        outside_metric("Outside", True),
    )
    own = {name: scorer.score(lines(f"systems/{name}")) for name in (*STORED_SYSTEMS, *UPLOADS)}
    imported = {
        name: {
            "Outside": outside_score(
                outside, [round(line * (at + 3) % 17 / 17 - at / 4, 3) for line in range(1, 61)]
            )
        }
        for at, name in enumerate(STORED_SYSTEMS[:3])
    }
    documents = [str(at // 3) for at in range(60)]
    return [
        scoring.compare(scores, documents, rows=rows, unit="document", samples=100)
        for scores in (own, imported)
    ]


@pytest.mark.parametrize("subset", ROWS)
def test_old_and_new_systems_are_tested_as_in_the_library(stages, subset):
    shown = stages["after"][subset]
    pairs = {(each["metric"], each["a"], each["b"]): each for each in shown["pairs"]}
    scores = {each["name"]: each["scores"] for each in shown["systems"]}
    for comparison in in_the_library(ROWS[subset]):
        for metric in comparison.rankings:
            for pair in comparison.pairs(metric):
                assert pairs[pair[:3]] == pytest.approx(pair._asdict())
            for name, standings in comparison.systems().items():
                assert scores[name][metric]["ci"] == pytest.approx(standings[metric].ci)
    assert any(each["significant"] for each in shown["pairs"] if each["metric"] == "bleu")
    assert "jackknife" in shown["page"]
    assert stages["unfinished"] == 0


@pytest.mark.parametrize("stage", ["before", "amid"])
def test_until_then_the_scores_are_shown_and_no_old_test(stages, stage):
    for subset in ROWS:
        shown = stages[stage][subset]
        assert "are being redone" in shown["page"]
        assert "80% power" not in shown["page"]
        assert {(each["p"], each["significant"]) for each in shown["pairs"]} == {(None, None)}
        after = {each["name"]: each["scores"] for each in stages["after"][subset]["systems"]}
        for system in shown["systems"]:
            for metric, score in system["scores"].items():
                assert (score["value"], score["ci"]) == (
                    after[system["name"]][metric]["value"],
                    None,
                )
    assert stages[stage]["pair"]["verdict"].endswith("was not tested.")
    assert stages[stage]["many units"] == ANSWERS["pairs"]
