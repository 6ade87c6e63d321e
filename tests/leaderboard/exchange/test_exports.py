"""An export waits for its results, and says what became of it."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from leaderboard.jobs import queue
from leaderboard.jobs.performing import perform
from leaderboard.models import Job, Snapshot
from tests.files import text_file, zip_file
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import FAIR, GOOD, POOR, REFERENCE, claim, in_days, upload, work


def ask(world, kind):
    address = f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/"
    return world.organizer.post(address, {"step": kind, "confirmed": "yes"}, follow=True)


def exported(world, client, kind):
    if kind == "freeze":
        return client.get("/campaigns/cup/results/1/1.csv").text
    run = Job.objects.get(kind=kind)
    data = b"".join(world.organizer.get(f"{ADMIN}/campaign/{run.campaign_id}/exports/{run.pk}/"))
    archive = ZipFile(BytesIO(data))
    return "".join(archive.read(name).decode() for name in archive.namelist() if "ranking" in name)


@pytest.mark.parametrize("kind", ["freeze", "package", "archive"])
def test_an_export_holds_the_systems_that_were_just_added(world, client, kind):
    files = [upload(GOOD, "Kestrel.txt"), upload(FAIR, "Plover.txt"), upload(POOR, "Wren.txt")]
    saved(world.load({"systems": ["good.txt"]}).organizer, change(world.task), systems=files)
    # Another machine has one of them, and is slow.
    slow = claim(submission__name="Wren")
    ask(world, kind)
    work()
    assert "Results still to come: 1." in ask(world, kind).text
    perform(slow)
    Job.objects.update(not_before=in_days(-1))
    work()
    text = exported(world, client, kind)
    assert [name in text for name in ("Kestrel", "Plover", "Wren")] == [True] * 3


def test_it_waits_neither_for_a_version_under_review_nor_for_later_uploads(world):
    member = world.load({"systems": ["good.txt"]}).member("a")
    saved(world.organizer, change(world.task), references=upload(POOR))
    ask(world, "freeze")
    member.send()
    perform(claim(kind="freeze"))
    assert Snapshot.objects.count() == 1


def test_a_freeze_that_fails_is_never_called_done(world):
    page = ask(world.load(), "freeze")
    assert "done" not in page.text
    work()
    assert "Failed: Visitors see no results" in world.organizer.get(page.request["PATH_INFO"]).text


def test_it_waits_for_an_import_and_for_what_that_brings(world, client):
    lines = ['slug = "cup"', "[[tasks]]", 'slug = "de-en"', 'references = "r"', 'systems = "Wren"']
    files = text_file("campaign.toml", lines), text_file("r", REFERENCE), text_file("Wren", POOR)
    package = zip_file("c.zip", *files)
    world.load({"systems": ["good.txt"], "source": [], "documents": [], "source_language": ""})
    saved(world.organizer, f"{ADMIN}/campaign/import/", file=upload(package.data, package.name))
    ask(world, "freeze")
    for _ in range(2):
        work()
        Job.objects.update(not_before=in_days(-1))
    assert "Wren" in exported(world, client, "freeze")


def test_it_waits_for_an_upgrade_but_not_for_a_withdrawn_upload(world):
    member = world.load({"systems": ["good.txt"]}).member("a")
    member.send()
    member.act(member.team.submissions.get(), "withdraw")
    ask(world, "freeze")
    version = world.task.versions.get()
    queue.enqueue("upgrade", campaign=world.campaign, task=world.task, version=version)
    for kind, frozen in (("freeze", 0), ("upgrade", 0), ("freeze", 1)):
        Job.objects.update(not_before=in_days(-1))
        perform(claim(kind=kind))
        assert Snapshot.objects.count() == frozen
