"""A system with no score in a column has no rank and no test there, wherever it is shown."""

import csv
import io

import numpy as np
import pytest
from django.core.management import call_command
from lxml import html

from leaderboard.models import ImportedScores
from leaderboard.models.packing import pack, unpack
from tests import needs
from tests.leaderboard.figures import charts_with_their_figures, figures_in
from tests.leaderboard.world import API, BOARD, TASK, systems, with_reports_at_once

SYSTEMS = {"systems": ["good.txt", "fair.txt", "poor.txt"]}
HEADER = "system,segment,score"


def scores_of(names, lines=range(1, 61)):
    noise = np.random.default_rng(1).random((len(names), len(lines)))
    return [
        HEADER,
        *(
            f"{names[at]},{lines[line]},{80 - 20 * at + x:.2f}"
            for (at, line), x in np.ndenumerate(noise)
        ),
    ]


@pytest.fixture(params=["human", "higher"])
def without_good(request, world):
    """Ranked by a criterion or an outside metric that covers all systems but one."""
    column = {"file": "j.csv", "holds": request.param, "name": "Score"}
    task = SYSTEMS | {"judgments": [column], "human_published": True, "ranked_by": "Score"}
    return world.load(task, {"j.csv": scores_of(["fair", "poor"])})


def test_the_board_gives_it_no_rank_and_no_line(without_good, client, monkeypatch):
    page = html.fromstring(client.get(BOARD).content)
    assert page.xpath("//td[@class='rank']/text()") == ["1", "2", "–"]
    assert ["ruled" in each for each in page.xpath("//tbody/tr/@class")] == [False, True, False]
    assert "1 system has no Score score, and so no rank and no test." in page.text_content()
    standings = [list(each["scores"].values())[-1] for each in systems(client).values()]
    assert [(each["rank"], each["cluster"]) for each in standings] == [
        ([1, 1], 1),
        ([2, 2], 2),
        (None, None),
    ]
    charts_with_their_figures(monkeypatch)
    assert [row[0] for row in figures_in(client.get(f"{BOARD}scores.svg"))["intervals"][1]] == [
        "fair",
        "poor",
    ]


def test_the_downloads_give_it_no_rank_and_no_line(without_good, client):
    *_, last = csv.reader(io.StringIO(client.get(f"{BOARD}tables/ranking.csv").text))
    assert last[:4] == ["", "", "", "good"]
    assert client.get(f"{BOARD}tables/ranking.tex").text.count("\\midrule") == 2


def test_its_pairs_are_untested(without_good, client):
    page = html.fromstring(client.get(f"{BOARD}significance/").content)
    assert page.xpath("//tbody/tr[3]/td/@class") == ["untested", "untested"]
    assert not page.xpath("//td[@class='undecided'] | //tbody/tr[3][@class]")
    pairs = client.get(f"{API}/pairs").json()["pairs"]
    assert [pair["significant"] for pair in pairs] == [True, None, None]
    rows = client.get(f"{BOARD}tables/pairs.json").json()["rows"]
    assert [row[-1] for row in rows] == ["yes", "not tested", "not tested"]


def test_the_overall_ranking_leaves_it_unranked_and_states_its_rule(without_good, client):
    table = client.get("/campaigns/cup/tables/overall.json").json()
    assert [row[:3] for row in table["rows"]] == [
        [1, "fair", 1],
        [2, "poor", 2],
        [None, "good", None],
    ]
    assert "was not judged" in table["notes"][0]


def test_an_outside_metric_is_tested_on_the_units_that_it_covers(world, client):
    column = {"file": "j.csv", "holds": "higher", "name": "Score"}
    task = SYSTEMS | {"judgments": [column], "unit": "document", "ranked_by": "Score"}
    world.load(task, {"j.csv": scores_of(["fair", "poor"], range(1, 16))})
    assert "no test is possible on 3 documents" in client.get(BOARD).text
    first, second, _ = (each["id"] for each in systems(client).values())
    with with_reports_at_once():
        pair = client.get(f"{API}/pairs/{first}/{second}").json()
    assert set(pair["p_values"].values()) == {None}
    assert pair["verdict"].endswith("The difference was not tested.")
    ranks = [
        each["scores"]["Score"]["rank"] for each in systems(client, subset="domain=talk").values()
    ]
    assert ranks == [None] * 3


def test_a_stored_p_of_1_for_systems_that_share_no_segment_is_no_test(world, client):
    rows = scores_of(["good"], range(1, 31)) + scores_of(["poor"], range(31, 61))[1:]
    task = SYSTEMS | {"judgments": [{"file": "j.csv"}], "human_test": "wilcoxon"}
    world.load(task | {"human_published": True}, {"j.csv": rows})
    # As the first release left it.
    column = ImportedScores.objects.get()
    column.facts.pop("units", None)
    results = unpack(column.results)
    results["pairs"]["p"] = 1
    column.results = pack(**results)
    column.save()
    (pair,) = client.get(f"{API}/human").json()["pairs"]
    assert (pair["p"], pair["significant"]) == (None, None)


def test_a_test_of_spreads_does_not_call_a_difference_chance(world, client):
    world.load(tasks=[TASK | SYSTEMS | {"test": "f"}])
    first, _, last = (each["id"] for each in systems(client).values())
    with with_reports_at_once():
        page = client.get(f"{BOARD}pairs/{first}/{last}/").text
    assert "could be chance" not in page
    assert "80% power" not in page


def test_wmt24s_unjudged_systems_have_no_rank_by_esa(world, client):
    folder = needs.data("wmt24-en-ja")
    files = {path.name: path.read_bytes() for path in folder.glob("systems/*")}
    task = {"slug": "de-en", "source_language": "en", "target_language": "ja", "metrics": ["chrf"]}
    task |= {"references": ["ref.txt"], "systems": list(files), "samples": 100}
    world.load(tasks=[task], files=files | {"ref.txt": (folder / "reference.A.txt").read_bytes()})
    options = {"name": "ESA", "publish": True, "stdout": io.StringIO()}
    call_command("import_judgments", "cup/de-en", folder / "human/esa.csv", **options)
    ranks = [each["scores"]["human:ESA"]["rank"] for each in systems(client, metric="ESA").values()]
    assert ranks[12:] == [None] * 11
    assert max(worst for _, worst in ranks[:12]) == 12
    latex = client.get(f"{BOARD}tables/ranking.tex", {"metric": "ESA"}).text
    assert latex.split("\\midrule")[-1].count("\\\\\n") > 11
    rows = client.get(f"{BOARD}tables/matrix.json", {"metric": "ESA"}).json()["rows"]
    assert {mark for row in rows for mark in row[13:]} == {"n/a", ""}
