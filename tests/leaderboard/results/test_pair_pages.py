"""A pair's page, its charts and the submissions' pages, for outputs of unusual kinds and sizes."""

import html
import re

import pytest

from leaderboard.models import Submission
from tests.leaderboard.world import BOARD, phase, with_reports_at_once

SIZE = 60


def pair_of(world, gold, first, second, **task):
    """Load a task with two outputs, and give its pair's address."""
    files = {"gold.txt": gold, "source.txt": [f"item {at}" for at in range(SIZE)]}
    world.load({"references": ["gold.txt"], **task}, files, phases=[phase()])
    keys = [world.member(name).submit(lines).key for name, lines in (("a", first), ("b", second))]
    return f"{BOARD}pairs/{keys[0]}/{keys[1]}/"


def page_with_its_charts(world, address):
    with with_reports_at_once():
        page = world.organizer.get(address)
        assert page.status_code == 200
        charts = set(re.findall(r'src="([^"]+\.svg[^"]*)"', page.text))
        assert charts
        for chart in charts:
            assert world.organizer.get(html.unescape(chart)).status_code == 200
    return page.text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["3.4e38"] * SIZE, list(range(SIZE))),
        (["3.4e38", *range(1, SIZE)], list(range(SIZE))),
        (["-1e100", "1e100"] * (SIZE // 2), ["1e100"] * SIZE),
        ([f"{at}e-300" for at in range(SIZE)], ["0"] * SIZE),
    ],
)
def test_numbers_of_any_size(world, first, second):
    metrics = ["rmse", "mae", "pearson"]
    gold = [at % 7 for at in range(SIZE)]
    address = pair_of(world, gold, first, second, kind="regression", metrics=metrics)
    for metric in metrics:
        page = page_with_its_charts(world, f"{address}?metric={metric}")
        assert "Under each test" in page
        assert not re.search(r"\d{20}", page)
    page_with_its_charts(world, f"/submissions/{Submission.objects.earliest('pk').key}/")
    assert not re.search(r"\d{10}\.", world.organizer.get(BOARD).text)


@pytest.mark.parametrize("test", ["bootstrap", "randomization", "mcnemar", "wilcoxon"])
@pytest.mark.parametrize(("kind", "separator"), [("multilabel", ","), ("tagging", " ")])
def test_the_labels_that_differ_are_marked(world, kind, separator, test):
    gold = [f"joy{separator}{('fear', 'awe', 'calm')[at % 3]}" for at in range(SIZE)]
    worse = [line.replace("fear", "anger") for line in gold]
    address = pair_of(world, gold, gold, worse, kind=kind, metrics=["f1", "accuracy"], test=test)
    page = page_with_its_charts(world, address)
    assert "<ins>fear</ins>" in page
    assert "<del>anger</del>" in page
    assert "McNemar" in page
    assert world.organizer.get(BOARD).status_code == 200
    own = page_with_its_charts(world, f"/submissions/{Submission.objects.latest('pk').key}/")
    assert "In the gold" in own
