"""While a task takes submissions, outsiders get no figure finer than it is shown."""

import re

import numpy as np
import pytest
from lxml import html

from tests import needs
from tests.leaderboard.figures import charts_with_their_figures, figures_in, switch_rounding_off
from tests.leaderboard.world import API, BOARD, systems, with_reports_at_once

NAMES = ("Kestrel", "Heron", "Plover", "Wren", "Word-by-word")
TABLES = ("ranking", "pairs", "folds", "correlations", "segment-correlations", "metric-comparison")
# Keys that only say which metric a figure is of.
KEYED_BY = ("bleu", "chrf")
# Where each kind of figure is found. With its rounding off, the check must fail at each of them.
PLACES = {
    "score": {
        *("leaderboard value", "leaderboard ci", "leaderboard detectable_difference"),
        *("pairs difference", "pair difference", "pair ci", "submission value", "submission ci"),
        *("ranking.json BLEU", "ranking.json BLEU low", "ranking.json Outside"),
        *("pairs.json Difference", "folds.json Mean BLEU", "folds.json SD", "folds.json Fold 1"),
        *("overall.json de-en (BLEU)", "overall.json Arithmetic mean"),
        *("scores.svg score", "scatter.svg score", "pair page detectable"),
    },
    "p": {
        *("pairs p", "pairs p_adjusted", "pair p", "pair p_values", "tests.json p"),
        *("pairs.json p", "pairs.json Adjusted p", "correlations p", "metric-comparison.json p"),
    },
    "effect": {"pairs effect_size", "pair effect_size", "pairs.json Effect size"},
    "coefficient": {
        *("correlations value", "correlations ci", "correlations difference"),
        *(
            "correlations.json Pearson",
            "segment-correlations.json Kendall",
            "overview.json de-en (adequacy)",
        ),
        "metric-comparison.json Gap in Pearson",
    },
    "edges": {"resampled.svg edge"},
}


@pytest.fixture
def open_task(world, monkeypatch):
    charts_with_their_figures(monkeypatch)
    folder, noise = needs.DEMO / "de-en", np.random.default_rng(1).random((len(NAMES), 60))
    files = {f"{name}.txt": (folder / f"systems/{name}.txt").read_bytes() for name in NAMES}
    task = {
        "title": "de-en",
        "systems": list(files),
        "subsets": "folds.csv",
        "judgments": [{"file": "j.csv"}, {"file": "o.csv", "holds": "higher", "name": "Outside"}],
        "human_published": True,
    }
    files["j.csv"] = (folder / "judgments.csv").read_bytes()
    files["o.csv"] = ["system,segment,score"]
    files["o.csv"] += [f"{NAMES[at]},{line + 1},{x}" for (at, line), x in np.ndenumerate(noise)]
    files["folds.csv"] = ["fold", *(at % 3 for at in range(60))]
    return world.load(task, files)


def floats_in(node, path=()):
    """Each with the keys that lead to it. A table's cells are keyed by their headings."""
    if isinstance(node, float):
        yield path, node
    elif isinstance(node, dict) and "columns" in node:
        yield from floats_in([dict(zip(node["columns"], row, strict=True)) for row in node["rows"]])
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from floats_in(value, (*path, key))
    elif isinstance(node, list):
        for value in node:
            yield from floats_in(value, path)


