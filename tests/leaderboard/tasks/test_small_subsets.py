"""No score of under five segments can be worked out from the subsets that are shown."""

from itertools import combinations

import numpy as np
import pytest

from scoring.errors import InputError
from tests.leaderboard.forms import change, saved
from tests.leaderboard.world import API


def shown(world, client, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    task = {"subsets": "parts.csv", "documents": []}
    world.load(task, {"parts.csv": [",".join(columns), *rows]})
    return set(client.get(API).json()["subsets"]) - {""}


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 40, "b": 17, "c": 3}, "a"),
        ({"a": 58, "b": 2}, ""),
        ({"a": 30, "b": 25, "c": 3, "d": 2}, "ab"),
        ({"a": 50, "b": 5, "c": 5}, "abc"),
        ({"a": 31, "b": 28, '""': 1}, "a"),
    ],
)
def test_the_whole_less_the_shown_subsets_is_never_small(world, client, sizes, expected):
    values = [value for value, size in sizes.items() for _ in range(size)]
    assert shown(world, client, part=values) == {f"part={each}" for each in expected}
    assert len(world.organizer.get(API).json()["subsets"]) == 1 + len(sizes.keys() - {'""'})


def test_two_columns_that_nearly_agree_are_not_both_shown(world, client):
    found = shown(world, client, genre="a" * 30 + "b" * 30, split="x" * 31 + "y" * 29)
    assert found == {"split=x", "split=y"}


@pytest.mark.parametrize("seed", range(8))
def test_no_sum_or_difference_of_shown_subsets_is_small(world, client, seed):
    random = np.random.default_rng(seed)
    first = random.choice(4, 60, p=[0.5, 0.35, 0.1, 0.05])
    columns = {"one": first, "two": np.where(random.random(60) < 0.1, 4, first // 2)}
    keys = [key.split("=") for key in shown(world, client, **columns)]
    totals = np.array([np.ones(60), *(columns[name] == int(value) for name, value in keys)])
    cells, sizes = np.unique(totals, axis=1, return_counts=True)
    assert keys
    for count in range(1, 5):
        for few in map(list, combinations(range(len(sizes)), count)):
            if sizes[few].sum() < 5:
                without = np.delete(cells, few, axis=1)
                assert np.linalg.matrix_rank(without) == np.linalg.matrix_rank(cells)


def test_a_hidden_subset_has_no_board_until_the_references_are_released(world, client):
    shown(world, client, part="a" * 58 + "bb")
    assert client.get(f"{API}/leaderboard?subset=part=a").status_code == 404
    dashboard = f"/admin/leaderboard/campaign/{world.campaign.pk}/dashboard/"
    assert "a few segments: Part a, Part b." in world.organizer.get(dashboard).text
    world.set_task(references_released=True)
    assert client.get(f"{API}/leaderboard?subset=part=a").status_code == 200


@pytest.mark.parametrize("share", ["5%", "95%"])
def test_a_public_part_leaves_five_segments_on_each_side(world, share):
    with pytest.raises(InputError, match="each need 5 segments"):
        world.load({"public_part": share})


def test_a_task_that_has_a_smaller_one_can_still_be_saved(world):
    world.load({"public_part": "5%", "split_seed": 1})
    saved(world.organizer, change(world.task), results_published="on")
    assert world.task.results_published
