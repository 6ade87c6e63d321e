"""Pairs are tested for the entries that a board shows, once, by a page or by a worker."""

import random
from datetime import timedelta

import pytest

import scoring
from leaderboard import models
from leaderboard.models import Job
from leaderboard.results import pairing, testing_ahead
from leaderboard.results.columns.computed import forget_boards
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
    counts, against = [], pairing.against

    def counting(ours, rivals, test):
        counts.append(len(rivals.values))
        return against(ours, rivals, test)

    monkeypatch.setattr(pairing, "against", counting)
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
