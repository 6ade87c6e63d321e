"""Heavy files are read in a child process, with the results and refusals of light ones."""

import gzip
import time
from random import Random
from threading import BoundedSemaphore

import pytest
from django.db import connection

from leaderboard.errors import TooLargeError
from leaderboard.exchange.campaign_sources import from_upload
from leaderboard.models import Submission
from leaderboard.web import child, heavy_files
from scoring import InputError
from scoring.readers.files import File
from tests.files import text_file, zip_file
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.world import API, FAIR, GOOD, REFERENCE, as_bytes, upload, work

# Blank lines at the end change nothing but the weight.
PADDING = [""] * 200_000


@pytest.fixture
def children(monkeypatch):
    """For each child that was started, how many transactions were open."""
    started = []

    def call(*arguments, **options):
        started.append(len(connection.atomic_blocks))
        return child.call_in_child(*arguments, **options)

    monkeypatch.setattr(heavy_files, "call_in_child", call)
    return started


def test_a_heavy_output_is_read_like_a_light_one(world, children):
    member = world.load().member("a")
    light = member.submit(GOOD)
    assert not children
    packed = gzip.compress(as_bytes(GOOD + PADDING))
    heavy = member.submit(packed, file="out.txt.gz")
    assert (heavy.text_digest, len(children)) == (light.text_digest, 1)
    assert member.get(f"{heavy.get_absolute_url()}files/upload").content == packed
    assert member.get(f"{heavy.get_absolute_url()}files/output").content == as_bytes(GOOD)
    refusal = member.send([*GOOD, "One too many.", *PADDING], f"{API}/validate")
    assert (refusal.status_code, len(children)) == (400, 2)
    assert "It has 61 lines" in refusal.json()["detail"]


def test_a_heavy_bundle_is_previewed_and_confirmed(world, children):
    member = world.load().member("a")
    # It does not pack, and so is staged in several pieces.
    paper = File("paper.pdf", Random(1).randbytes(5 * 10**6))
    bundle = zip_file("all.zip", text_file("de-en.txt", GOOD + PADDING), paper)
    preview = member.post("/campaigns/cup/submit/", {"file": upload(bundle.data, bundle.name)})
    member.post("/campaigns/cup/submit/", {"confirm": preview.context["staged"], "nonce": "n"})
    work()
    assert (Submission.objects.scored().get().member, len(children)) == ("de-en.txt", 2)


def test_an_organizers_output_is_read_once_and_before_any_lock(shared_world, children):
    world = shared_world.load()
    team = world.member("a").team
    fields = {"task": world.task.pk, "team": team.pk, "name": "Late"}
    saved(world.organizer, f"{ADMIN}/submission/add/", **fields, file=upload(GOOD + PADDING))
    work()
    assert (Submission.objects.scored().get().name, children) == ("Late", [0])


def test_a_heavy_test_set_and_its_systems(shared_world, children, settings):
    world = shared_world
    organizer, address = world.load().organizer, change(world.task)
    files = {"references": upload(FAIR + PADDING), "systems": upload(GOOD + PADDING, "Ours.txt")}
    saved(organizer, address, **files)
    assert (world.task.versions.latest("number").facts["segments"], children) == (60, [0, 0])
    assert Submission.objects.get().name == "Ours"
    settings.READ_MEGABYTES = 5
    refusal = resubmit(organizer, address, references=upload(REFERENCE + PADDING))
    assert "more than the limit of 5 MB of memory" in problems(refusal)


def test_while_every_place_is_taken_only_light_files_are_read(world, monkeypatch):
    member = world.load().member("a")
    monkeypatch.setattr(heavy_files, "_places", places := BoundedSemaphore(1))
    with places:
        for content in (GOOD + PADDING, b"\n" * (heavy_files.LIGHT_BYTES + 1)):
            response = member.send(content)
            assert (response.status_code, response["Retry-After"]) == (503, "10")
            assert "try again" in response.json()["detail"]
        assert member.send(GOOD).status_code == 201
    assert member.send(FAIR + PADDING).status_code == 201
    assert places.acquire(blocking=False)


def test_a_child_is_ended_at_its_limits(settings):
    with pytest.raises(TooLargeError, match="100 MB of text"):
        child.call_in_child(bytes, settings.LIMITS.file_bytes + 1)
    with pytest.raises(RuntimeError, match="ended with 1"):
        child.call_in_child(int, "a fault")
    settings.READ_SECONDS = 1
    with pytest.raises(TooLargeError, match="limit of 1 seconds"):
        child.call_in_child(time.sleep, 600)


def test_a_campaigns_zip_unpacks_no_further_than_any_other():
    table = text_file("campaign.toml", ['slug = "cup"'])
    inner = File("ref.txt.gz", gzip.compress(b"a\n" * 900_000))
    files = [inner._replace(name=f"{at}.txt.gz") for at in range(3)]
    source = from_upload(zip_file("cup.zip", table, *files))
    for _ in range(3):
        assert source.file("0.txt.gz") == files[0]
    with pytest.raises(InputError, match="limit for a packed file of its size"):
        source.files("*.gz")
    with pytest.raises(InputError, match="more than 32 MB"):
        from_upload(zip_file("cup.zip", table, File("ref.txt", bytes(33 * 10**6))))


def test_a_light_file_that_would_be_slow_to_normalize_is_refused(world):
    member = world.load(task={"nfc": True}).member("a")
    response = member.send(["a" + "\u0315\u0301\u0316" * 16_000, *GOOD[1:]])
    assert "limit of 100 combining marks" in response.json()["detail"]
