import itertools
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.core import mail
from django.db import connection

from leaderboard import storage
from leaderboard.celery import app, task_name
from leaderboard.exchange.exports import EXPORTS
from leaderboard.jobs import failures, queue
from leaderboard.jobs.handlers import load_handlers
from leaderboard.jobs.performing import perform
from leaderboard.models import Job, Measurement, Output, Result
from scoring import Scorer
from tests.leaderboard.results.test_boards import OUTPUTS, assert_as_in_the_library, in_the_library
from tests.leaderboard.world import BOARD, REFERENCE, claim, in_days, phase, systems, work


def let_leases_run_out():
    Job.objects.update(lease_until=in_days(-1))
    failures.requeue_abandoned()


def test_a_worker_that_lost_its_lease_commits_nothing(world, client):
    world.load({"documents": []}).member("a").send()
    slow = claim()
    assert claim() is None
    let_leases_run_out()
    current = claim()
    perform(slow)
    assert not Result.objects.exists()
    perform(current)
    perform(slow)
    assert (Result.objects.count(), len(systems(client))) == (2, 1)


def meet_before(monkeypatch, owner, name, count):
    """Hold the first calls of a function until so many threads are about to make one."""
    barrier, function, calls = Barrier(count), getattr(owner, name), itertools.count()

    def together(*arguments, **options):
        if next(calls) < count:
            barrier.wait(60)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, together)


def in_threads(function, count):
    def run(_):
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_of_workers_that_pick_the_same_job_one_gets_it(shared_world, monkeypatch):
    shared_world.load().member("a").send()
    meet_before(monkeypatch, queue, "_take", 4)
    claimed = [job for job in in_threads(claim, 4) if job]
    assert [job.attempt for job in claimed] == [1] == [Job.objects.get().attempt]


def test_of_workers_that_pick_an_export_each_one_gets_the_slot(shared_world, monkeypatch):
    campaign = shared_world.load().campaign
    waiting = iter([queue.enqueue(kind, campaign=campaign).pk for kind in Job.EXPORTS])
    meet_before(monkeypatch, queue, "_take", 3)
    assert sum(map(bool, in_threads(lambda: claim(pk=next(waiting)), 3))) == 1


def test_workers_that_finish_together_still_test_every_pair(shared_world, monkeypatch):
    shared_world.load()
    for name, lines in OUTPUTS.items():
        shared_world.member(name).send(lines, name=name)
    # Each has scored its output, and none has stored it.
    meet_before(monkeypatch, queue, "finishing", 3)
    in_threads(work, 3)
    assert_as_in_the_library(shared_world.organizer, in_the_library([REFERENCE], ["bleu", "chrf"]))


def test_workers_that_score_the_same_lines_together_store_them_once(shared_world, monkeypatch):
    shared_world.load()
    for name in "abc":
        shared_world.member(name).send(name=name)
    meet_before(monkeypatch, queue, "finishing", 3)
    in_threads(work, 3)
    assert (Result.objects.filter(status="done").count(), Measurement.objects.count()) == (6, 2)
    assert Output.objects.filter(resemblance=1).count() == 2


def test_an_attempt_that_ends_together_with_its_successor_commits_nothing(
    shared_world, monkeypatch
):
    shared_world.load().member("a").send()
    slow = claim()
    let_leases_run_out()
    attempts = iter([slow, claim()])
    meet_before(monkeypatch, queue, "finishing", 2)
    in_threads(lambda: perform(next(attempts)), 2)
    assert Job.objects.values_list("status", "attempt").get(kind="score") == ("done", 2)
    assert (Output.objects.count(), Result.objects.count()) == (1, 2)


def test_each_kind_of_job_is_a_celery_task():
    load_handlers()
    assert {task_name(kind) for kind in Job.Kind} <= set(app.tasks)
    assert set(EXPORTS) == set(Job.EXPORTS)


