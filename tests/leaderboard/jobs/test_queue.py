from concurrent.futures import ThreadPoolExecutor

from django.core import mail
from django.db import connection

from leaderboard import storage
from leaderboard.jobs import failures
from leaderboard.jobs.performing import perform
from leaderboard.models import Job, Output, Result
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


def test_workers_that_finish_together_still_test_every_pair(shared_world):
    def worker(_):
        try:
            work()
        finally:
            connection.close()

    shared_world.load()
    for name, lines in OUTPUTS.items():
        shared_world.member(name).send(lines, name=name)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(worker, range(3)))
    assert_as_in_the_library(shared_world.organizer, in_the_library([REFERENCE], ["bleu", "chrf"]))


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
    assert {"mtboard_queue_depth 1.0", "mtboard_scoring_seconds_count 1.0"} <= set(
        text.splitlines()
    )
    assert [client.get(each, HTTP_HOST="any").status_code for each in ("/healthz", "/readyz")] == [
        200,
        200,
    ]
