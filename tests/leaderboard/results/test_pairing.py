"""Pairs are tested for the entries that a board shows, once, by a page or by a worker."""

import random
from datetime import timedelta

import pytest

import scoring
from leaderboard import models, storage
from leaderboard.errors import UnavailableError
from leaderboard.models import Job
from leaderboard.results import pairing, testers, testing_ahead
from leaderboard.results.columns.computed import forget_boards
from leaderboard.tasks.loading import _load_version
from scoring.metrics.registry import kind_of
from tests.leaderboard.results.test_boards import SYSTEMS
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    in_days,
    systems,
    work,
)


def mixed(seed):
    chance = random.Random(seed)
    share = chance.random()
    return [
        chance.choices(lines, [share, 1 - share, 0.2])[0]
        for lines in zip(GOOD, FAIR, POOR, strict=True)
    ]


@pytest.fixture
def tested(monkeypatch):
    """How many pairs each call tested."""
    counts = []

    def counting(test):
        def run(ours, others, how):
            counts.append(len(others))
            return test(ours, others, how)

        return run

    monkeypatch.setattr(testers, "against", counting(testers.against))
    monkeypatch.setattr(testers, "bootstrap_against", counting(testers.bootstrap_against))
    return counts


def assert_pairs_as_in_the_library(client, outputs, test="bootstrap", **query):
    scorer = scoring.Scorer([REFERENCE], ["bleu"], "en")
    scores = {name: scorer.score(lines) for name, lines in outputs.items()}
    expected = scoring.compare(scores, test=test)
    places = {name: at for at, name in enumerate(outputs)}
    shown = client.get(f"{API}/pairs", query).json()["pairs"]
    assert len(shown) == len(outputs) * (len(outputs) - 1) // 2
    for pair in shown:
        wanted = expected.pair(places[pair["a"]], places[pair["b"]], "bleu")
        assert pair == pytest.approx(wanted._asdict())


def test_an_upload_is_tested_against_the_entries_and_not_their_earlier_uploads(world, tested):
    world.load({"metrics": ["bleu"]})
    first, second = world.member("a"), world.member("b")
    for seed in range(9):
        first.submit(mixed(seed))
    assert tested == []
    # With every tenth, a worker stores the pairs.
    second.submit(GOOD)
    assert tested == [1]
    forget_boards()
    assert len(systems(world.organizer)) == 2
    assert tested == [1]


def test_a_page_tests_only_the_pairs_that_are_new_to_it(world, tested):
    member = world.load(SYSTEMS | {"metrics": ["bleu"]}).member("a")
    subset = list(world.organizer.get(API).json()["subsets"])[1]
    systems(world.organizer, subset=subset)
    member.submit(mixed(0))
    tested.clear()
    systems(world.organizer, subset=subset)
    assert tested == [3]


@pytest.mark.parametrize("test", ["bootstrap", "sign"])
@pytest.mark.parametrize("cells_held", [1, 5_000_000])
def test_pairs_stay_right_as_entries_come_and_go(world, monkeypatch, test, cells_held):
    monkeypatch.setattr(pairing, "_CELLS_HELD", cells_held)
    world.load({"metrics": ["bleu"], "test": test, "documents": []})
    chance, members = random.Random(1), [world.member(name) for name in "abcd"]
    outputs, submissions = {}, []
    for number in range(14):
        # Some are the same lines again.
        lines = outputs[f"s{number}"] = mixed(chance.randrange(9))
        member = chance.choice(members)
        submissions.append((member, member.submit(lines, name=f"s{number}")))
        if number % 3 == 2:
            owner, submission = submissions.pop(chance.randrange(len(submissions)))
            action = chance.choice(["withdraw", "primary"])
            assert owner.act(submission, action).status_code == 200
        for entries in ("", "all"):
            shown = {name: outputs[name] for name in systems(world.organizer, entries=entries)}
            assert_pairs_as_in_the_library(world.organizer, shown, test, entries=entries)


