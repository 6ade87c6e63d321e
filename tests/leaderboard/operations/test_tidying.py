"""What nothing refers to is removed, a day later, and nothing else."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from leaderboard import storage
from leaderboard.jobs import sweeping
from leaderboard.models import Job, Measurement, Output, StoredFile, SubsetScore, TaskVersion
from leaderboard.operations.backups import writing
from leaderboard.operations.tidying import tidy
from leaderboard.results.measuring import Measurer
from leaderboard.submissions import accepting
from tests.leaderboard.forms import Tab, change
from tests.leaderboard.results.test_boards import SYSTEMS, assert_as_in_the_library, in_the_library
from tests.leaderboard.world import (
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    as_bytes,
    systems,
    upload,
    work,
)


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path):
    files = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": files}


def a_day_passes():
    for model in (StoredFile, Measurement, TaskVersion):
        marked = model.objects.filter(unused_since__isnull=False)
        marked.update(unused_since=timezone.now() - timedelta(hours=25))


def tidy_for_days():
    for _ in range(3):
        tidy()
        a_day_passes()
    tidy()


def is_stored(content):
    return storage.digest_of(as_bytes(content)) in storage.stored_digests()


def in_a_thread(function, *arguments):
    def run():
        try:
            return function(*arguments)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def test_a_retired_versions_results_and_files_go_and_the_board_stays(world):
    old = [f"{line} (before)" for line in REFERENCE]
    world.load(SYSTEMS, {"ref.txt": old}).load(SYSTEMS)
    tidy()
    tidy()
    assert (is_stored(old), Measurement.objects.count()) == (True, 12)
    tidy_for_days()
    assert (is_stored(old), Measurement.objects.count(), Output.objects.count()) == (False, 6, 3)
    assert [each.number for each in world.task.versions.all()] == [2]
    assert_as_in_the_library(world.organizer, in_the_library([REFERENCE], ["bleu", "chrf"]))


def test_the_scores_of_an_earlier_seed_go_and_their_statistics_stay(world):
    world.load(SYSTEMS)
    count, measurements = SubsetScore.objects.count(), list(Measurement.objects.order_by("pk"))
    world.load(SYSTEMS | {"seed": 5})
    assert SubsetScore.objects.count() == 2 * count
    tidy_for_days()
    assert (SubsetScore.objects.count(), list(Measurement.objects.order_by("pk"))) == (
        count,
        measurements,
    )
    assert_as_in_the_library(world.organizer, in_the_library([REFERENCE], ["bleu", "chrf"], seed=5))


def test_every_file_that_is_in_use_stays(world):
    ratings = ["system,segment,score", *(f"good,{line},{line}" for line in range(60))]
    world.load(SYSTEMS | {"judgments": [{"file": "j.csv"}]}, {"j.csv": ratings})
    member = world.member("a")
    member.act(member.submit(as_bytes(GOOD[::-1]).replace(b"\n", b"\r\n")), "withdraw")
    for export in ("freeze", "package", "archive"):
        world.step(export)
    world.load(SYSTEMS, {"ref.txt": [f"{line}!" for line in REFERENCE]}, publish=False)
    before = storage.stored_digests(), Measurement.objects.count(), SubsetScore.objects.count()
    tidy_for_days()
    assert before == (
        storage.stored_digests(),
        Measurement.objects.count(),
        SubsetScore.objects.count(),
    )


def test_a_deleted_campaign_leaves_nothing_but_what_the_site_did_not_store(world):
    world.load(SYSTEMS).export("package")
    foreign = storage.digest_of(b"another site's")
    default_storage.save(foreign, ContentFile(b"another site's"))
    # As after an upgrade or a restore.
    StoredFile.objects.all().delete()
    tidy()
    world.campaign.delete()
    tidy_for_days()
    assert set(storage.stored_digests()) == {foreign, storage.digest_of(b"")}
    assert not Measurement.objects.exists()


def test_a_refused_upload_goes(shared_world, monkeypatch):
    def store_while_it_closes(data):
        digest = store(data)
        shared_world.set_task(closed=True)
        return digest

    member, store = shared_world.load().member("a"), storage.store
    Tab(shared_world.organizer, change(shared_world.task)).send(references=upload(FAIR[:9]))
    monkeypatch.setattr(accepting.storage, "store", store_while_it_closes)
    assert member.send(POOR).status_code == 403
    assert (is_stored(FAIR[:9]), is_stored(POOR)) == (True, True)
    tidy_for_days()
    assert (is_stored(FAIR[:9]), is_stored(POOR)) == (False, False)


def test_a_form_whose_kept_files_may_be_gone_says_so(world, monkeypatch):
    address = change(world.load().task)
    refused = Tab(world.organizer, address).send(references=upload(FAIR[:9]))
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    page = Tab(world.organizer, address, refused).send()
    assert (page.status_code, "choose them again" in page.text) == (409, True)


def test_a_file_that_is_stored_again_gets_a_new_day(world):
    storage.store(b"again")
    tidy()
    a_day_passes()
    storage.store(b"again")
    tidy()
    assert is_stored(b"again")


def test_a_file_that_is_uploaded_while_it_is_removed_is_there_afterwards(shared_world, monkeypatch):
    def remove_slowly(digest):
        uploading.append(in_a_thread(member.send, GOOD))
        # Long enough for an upload that does not wait to find the file, and rely on it.
        time.sleep(1)
        remove(digest)

    member, remove, uploading = shared_world.load().member("a"), storage.remove, []
    assert member.token
    storage.store(as_bytes(GOOD))
    tidy()
    a_day_passes()
    monkeypatch.setattr(storage, "remove", remove_slowly)
    tidy()
    assert uploading[0].result().status_code == 201
    assert is_stored(GOOD)


def test_a_measurement_that_is_removed_as_it_is_reused_is_made_again(shared_world, monkeypatch):
    def resample_while_it_goes(self):
        resample(self)
        tidy()

    world, resample = shared_world.load(SYSTEMS), Measurer._resample
    world.task.delete()
    tidy()
    a_day_passes()
    monkeypatch.setattr(Measurer, "_resample", resample_while_it_goes)
    world.load().member("a").submit(GOOD)
    assert [each["scores"]["bleu"]["status"] for each in systems(world.organizer).values()] == [
        "done"
    ]


def test_nothing_goes_while_a_backup_runs(shared_world, monkeypatch, tmp_path):
    def write_files_later(archive, named):
        has_its_rows.set()
        assert may_go_on.wait(60)
        return write_files(archive, named)

    world, write_files = shared_world.load(SYSTEMS), writing._write_files
    has_its_rows, may_go_on = Event(), Event()
    monkeypatch.setattr(writing, "_write_files", write_files_later)
    backup = in_a_thread(writing.back_up, tmp_path / "site.zip")
    try:
        assert has_its_rows.wait(60)
        world.campaign.delete()
        tidy_for_days()
    finally:
        may_go_on.set()
    backup.result()
    assert f"files/{storage.digest_of(as_bytes(GOOD))}" in ZipFile(tmp_path / "site.zip").namelist()
    tidy_for_days()
    assert not is_stored(GOOD)


def test_a_storage_that_refuses_to_delete_stops_nothing(world, monkeypatch):
    storage.store(b"unused")
    monkeypatch.setattr(storage.DurableStorage, "delete", None)
    tidy_for_days()
    assert is_stored(b"unused")
    monkeypatch.undo()
    tidy()
    assert not is_stored(b"unused")


def test_the_sweeper_orders_one_tidying_an_hour(db):
    for hours, count in ((0, 1), (0, 1), (2, 2)):
        Job.objects.update(finished=timezone.now() - timedelta(hours=hours))
        sweeping.sweep()
        sweeping.sweep()
        work()
        assert Job.objects.filter(kind="tidy", status="done").count() == count