def documents(client):
    """All that a client is given of the task, by a short name."""
    first, second, *_ = (each["id"] for each in systems(client).values())
    pair = f"pairs/{first}/{second}"
    addresses = {
        "leaderboard": f"{API}/leaderboard",
        "pairs": f"{API}/pairs",
        "pair": f"{API}/{pair}",
        "correlations": f"{API}/correlations",
        "submission": f"/api/v1/submissions/{first}",
        "tests.json": f"{BOARD}{pair}/tests.json",
        "overall.json": "/campaigns/cup/tables/overall.json",
        "overview.json": "/campaigns/cup/tables/correlations.json",
    }
    addresses |= {f"{name}.json": f"{BOARD}tables/{name}.json" for name in TABLES}
    with with_reports_at_once():
        found = {name: client.get(address).json() for name, address in addresses.items()}
        edges = figures_in(client.get(f"{BOARD}{pair}/resampled.svg"))["histogram"][0]
        points = figures_in(client.get(f"{BOARD}correlations/scatter.svg"))["scatter"][0]
        report = client.get(f"{BOARD}{pair}/").context["report"]
    # The other edges are evenly spaced between these.
    assert np.diff(edges) == pytest.approx((edges[-1] - edges[0]) / (len(edges) - 1))
    return found | {
        "resampled.svg": {"edge": [edges[0], edges[-1]]},
        "scatter.svg": {"score": [point[1] for point in points]},
        "scores.svg": {"score": figures_in(client.get(f"{BOARD}scores.svg"))["intervals"]},
        "pair page": {"detectable": report.detectable},
    }


def too_fine(client):
    """The places that hold a figure with more digits than its kind is shown with."""
    places = set()
    for name, document in documents(client).items():
        for path, figure in floats_in(document):
            words = " ".join(path)
            key = (
                "p_values"
                if "p_values" in path
                else next(each for each in path[::-1] if each not in KEYED_BY)
            )
            if key in ("p", "p_adjusted", "p_values", "Adjusted p"):
                shown = float(f"{figure:.3g}")
            elif re.search("correlations|overview|metric-comparison", name) or "Outside" in words:
                shown = round(figure, 4)
            else:
                shown = round(figure, 2)
            # Human scores tell nothing of the reference.
            if figure != shown and not re.search("^(adequacy|fluency)|human:", words):
                places.add(f"{name} {key}")
    return places


def test_an_open_task_gives_everyone_else_the_shown_precision(open_task, client):
    assert too_fine(client) == set()


def test_organizers_and_a_closed_task_give_every_digit(open_task, client):
    everywhere = set().union(*PLACES.values())
    assert everywhere - too_fine(open_task.organizer) == set()
    open_task.set_task(closed=True)
    assert everywhere - too_fine(client) == set()


@pytest.mark.parametrize("kind", PLACES)
def test_the_check_notices_each_kind_of_rounding_switched_off(open_task, client, monkeypatch, kind):
    switch_rounding_off(monkeypatch, kind)
    assert PLACES[kind] - too_fine(client) == set()


def test_counts_are_no_finer_than_scores_and_the_check_notices(world, client, monkeypatch):
    def counts():
        with with_reports_at_once():
            answer = client.get(f"{API}/{pair}").json()
            page = html.fromstring(client.get(f"{BOARD}{pair}/").content)
        (shown,) = page.xpath("//dt[.='Wins, ties, losses']/../dd/text()")
        given = [answer[name] for name in ("wins", "ties", "losses")]
        assert [int(each.replace(",", "")) for each in shown.split("/")] == given
        return given

    # A step of 0.01 in accuracy is more than one of these 10,002 items.
    gold = ["a", "b"] * 5001
    files = {"ref.txt": gold, "good.txt": gold, "poor.txt": ["b", "a"] * 51 + ["b"] + gold[103:]}
    task = {"slug": "de-en", "kind": "classification", "references": ["ref.txt"], "samples": 100}
    task |= {"metrics": ["accuracy"], "systems": ["good.txt", "poor.txt"]}
    world.load(tasks=[task], files=files)
    pair = "pairs/" + "/".join(each["id"] for each in systems(client).values())
    assert counts() == [104, 9900, 0]
    switch_rounding_off(monkeypatch, "count")
    assert counts() == [103, 9899, 0]


def test_one_module_asks_the_policy_about_exact_scores():
    sources = (
        path for path in (needs.ROOT / "leaderboard").rglob("*") if path.suffix in (".py", ".html")
    )
    asking = {path.name for path in sources if ".sees_exact_scores" in path.read_text()}
    assert asking == {"precision.py"}
