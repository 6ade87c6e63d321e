"""Neural metrics on the site, with the one that needs no torch: a judge on loopback."""

import sys
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from leaderboard.jobs import failures, queue
from leaderboard.jobs.performing import perform
from leaderboard.models import CachedVerdict, Job, Queue
from leaderboard.operations.tidying import tidy
from leaderboard.tasks import versions
from leaderboard.tasks.offers import offers
from scoring import InputError
from scoring.metrics import registry
from scoring.neural import chat_judge
from tests.judges import Judge, Reply, fairly, likeness
from tests.leaderboard import world as worlds
from tests.leaderboard.forms import ADMIN, Tab, change, problems
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    claim,
    systems,
    upload,
    work,
)

SPEC = "llm-judge:model=stand-in"
THREE = {"metrics": ["bleu"], "systems": ["good.txt", "fair.txt", "poor.txt"]}
QUICK = {"queue__in": [Queue.UPLOADS, Queue.BULK]}


@pytest.fixture
def judge(settings, monkeypatch):
    monkeypatch.setattr(chat_judge, "PAUSES", (0.01,))
    monkeypatch.setenv("JUDGE_KEY", "sk-secret")
    with Judge() as running:
        settings.MODELS = (
            f"cometkiwi, comet:model=/srv/models/ours, {running.spec}:key_variable=JUDGE_KEY,"
            " llm-judge:model=big:url=https://judge.example/v1"
        )
        yield running


def mean(output):
    rows = zip(SOURCE, output, REFERENCE, strict=True)
    return np.mean([likeness({"source": s, "translation": t, "reference": r}) for s, t, r in rows])


def dashboard(world):
    return world.organizer.get(f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/").text


def add_judge(world):
    """Tick it, and publish the version while the judge has not begun."""
    Tab(world.organizer, change(world.task)).save(models=[SPEC])
    work(**QUICK)
    versions.publish(world.task, None, world.task.last_version)


def test_a_tick_adds_a_column_that_follows_the_others(world, judge):
    world.load(THREE)
    add_judge(world)

    good = systems(world.organizer)["good"]["scores"]
    assert (good["bleu"]["status"], good[SPEC]["status"]) == ("done", "waiting")
    assert not judge.requests

    work()
    board = systems(world.organizer, metric=SPEC)
    assert list(board) == ["good", "fair", "poor"]
    assert board["poor"]["scores"][SPEC]["value"] == pytest.approx(mean(POOR))
    assert board["poor"]["scores"][SPEC]["rank"] == [3, 3]
    assert judge.requests[0]["key"] == "Bearer sk-secret"


def test_no_key_address_or_path_is_shown_stored_or_exported(world, judge):
    world.load(THREE | {"metrics": ["bleu", SPEC]})
    with ZipFile(BytesIO(world.export("package"))) as package:
        exported = b"".join(map(package.read, package.namelist())).decode(errors="replace")
    pages = [world.organizer.get(page).text for page in (change(world.task), BOARD)]

    for text in [*pages, exported, connection.creation.serialize_db_to_string()]:
        assert "stand-in" in text
        for secret in ("sk-secret", "JUDGE_KEY", f":{judge.port}/", "/srv/"):
            assert secret not in text


def test_the_form_says_what_is_gated_and_where_hidden_text_goes(world, judge):
    page = world.load().organizer.get(change(world.task)).text
    assert "wmt22-cometkiwi-da; gated, and for non-commercial use only" in page
    assert "COMET (ours)" in page
    assert "LLM judge (big). It sends the source, references and outputs to judge.example." in page


def test_ticks_and_typed_metrics_agree(world, judge):
    world.load({"metrics": [f"{SPEC}:reference=no", "bleu"]})

    def save(**changes):
        Tab(world.organizer, change(world.task)).save(**changes)
        return world.task.metrics

    assert save(title="Other") == [f"{SPEC}:reference=no", "bleu"]
    assert save(metrics="bleu") == ["bleu"]
    assert save(metrics=f"{SPEC}, bleu", models=[SPEC]) == [SPEC, "bleu"]
    assert save(models=None) == ["bleu"]
    assert save(metrics="", models=[SPEC]) == ["bleu", "chrf", SPEC]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("comet", "does not offer 'comet'"),
        ("comet:model=/srv/models/ours", "does not offer"),
        ("comet:model=/elsewhere/ours", "does not offer"),
        ("cometkiwi:model=Unbabel/wmt22-cometkiwi-da@other", "does not offer"),
        ("cometkiwi:model=someone/theirs", "does not offer"),
        ("llm-judge:model=other", "does not offer"),
        (f"{SPEC}:url=http://127.0.0.1:1/v1", "Only the site's operator can set url"),
        (f"{SPEC}:key_variable=HOME", "Only the site's operator can set key_variable"),
        (f"{SPEC}:prompt=/etc/hostname", "'/etc/hostname'."),
        ("cometkiwi", "pip install '.[neural]'"),
    ],
)
def test_an_organizer_picks_only_what_is_offered(world, judge, monkeypatch, spec, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    world.load()

    assert message in problems(Tab(world.organizer, change(world.task)).send(metrics=spec))
    with pytest.raises(InputError) as refusal:
        world.load({"metrics": [spec]})
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bleu", "has no model"),
        ("comet:model=/a/same,comet:model=/b/same", "there twice"),
        ("llm-judge:model=m", "url must be"),
        ("comet:precison=bf16", "Unknown option"),
    ],
)
def test_a_fault_in_the_operator_s_list_is_named(settings, text, message):
    settings.MODELS = text
    with pytest.raises(InputError, match=f"LEADERBOARD_MODELS: .*{message}"):
        offers()