def test_a_job_that_has_had_its_turn_goes_behind_those_that_waited(db):
    first, second = (queue.enqueue("tests") for _ in range(2))
    queue.postpone(claim(), 0, "")
    assert queue.first_ready("bulk", 2) == [second, first]


def test_an_upload_has_its_own_queue_and_other_scoring_is_bulk(world):
    member = world.load({"systems": ["good.txt"]}).member("a")
    world.load({"systems": ["good.txt"], "lowercase": True}, publish=False)
    member.send()
    scoring = Job.objects.filter(kind="score").order_by("submission_id", "version_id")
    assert list(scoring.values_list("version__state", "queue")) == [
        ("published", "bulk"),
        ("draft", "bulk"),
        ("published", "uploads"),
        ("draft", "bulk"),
    ]


def test_a_tasks_judgments_are_imported_in_the_order_in_which_they_came(world):
    task = world.load().task
    first, second = (queue.enqueue("judgments", campaign=task.campaign, task=task) for _ in "12")
    running = claim(pk=first.pk)
    perform(claim(pk=second.pk))
    assert Job.objects.get(pk=second.pk).status == "queued"
    perform(running)
    Job.objects.update(not_before=in_days(-1))
    work()
    assert Job.objects.get(pk=second.pk).status == "done"


def test_a_run_that_keeps_killing_its_worker_fails_alone_and_gives_the_quota_back(world):
    member = world.load(phases=[phase(total_quota=1)]).member("a")
    page = member.send().json()["url"]
    for _ in range(failures.MOST_STRIKES):
        assert claim().kind == "score"
        let_leases_run_out()
    work()
    assert "worker stopped" in member.get(page).text
    assert "does not count against your quota" in mail.outbox[0].body
    assert member.get(f"{BOARD}submit/").context["quota"].total == 1
    world.step("retry")
    assert "<strong>scored" in member.get(page).text


def test_a_run_whose_every_stall_looks_like_an_outage_still_ends(world):
    member = world.load().member("a")
    page = member.send().json()["url"]
    for _ in range(3 * failures.MOST_STRIKES):
        assert claim().kind == "score"
        Job.objects.update(lease_until=in_days(-1))
        failures.requeue_after_outage()
        failures.requeue_abandoned()
    assert "worker stopped" in member.get(page).text


def test_a_fault_is_a_status_whose_message_and_log_quote_nothing(world, monkeypatch, caplog):
    def fail(self, spec, output):
        raise ValueError(REFERENCE[0])

    member = world.load().member("a")
    monkeypatch.setattr(Scorer, "score_one", fail)
    card = member.get(f"/api/v1/submissions/{member.submit().key}").json()
    assert (card["status"], card["scores"]) == ("failed", {})
    assert "ValueError" in caplog.text
    assert REFERENCE[0] not in caplog.text + card["message"]


def test_a_run_waits_out_failing_storage(world, monkeypatch, client):
    world.load().member("a").send()
    with monkeypatch.context() as patch:
        patch.setattr(storage.DurableStorage, "path", lambda self, name: f"/absent/{name}")
        work()
    assert Job.objects.get().status == "queued"
    Job.objects.update(not_before=in_days(-1))
    work()
    assert len(systems(client)) == 1


def test_results_in_a_later_format_are_not_misread(world):
    world.load({"systems": ["good.txt"]})
    Output.objects.update(format=99)
    assert "Upgrade mtboard" in world.organizer.get(BOARD).text


def test_the_figures_for_prometheus_are_not_public(world, client, settings):
    world.load({"systems": ["good.txt"]}).member("a").send()
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "scraper"
    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    assert 'mtboard_queued_jobs{queue="uploads"} 1.0' in text
    assert {"mtboard_queue_depth 1.0", "mtboard_scoring_seconds_count 1.0"} <= set(
        text.splitlines()
    )
    assert [client.get(each, HTTP_HOST="any").status_code for each in ("/healthz", "/readyz")] == [
        200,
        200,
    ]
