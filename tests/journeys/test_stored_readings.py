"""Stored files that are now refused or read differently keep their scores until settled."""

import json
import shutil

import pytest

from tests.journeys.test_stored_data import STORED
from tests.servers import Site

AS_FIRST_SCORED = {
    "refused": {"results": 81},
    "different": {"pred": 100},
    "outputs": {"same": 16, "different": 97, "plain": 112},
    "column": {"same": 100, "refused": 100},
    "judged": {"Alder": 66, "Birch": 26, "Cedar": 26},
    "sound": {"pred": 83},
}


@pytest.fixture(scope="module")
def seen():
    with Site() as site:
        shutil.unpack_archive(STORED / "misread.zip", site.folder / "data")
        site.run("migrate")
        printed = site.python("from tests.journeys.settling_steps import main; main()")
        # Mail is printed before it.
        return json.loads(printed.splitlines()[-1])


def test_every_board_stays_as_it_was(seen):
    assert seen["before"] == seen["upgraded"] == AS_FIRST_SCORED


def test_the_dashboard_names_each_cause(seen):
    causes = ["may be a header", "now has 6 items, and had 3", "read differently"]
    causes += ["'Target', 'Predicted Target'", "mqm.tsv"]
    for notice, cause in zip(seen["notices"], causes, strict=True):
        assert cause in notice
        assert ("import it again" if cause == "mqm.tsv" else "with a new version") in notice
        assert "same (" not in notice


def test_no_upload_is_scored_against_another_reading_of_the_test_set(seen):
    (early_status, early_detail), (accepted, _) = seen["early uploads"]
    ((task, failure),) = seen["failed"]
    assert (early_status, accepted, task, seen["upload"][0]) == (409, 201, "different", 403)
    for message in (early_detail, failure, seen["upload"][1]):
        assert "no longer read as it was" in message


def test_text_is_shown_only_beside_the_scores_that_it_gave(seen):
    assert seen["pairs"] == {"plain": True, "different": False}


def test_a_new_version_settles_it(seen):
    assert seen["settled"] == AS_FIRST_SCORED | {
        "refused": {"results": 66},
        "different": {"pred": 67, "new": 67},
        "outputs": {"same": 16, "different": 16, "plain": 112},
        "column": {"refused": 50},
    }
    assert seen["human before its import"] != seen["human"]
    assert seen["human"][0]["score"] == pytest.approx(-1.0083333)
    assert seen["notices after"] == []
    assert seen["versions"] == dict.fromkeys(AS_FIRST_SCORED, 2) | {"judged": 1, "sound": 1}