def test_a_model_that_is_no_longer_offered_keeps_its_scores(world, judge, settings):
    world.load(THREE | {"metrics": ["bleu", SPEC]})
    settings.MODELS = "none"

    Tab(world.organizer, change(world.task)).save(seed=7)
    work()
    versions.publish(world.task, None, 2)
    world.member("late").submit(GOOD[::-1], name="late")

    board = systems(world.organizer)
    assert board["good"]["scores"][SPEC]["value"] == pytest.approx(mean(GOOD))
    assert board["late"]["scores"][SPEC]["status"] == "failed"
    assert "This site does not offer" in dashboard(world)


def test_a_resubmission_and_a_new_version_cost_their_new_lines_alone(world, judge):
    world.load({"metrics": ["bleu", SPEC]})
    team = world.member("ann")
    team.submit(GOOD)
    judge.requests.clear()

    team.submit(["Changed.", *GOOD[1:]])
    assert [texts["translation"] for texts in judge.asked] == ["Changed."]

    judge.requests.clear()
    world.load({"metrics": ["bleu", SPEC]}, {"ref.txt": [*REFERENCE[:-1], "Mended."]})
    assert [texts["reference"] for texts in judge.asked] == ["Mended."]

    judge.requests.clear()
    versions.revise(world.task, None, again=True)
    work()
    assert len(judge.requests) == len(GOOD) + 1


def test_a_judge_that_fails_leaves_the_other_scores_and_resumes_on_one_retry(world, judge):
    served = set(SOURCE[:10])
    judge.answer = lambda texts, _: fairly(texts, _) if texts["source"] in served else Reply(503)
    world.load(THREE | {"metrics": ["bleu", SPEC]})

    page = dashboard(world)
    assert "failed on 3 outputs" in page
    assert page.count("answered 503") == 1
    assert systems(world.organizer)["good"]["scores"]["bleu"]["rank"][0] == 1

    judge.answer = fairly
    judge.requests.clear()
    saved = CachedVerdict.objects.count()
    world.step(f"retry-alike:{Job.objects.filter(status='failed').first().pk}")

    assert systems(world.organizer)["fair"]["scores"][SPEC]["value"] == pytest.approx(mean(FAIR))
    assert saved > 0
    assert saved + len(judge.requests) == CachedVerdict.objects.count()


def test_the_dashboard_says_when_no_worker_serves_the_queue(world, judge):
    world.load(THREE)
    add_judge(world)
    waiting = Job.objects.filter(queue=Queue.MODELS)
    assert "LLM judge (stand-in): 0 of 3 done." in dashboard(world)
    assert "No worker serves" not in dashboard(world)

    waiting.update(not_before=timezone.now() - timedelta(minutes=1))
    assert "No worker serves" in dashboard(world)

    job = claim(queue=Queue.MODELS)
    assert "No worker serves" not in dashboard(world)

    waiting.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(minutes=1))
    failures.requeue_abandoned()
    assert "No worker serves" in dashboard(world)


def test_a_visitor_s_board_shows_progress_and_an_estimate(world, judge, monkeypatch):
    world.load(THREE)
    add_judge(world)
    job = claim(queue=Queue.MODELS)
    Job.objects.filter(pk=job.pk).update(started=timezone.now() - timedelta(minutes=5))
    assert "0 of 3 done." in Client().get(BOARD).text

    queue.report_progress(job, 50, "Scoring")
    queue.report_headway(job, seconds_left=300)
    later = timezone.now() + timedelta(seconds=4)
    monkeypatch.setattr(timezone, "now", lambda: later)

    page = Client().get(BOARD).text
    # The rest of this one, and two more of ten minutes each.
    assert "0 of 3 done, about 25 minutes to go." in page
    assert 'value="16"' in page
    assert "data-pending" in page
    failures.fail(job, "No.")
    assert "0 of 2 done" in Client().get(BOARD).text
    work()
    assert "data-pending" not in Client().get(BOARD).text


