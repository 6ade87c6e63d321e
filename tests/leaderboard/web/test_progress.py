"""The steps that the admin reports while it reads files, and who may read them."""

from threading import Event

import pytest
from django.db import OperationalError, connection
from django.test import Client, RequestFactory

from leaderboard.models import Submission
from leaderboard.submissions import checks
from leaderboard.tasks import examining
from leaderboard.web import progress
from leaderboard.web.progress import ProgressWriter, Step
from tests.files import text_file, zip_file
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.world import FAIR, GOOD, POOR, Person, upload
from tests.servers import eventually

ID = "0123456789abcdef" * 2
# Blank lines at the end make a file heavy, so that a child process reads it.
WEIGHTS = pytest.mark.parametrize("padding", [[], [""] * 200_000], ids=["light", "heavy"])
BEFORE_THE_SYSTEMS = ["Checking the form", "Reading the test set", "Preparing the metrics"]


@pytest.fixture
def steps(monkeypatch):
    """The text of each step that was reported, without immediate repeats."""
    texts = []
    report = ProgressWriter.report

    def note(writer, step):
        if texts[-1:] != [str(step)]:
            texts.append(str(step))
        report(writer, step)

    monkeypatch.setattr(ProgressWriter, "report", note)
    return texts


def latest(client, progress_id=ID):
    return client.get("/admin/progress/", {"_progress": progress_id}).json().get("text")


def as_xml(systems):
    def segments(lines):
        return "".join(f'<seg id="{at}">{line}</seg>' for at, line in enumerate(lines, start=1))

    outputs = "".join(f'<hyp system="{name}">{segments(GOOD)}</hyp>' for name in systems)
    texts = f"<src>{segments(POOR)}</src><ref>{segments(FAIR)}</ref>{outputs}"
    return f'<dataset><doc id="d">{texts}</doc></dataset>'


@WEIGHTS
def test_files_and_the_members_of_a_zip_are_one_series(world, steps, padding):
    archive = zip_file("two.zip", text_file("B.txt", FAIR + padding), text_file("C.txt", POOR))
    systems = [upload(GOOD, "A.txt"), upload(archive.data, archive.name), upload(GOOD, "D.txt")]
    references = upload(FAIR + padding)
    saved(world.load().organizer, change(world.task), references=references, systems=systems)
    assert steps == [
        *BEFORE_THE_SYSTEMS,
        "Checking system 1 of 3: A",
        "Checking system 2 of 3: two",
        "Checking system 2 of 4: B",
        "Checking system 3 of 4: C",
        "Checking system 4 of 4: D",
        "Saving",
    ]


@WEIGHTS
def test_each_system_of_one_xml_file_is_named(world, steps, padding):
    world.load(task={"documents": []})
    references = upload([as_xml([])], "gold.xml")
    systems = upload([as_xml(["A", "B"]), *padding], "all.xml")
    saved(world.organizer, change(world.task), references=references, systems=systems)
    assert steps == [
        *BEFORE_THE_SYSTEMS,
        "Reading the systems: all.xml",
        "Checking system 1 of 2: A",
        "Checking system 2 of 2: B",
        "Saving",
    ]


def test_an_added_submission_has_steps_too(world, steps):
    fields = {"task": world.load().task.pk, "team": world.member("a").team.pk, "name": "Late"}
    saved(world.organizer, f"{ADMIN}/submission/add/", **fields, file=upload(GOOD))
    assert steps[-2:] == ["Checking the output: output.txt", "Saving"]


def test_neither_a_preview_nor_a_refusal_says_saving(world, steps):
    resubmit(world.load().organizer, change(world.task), _preview="yes")
    refusal = resubmit(world.organizer, change(world.task), systems=upload(GOOD[1:]))
    assert "59 lines" in problems(refusal)
    assert "Saving" not in steps
    assert steps.count("Preparing the page") == 2


def test_light_files_are_read_once_and_outside_any_transaction(shared_world, monkeypatch):
    world = shared_world.load()
    in_transaction = []

    def watched(function):
        def call(*arguments):
            in_transaction.append(connection.in_atomic_block)
            return function(*arguments)

        return call

    monkeypatch.setattr(examining, "version_facts", watched(examining.version_facts))
    monkeypatch.setattr(checks, "checked", watched(checks.checked))
    saved(world.organizer, change(world.task), references=upload(FAIR), systems=upload(GOOD))
    assert in_transaction == [False, False]


def test_only_its_own_user_reads_it(shared_world):
    world = shared_world.load()
    saved(world.organizer, change(world.task), title="Renamed", _progress=ID)
    assert latest(world.organizer) == "Saving"
    assert latest(world.organizer, "f" * 32) is None
    assert latest(Person("root", is_superuser=True)) is None
    for outsider in (Client(), world.member("a")):
        assert outsider.get("/admin/progress/", {"_progress": ID}).status_code == 302


def test_a_long_step_is_shown_however_soon_it_began(shared_world):
    organizer = shared_world.load().organizer
    request = RequestFactory().post("/", {"_progress": ID})
    request.user = organizer.user
    with ProgressWriter(request) as writer:
        writer.report(Step("Short"))
        writer.report(Step("Long"))
        eventually(lambda: latest(organizer) == "Long")


@pytest.mark.parametrize(("progress_id", "expected"), [(ID, [False]), ("", []), ("x y" * 99, [])])
def test_a_quick_save_writes_once_at_most(shared_world, monkeypatch, progress_id, expected):
    world = shared_world.load()
    in_transaction = []
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_WRITES", 3600)
    monkeypatch.setattr(
        progress.cache, "set", lambda *_: in_transaction.append(connection.in_atomic_block)
    )
    saved(world.organizer, change(world.task), systems=upload(GOOD), _progress=progress_id)
    assert in_transaction == expected


def test_a_failure_to_write_it_does_not_fail_the_save(shared_world, monkeypatch):
    world = shared_world.load()
    has_failed = Event()
    examine = examining.examine

    class FullCache:
        def set(self, *arguments):
            has_failed.set()
            raise OperationalError("database or disk is full")

    def examine_after_a_failure(task, **options):
        assert has_failed.wait(60)
        return examine(task, **options)

    monkeypatch.setattr(progress, "cache", FullCache())
    monkeypatch.setattr(examining, "examine", examine_after_a_failure)
    saved(world.organizer, change(world.task), systems=upload(GOOD, "Ours.txt"), _progress=ID)
    assert Submission.objects.get().name == "Ours"
