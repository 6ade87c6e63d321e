"""In an anonymous campaign, no order and no time follows the real names."""

import re

import pytest

from tests.leaderboard.world import API, BOARD, GOOD, with_reports_at_once

NAMES = [f"system-{letter}" for letter in "abcdefghijkl"]


@pytest.fixture
def keys(world):
    """The public ids, in the order of the real names. Every score is tied."""
    ratings = ["system,segment,score"]
    ratings += [f"{name},{line},{line}" for name in NAMES for line in range(1, 61)]
    ratings += [f"x{name},{line},{at}" for at, name in enumerate(NAMES) for line in range(1, 61)]
    task = {"systems": ["system-*"], "judgments": [{"file": "j.csv"}], "human_published": True}
    files = {f"{name}.txt": GOOD for name in NAMES} | {"j.csv": ratings}
    world.load(task, files, anonymous=True)
    return list(world.task.submissions.order_by("name").values_list("key", flat=True))


@pytest.mark.parametrize(
    "address",
    [
        f"{API}/submissions",
        f"{API}/leaderboard",
        f"{API}/pairs",
        f"{API}/human",
        BOARD,
        f"{BOARD}correlations/",
        f"{BOARD}correlations/scatter.svg",
        f"{BOARD}tables/ranking.csv",
    ],
)
def test_no_list_is_in_the_order_of_the_names(keys, client, address):
    with with_reports_at_once():
        listed = list(dict.fromkeys(re.findall("|".join(keys), client.get(address).text)))
    assert len(listed) > 8
    assert listed in (sorted(listed), sorted(listed, reverse=True))


def test_judged_systems_without_a_submission_are_not_numbered_by_name(keys, client):
    names = [each["name"] for each in client.get(f"{API}/human").json()["systems"]]
    numbers = [int(name.split()[-1]) for name in names if name.startswith("Other")]
    assert sorted(numbers) == list(range(1, 13))
    assert numbers not in (sorted(numbers), sorted(numbers, reverse=True))


def test_times_are_whole_days_except_ones_own(world, keys, client):
    member = world.member("a")
    own = member.submit(name="ours")
    first, *others = member.get(f"{API}/submissions").json()["submissions"]
    assert (first["id"], first["received"][:19]) == (own.key, own.received.isoformat()[:19])
    assert {each["received"][10:] for each in others} == {"T00:00:00-12:00"}
    assert not re.search(r"\d\d:\d\d", client.get(f"/submissions/{keys[0]}/").text)
    assert "<time" in member.get(own.get_absolute_url()).text