def test_the_board_s_rows_and_new_uploads_come_before_superseded_ones(world, judge):
    world.load({"metrics": ["bleu"]})
    ann = world.member("ann")
    superseded, entry = ann.submit(POOR), ann.submit(FAIR)
    add_judge(world)
    new = world.member("bob").send(GOOD).json()["id"]
    work(**QUICK)

    order = [claim(queue=Queue.MODELS).submission.key for _ in range(3)]

    assert order == [new, entry.key, superseded.key]


def test_work_stops_once_its_version_is_discarded(world, judge, monkeypatch):
    world.load(THREE)
    Tab(world.organizer, change(world.task)).save(models=[SPEC])
    work(**QUICK)
    job = claim(queue=Queue.MODELS)
    report = queue.report_progress

    def discard_first(*arguments):
        versions.discard(world.task, None, 2)
        return report(*arguments)

    monkeypatch.setattr(queue, "report_progress", discard_first)
    perform(job)

    assert not judge.requests


def test_a_task_without_references_is_ranked_by_a_judge(world, judge, monkeypatch):
    monkeypatch.setattr(worlds, "TASK", worlds.TASK | {"references": []})
    world.load({"systems": ["good.txt", "poor.txt"]})

    Tab(world.organizer, change(world.task)).save(models=[SPEC])
    work()
    versions.publish(world.task, None, 2)

    assert world.task.metrics == [SPEC]
    assert all("reference" not in texts for texts in judge.asked)
    assert all(each["scores"][SPEC]["rank"] for each in systems(world.organizer).values())


def test_old_verdicts_are_removed_and_their_results_stand(world, judge):
    world.load(THREE | {"metrics": [SPEC]})
    recent = CachedVerdict.objects.first()
    old = timezone.now() - timedelta(days=91)
    CachedVerdict.objects.exclude(pk=recent.pk).update(created=old)

    tidy()

    assert list(CachedVerdict.objects.all()) == [recent]
    assert systems(world.organizer)["good"]["scores"][SPEC]["value"] == pytest.approx(mean(GOOD))


def test_a_campaign_file_brings_its_prompt(world, judge):
    task = {"metrics": [f"{SPEC}:prompt=strict.txt"], "systems": ["good.txt"]}
    world.load(task, {"strict.txt": ["Be strict about {language}."]})

    assert judge.requests[0]["messages"][0]["content"] == "Be strict about English."
    assert "LLM judge (stand-in, strict)" in world.organizer.get(BOARD).text


def test_scores_from_a_file_do_not_hide_a_new_metric_of_their_name(world, judge, monkeypatch):
    monkeypatch.setattr("leaderboard.tasks.offers.require_extra", lambda: None)
    rows = [f"good\t{line}\t0.{line}" for line in range(1, len(GOOD) + 1)]
    outside = [{"file": "kiwi.tsv", "holds": "higher", "name": "CometKiwi"}]
    world.load(THREE | {"judgments": outside}, {"kiwi.tsv": ["system\tsegment\tscore", *rows]})

    refused = Tab(world.organizer, change(world.task)).send(models=["cometkiwi"])

    assert "has scores called cometkiwi from the file kiwi.tsv" in problems(refused)


def test_a_tick_and_its_plain_name_rank_the_board(world, judge):
    world.load(THREE)
    Tab(world.organizer, change(world.task)).save(models=[SPEC], ranked_by="LLM-judge")
    world.task.submissions.filter(name="poor").update(withdrawn=True)
    work(**QUICK)
    draft = world.task.versions.get(state="draft")
    assert {job.submission.name for job in versions.unfinished(draft)} == {"good", "fair"}

    work(submission__withdrawn=False)
    versions.publish(world.task, None, 2)

    assert Client().get(f"{API}/leaderboard").json()["ranked_by"] == SPEC


def test_a_correction_waits_only_for_the_scores_that_the_board_has(world, judge):
    world.load(THREE)
    add_judge(world)
    work(submission__name="good")

    Tab(world.organizer, change(world.task)).save(references=upload(["Mended.", *REFERENCE[1:]]))
    work(**QUICK)

    draft = world.task.versions.get(state="draft")
    assert [job.submission.name for job in versions.unfinished(draft)] == ["good"]


def test_a_task_whose_plug_in_is_gone_can_be_edited_and_exported(world, judge, monkeypatch):
    world.load(THREE | {"metrics": ["bleu", "wer"]})
    monkeypatch.delitem(registry._BUILT_IN, "wer")
    monkeypatch.setattr(registry, "registry", lambda: registry._BUILT_IN)

    assert world.export("package")
    Tab(world.organizer, change(world.task)).save(metrics="bleu")
    assert world.task.metrics == ["bleu"]