def test_many_pairs_are_a_workers_job_which_goes_in_turns(world, client, monkeypatch, tested):
    member = world.load({"metrics": ["bleu"], "test": "randomization"}).member("a")
    outputs = {f"s{seed}": mixed(seed) for seed in range(14)}
    for name, lines in outputs.items():
        member.submit(lines, name=name)
    assert client.get(BOARD, {"entries": "all"}).status_code == 202
    assert client.get(f"{API}/leaderboard", {"entries": "all"}).status_code == 202
    assert (Job.objects.get(status="queued").queue, tested) == ("interactive", [])
    monkeypatch.setattr(pairing, "_STORED_EVERY", timedelta(0))
    monkeypatch.setattr(testing_ahead, "TURN", timedelta(0))
    work()
    assert Job.objects.get(queue="interactive").attempt > 1
    assert_pairs_as_in_the_library(world.organizer, outputs, "randomization", entries="all")
    assert sum(tested) == 14 * 13 // 2


def test_an_export_that_has_many_pairs_to_test_starts_again_rather_than_fail(
    world, settings, monkeypatch
):
    world.load(SYSTEMS)
    models.TestedPairs.objects.all().delete()
    settings.RUN_SECONDS = 0
    monkeypatch.setattr(pairing, "_STORED_EVERY", timedelta(0))
    Job.objects.update(not_before=in_days(-1))
    world.step("freeze")
    job = Job.objects.get(kind="freeze")
    assert (job.status, job.attempt > 1) == ("done", True)


@pytest.mark.parametrize(
    ("metric", "items", "is_left_to_a_job"),
    [("accuracy", 60, False), ("accuracy", 2_000, True), ("roc-auc", 500, True)],
)
def test_a_page_counts_the_items_that_each_trial_swaps(
    world, tested, metric, items, is_left_to_a_job
):
    chance = random.Random(0)
    files = {f"{name}.txt": chance.choices("01", k=items) for name in "gabcde"}
    task = {"slug": "de-en", "kind": kind_of([metric]), "references": ["g.txt"]}
    task |= {"metrics": [metric], "test": "randomization", "systems": list(files)[1:]}
    world.load(tasks=[task], files=files)
    models.TestedPairs.objects.all().delete()
    forget_boards()
    tested.clear()
    status = world.organizer.get(f"{API}/leaderboard").status_code
    assert (status, sum(tested)) == ((202, 0) if is_left_to_a_job else (200, 10))


def as_a_new_process():
    forget_boards()
    _load_version.cache_clear()


@pytest.mark.parametrize("options", [{}, {"public_part": "50%"}, {"test": "sign"}])
def test_a_board_opens_with_its_tests_while_the_storage_is_away(world, monkeypatch, options):
    def away(digest):
        raise UnavailableError

    member = world.load(SYSTEMS | options).member("a")
    member.submit(mixed(0), name="new")
    as_a_new_process()
    with monkeypatch.context() as patch:
        patch.setattr(storage, "open_stored", away)
        shown = [systems(each) for each in (member, world.organizer)]
        assert member.get(BOARD).status_code == 200
    as_a_new_process()
    assert shown == [systems(each) for each in (member, world.organizer)]
    assert len({each["scores"]["bleu"]["cluster"] for each in shown[1].values()}) > 1


def test_pairs_that_need_an_unsettled_test_set_leave_the_scores_on_the_board(world):
    world.load(SYSTEMS).member("a").submit(mixed(0), name="new")
    subset = list(world.organizer.get(API).json()["subsets"])[1]
    before = systems(world.organizer), systems(world.organizer, subset=subset)
    version = world.task.versions.get()
    version.facts["unsettled"] = {"test_set": "It now has other items."}
    version.save()
    as_a_new_process()
    assert systems(world.organizer) == before[0]
    for name, system in systems(world.organizer, subset=subset).items():
        score, earlier = system["scores"]["bleu"], before[1][name]["scores"]["bleu"]
        assert (score["value"], score["ci"]) == (earlier["value"], earlier["ci"])
    assert "need a new version" in world.organizer.get(BOARD, {"subset": subset}).text
    shown = world.organizer.get(f"{API}/pairs", {"subset": subset}).json()["pairs"]
    assert {pair["p"] for pair in shown} == {None}


@pytest.mark.parametrize("are_pairs_stored", [True, False])
def test_an_unsettled_task_is_frozen_only_with_its_tests(world, are_pairs_stored):
    world.load(SYSTEMS | {"test": "sign"})
    version = world.task.versions.get()
    version.facts["unsettled"] = {"test_set": "It now has other items."}
    version.save()
    if not are_pairs_stored:
        models.TestedPairs.objects.all().delete()
    as_a_new_process()
    world.step("freeze")
    assert world.campaign.snapshots.exists() == are_pairs_stored
    assert ("new version" in Job.objects.get(kind="freeze").message) != are_pairs_stored
