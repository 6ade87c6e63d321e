"""Which submissions stand, and which of them is a team's entry, is the same everywhere."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import html

from scoring import Scorer
from tests import needs
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import API, FAIR, GOOD, POOR, systems, work

JUDGMENTS = {"j.csv": (needs.DEMO / "de-en/judgments.csv").read_bytes()}


def failing(member, monkeypatch, **fields):
    def fail(self, spec, output):
        raise ValueError

    with monkeypatch.context() as patch:
        patch.setattr(Scorer, "score_one", fail)
        return member.submit(FAIR, name="failed", **fields)


def primaries(member):
    listed = member.get(f"{API}/submissions?own=true").json()["submissions"]
    return [each["name"] for each in listed if each["primary"]]


@pytest.fixture
def member(world):
    person = world.load().member("a")
    person.submit(GOOD, name="chosen", primary="true")
    person.submit(POOR, name="experiment")
    return person


def test_a_primary_that_fails_leaves_the_earlier_one(world, member, monkeypatch, client):
    failed = failing(member, monkeypatch, primary="true")
    assert list(systems(client)) == primaries(member) == ["chosen"]
    assert member.act(failed, "primary").status_code == 403
    world.step("retry")
    assert list(systems(client)) == primaries(member) == ["failed"]


def test_so_does_one_that_is_still_queued(member, client):
    member.send(FAIR, name="queued", primary="true")
    assert list(systems(client)) == ["chosen"]
    work()
    assert list(systems(client)) == ["queued"]


def test_and_one_that_is_disqualified(world, member, client):
    barred = member.submit(FAIR, name="barred", primary="true")
    saved(world.organizer, change(barred), disqualified="Late.")
    assert list(systems(client)) == primaries(member) == ["chosen"]


def test_an_organizer_can_take_every_pick_back(world, member, client):
    second = member.submit(FAIR, name="second", primary="true")
    member.submit(POOR, name="latest")
    saved(world.organizer, change(second), primary=None)
    assert (list(systems(client)), primaries(member)) == (["latest"], [])


def test_the_admin_says_which_are_on_the_board(world, member, monkeypatch):
    member.act(member.submit(name="gone"), "withdraw")
    failing(member, monkeypatch)
    world.load({"submissions": [{"file": "poor.txt", "baseline": True}]})
    rows = html.fromstring(world.organizer.get(f"{ADMIN}/submission/").content).xpath("//tbody/tr")
    said = {row[0].text_content(): row[-1].text_content() for row in rows}
    assert said == {
        "poor": "yes",
        "chosen": "yes",
        "experiment": "no: contrastive",
        "gone": "no: withdrawn",
        "failed": "no: not scored",
    }
    assert set(systems(world.organizer)) == {"poor", "chosen"}


def judged(world):
    world.load({"judgments": [{"file": "j.csv"}]}, JUDGMENTS)
    return [each["name"] for each in world.organizer.get(f"{API}/human").json()["systems"]]


def test_judgments_go_to_the_submission_that_stands(world):
    member = world.load().member("a")
    standing = member.submit(GOOD, name="Kestrel")
    saved(world.organizer, change(member.submit(FAIR, name="Kestrel")), disqualified="Late.")
    assert "Kestrel" in judged(world)
    assert world.task.judgment_files.get().applied["names"]["Kestrel"] == standing.pk


@pytest.mark.parametrize("field", [{"disqualified": "Late."}, {"withdrawn": "on"}])
def test_a_system_that_left_the_board_does_not_return_through_its_judgments(world, field):
    submission = world.load().member("a").submit(name="Kestrel")
    saved(world.organizer, change(submission), **field)
    assert "Kestrel" not in judged(world)


def test_the_test_suites_are_those_of_the_standing_submissions_scored_or_not(world):
    parts = '<src><seg id="1">a</seg></src><ref><seg id="1">b</seg></ref>'
    gold = f'<dataset><doc id="a">{parts}</doc><doc id="b" testsuite="s">{parts}</doc></dataset>'
    world.load(tasks=[{"slug": "de-en", "references": ["t.xml"]}], files={"t.xml": [gold]})
    member = world.member("a")
    saved(world.organizer, change(member.submit(["x", "y"], name="barred")), disqualified="Late.")
    member.send(["x", "z"], name="queued")
    archive = world.organizer.get(f"{ADMIN}/task/{world.task.pk}/suites.zip").content
    names = [name for name in ZipFile(BytesIO(archive)).namelist() if "systems" in name]
    assert [name.split("/")[-1].split(".")[0] for name in names] == ["queued"]


def test_the_organizer_is_told_if_a_judged_submission_leaves_and_its_namesake_stays(world):
    member = world.load().member("a")
    member.submit(GOOD, name="Kestrel")
    later = member.submit(FAIR, name="Kestrel")
    judged(world)
    saved(world.organizer, change(later), disqualified="Late.")
    dashboard = f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/"
    assert f"({later.key}) has left the board" in world.organizer.get(dashboard).text
    saved(world.organizer, change(world.task.judgment_files.get()), **{"import": "yes"})
    work()
    assert "Kestrel" in judged(world)
    assert "has left the board" not in world.organizer.get(dashboard).text


def test_a_campaign_file_moves_the_primary(world, client):
    def entry_with(*marks):
        pairs = zip(("good.txt", "fair.txt", "poor.txt"), marks, strict=True)
        world.load({"submissions": [{"file": file, "team": "one", **mark} for file, mark in pairs]})
        return list(systems(client))

    assert entry_with({"primary": True}, {}, {}) == ["good"]
    assert entry_with({}, {"primary": True}, {}) == ["fair"]
    assert entry_with({}, {"primary": False}, {}) == ["poor"]
