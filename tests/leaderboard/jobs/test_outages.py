"""An outage delays a run. It neither fails it nor counts as a dead worker."""

import errno
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from threading import Event

import pytest
from botocore.config import Config
from django.db import Error, OperationalError, connection, transaction

from leaderboard import storage
from leaderboard.jobs import failures, queue, sweeping, watchdog
from leaderboard.jobs.performing import perform
from leaderboard.models import Job, Result
from scoring import Scorer
from scoring.errors import InputError
from tests.leaderboard.world import claim, in_days, systems, work
from tests.servers import eventually
from tests.stand_ins import Bucket


@pytest.fixture
def bucket(settings, monkeypatch):
    with Bucket() as bucket:
        for name, value in bucket.settings.items():
            monkeypatch.setenv(name, value)
        options = {
            "bucket_name": "board",
            "endpoint_url": bucket.settings["LEADERBOARD_S3_ENDPOINT"],
            "client_config": Config(retries={"max_attempts": 0}, proxies={}),
        }
        files = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": files}
        yield bucket
        bucket.answers.set()


def work_again():
    Job.objects.update(not_before=in_days(-1))
    work()


def state(kind="score"):
    return Job.objects.values_list("status", "strikes").get(kind=kind)


@contextmanager
def writes_refused():
    """On this thread's connection, as by a full disk or a database that has turned read-only."""
    setting = "PRAGMA query_only"
    if connection.vendor == "postgresql":
        setting = "SET default_transaction_read_only"
    connection.cursor().execute(f"{setting} = on")
    try:
        yield
    finally:
        connection.close()


@pytest.mark.parametrize("fault", ["cut", "cut in silence"])
def test_a_cut_download_is_tried_again(bucket, world, client, fault):
    world.load().member("a").send()
    bucket.fault = fault
    work()
    assert (state(), Result.objects.count()) == (("queued", 0), 0)
    bucket.fault = None
    work_again()
    assert len(systems(client)) == 1


def test_a_cut_download_of_an_export_is_a_503(bucket, world):
    world.load({"systems": ["good.txt"]}).export("archive")
    run = Job.objects.get(kind="archive")
    bucket.fault = "cut"
    address = f"/admin/leaderboard/campaign/{world.campaign.pk}/exports/{run.pk}/"
    assert world.organizer.get(address).status_code == 503


def test_an_outage_is_waited_out_however_long_it_lasts(bucket, world):
    world.load({"systems": ["good.txt"]})
    queue.enqueue(Job.Kind.ARCHIVE, campaign=world.campaign, created=in_days(-30))
    bucket.fault = "cut"
    work()
    assert state("archive") == ("queued", 0)
    bucket.fault = None
    work_again()
    assert state("archive") == ("done", 0)


@pytest.mark.parametrize("problem", [None, InputError("It cannot be read.")])
def test_a_worker_hands_its_run_back_when_it_cannot_write(shared_world, monkeypatch, problem):
    def refuse(self, spec, output):
        raise problem

    shared_world.load().member("a").send()
    if problem:
        monkeypatch.setattr(Scorer, "score_one", refuse)
    run = claim()
    # The sweeper, which saw no outage, was the first to write again.
    Job.objects.update(strikes=1)
    with writes_refused(), suppress(Error):
        perform(run)
    eventually(lambda: state() == ("queued", 0), 10)


def test_a_sweeper_that_saw_the_outage_gives_no_strike(shared_world):
    shared_world.load().member("a").send()
    claim()
    Job.objects.update(lease_until=in_days(-1), strikes=failures.MOST_STRIKES - 1)
    # The outage ends when the sweeper connects again.
    with writes_refused():
        assert sweeping.sweep()
    assert not sweeping.sweep(was_cut_off=True)
    assert state() == ("queued", failures.MOST_STRIKES - 1)


def test_a_lease_that_could_not_be_renewed_leaves_no_strike(shared_world, settings, monkeypatch):
    def cut_off(run):
        was_tried.set()
        raise OperationalError

    settings.LEASE_SECONDS, was_tried = 0, Event()
    monkeypatch.setattr(queue, "renew", cut_off)
    shared_world.load().member("a").send()
    with watchdog.watched(claim()):
        assert was_tried.wait(30)
        failures.requeue_abandoned()
        assert state() == ("queued", 1)
    eventually(lambda: state() == ("queued", 0), 10)


def test_waiting_for_the_storage_does_not_use_up_the_time_limit(
    bucket, shared_world, settings, monkeypatch
):
    def fetch():
        with watchdog.watched(run):
            storage.fetch(run.submission.digest)
        connection.close()

    exits = []
    monkeypatch.setattr(watchdog.os, "_exit", exits.append)
    settings.RUN_SECONDS = 4
    shared_world.load().member("a").send()
    run = claim()
    bucket.answers.clear()
    with ThreadPoolExecutor(1) as pool:
        fetching = pool.submit(fetch)
        try:
            time.sleep(settings.RUN_SECONDS + 1)
            assert (state(), exits) == (("running", 0), [])
            monkeypatch.setattr(watchdog, "_LONGEST_WAIT", 0)
            eventually(lambda: exits)
        finally:
            bucket.answers.set()
        fetching.result()
    assert state() == ("queued", 0)


def test_a_full_temporary_folder_delays_a_run(world, monkeypatch):
    def write_a_cache(self, spec, output):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
        try:
            with TemporaryFile() as file:
                file.write(b"compiled code")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    world.load().member("a").send()
    monkeypatch.setattr(Scorer, "score_one", write_a_cache)
    work()
    assert state() == ("queued", 0)


def test_a_full_temporary_folder_refuses_an_upload_for_now(world, monkeypatch, settings):
    def no_room(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    member = world.load().member("a")
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", no_room)
    assert member.send().status_code == 503


def test_a_query_that_can_never_work_is_a_fault(world, monkeypatch):
    def ask_too_much(self, spec, output):
        with transaction.atomic():
            connection.cursor().execute("SELECT " + ", ".join("1" * 3000))

    world.load().member("a").send()
    monkeypatch.setattr(Scorer, "score_one", ask_too_much)
    work()
    assert state() == ("failed", 0)
