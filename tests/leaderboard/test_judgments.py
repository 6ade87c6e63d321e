import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from leaderboard.models import Column, JudgmentFile
from tests import needs
from tests.files import table_file
from tests.leaderboard.forms import problems, resubmit, saved
from tests.leaderboard.world import API, BOARD, systems, upload, with_reports_at_once, work

ADD = "/admin/leaderboard/judgmentfile/add/"
MEANS = {"good": 80, "fair.1": 60, "Poor": 20, "refA": 90}


def ratings(header=("system", "segment", "score"), shift=0):
    rows = [
        (name, line, mean + shift + line % 7) for name, mean in MEANS.items() for line in range(60)
    ]
    return table_file("ratings.csv", [header, *rows])


def previewed(world, file, **fields):
    page = saved(
        world.organizer, ADD, task=world.task.pk, file=upload(file.data, file.name), **fields
    ).url
    work()
    return page


def imported(world, file, **fields):
    page = previewed(
        world, file, **{key: fields.pop(key) for key in ("holds", "name") if key in fields}
    )
    saved(world.organizer, page, **{"import": "yes"}, **fields)
    work()
    return page


def human(client):
    return {each["name"]: each for each in client.get(f"{API}/human").json()["systems"]}


@pytest.fixture
def world(world):
    return world.load({"systems": ["good.txt", "fair.txt", "poor.txt"]})


def test_a_preview_stores_nothing_and_its_names_can_be_corrected(world, client):
    page = previewed(world, ratings())
    report = world.organizer.get(page).context["report"]
    assert (report["read"], report["first_segment"]) == (240, 0)
    assert [name for name, found, _ in report["systems"] if not found] == ["Poor", "refA"]
    assert not Column.objects.exists()
    poor = world.task.submissions.get(name="poor")
    saved(world.organizer, page, system_0=poor.pk, **{"import": "yes"})
    work()
    assert list(human(world.organizer)) == ["refA", "good", "fair", "poor"]
    assert client.get(f"{API}/human").status_code == 404
    world.step("human_published")
    assert human(client)["fair"]["rank"] == [3, 3]
    assert systems(client)["poor"]["scores"]["human:Human"]["value"] == pytest.approx(22.9)


def test_columns_are_chosen_in_the_form(world):
    page = previewed(world, ratings(("engine name", "n°", "how good")))
    assert "not clear which column" in problems(world.organizer.get(page))
    columns = {"column_system": "engine name", "column_segment": "n°", "column_score": "how good"}
    saved(world.organizer, page, **columns, preview="yes")
    work()
    assert world.organizer.get(page).context["report"]["used"] == 240


def test_an_import_counts_once_and_can_be_replaced_or_removed(world):
    imported(world, ratings())
    previewed(world, ratings())
    assert (JudgmentFile.objects.count(), human(world.organizer)["good"]["judgments"]) == (1, 60)
    page = imported(world, ratings(shift=5), replace="on")
    assert human(world.organizer)["good"]["score"] == pytest.approx(87.9)
    world.organizer.post(page.replace("change", "delete"), {"post": "yes"})
    assert world.organizer.get(f"{API}/human").status_code == 404


def test_an_import_that_fails_changes_nothing(world):
    imported(world, ratings())
    before = human(world.organizer)
    page = imported(world, table_file("s.csv", [("system", "score"), ("good", 1), ("fair", 2)]))
    assert "would mix judgments of different kinds" in problems(world.organizer.get(page))
    assert human(world.organizer) == before


def test_an_outside_metric_is_a_column_like_any_other(world, client):
    assert "needs a name" in problems(
        resubmit(world.organizer, ADD, task=world.task.pk, holds="lower", file=upload(["x"]))
    )
    noise = np.random.default_rng(1).normal(size=(3, 60))
    names = ("poor", "good", "fair")
    rows = [
        (names[at], line + 1, round(at + error, 3)) for (at, line), error in np.ndenumerate(noise)
    ]
    imported(
        world,
        table_file("x.csv", [("system", "line", "MetricX"), *rows]),
        holds="lower",
        name="MetricX",
    )
    imported(world, ratings(), system_0=world.task.submissions.get(name="poor").pk)
    world.set_task(ranked_by="MetricX", human_published=True)
    board = systems(client)
    assert list(board) == list(names)
    score = board["good"]["scores"]["MetricX"]
    assert score["value"] == pytest.approx(1 + noise[1].mean(), abs=1e-3)
    assert score["ci"][0] < score["value"] < score["ci"][1]
    assert score["rank"] == [2, 2]
    assert list(systems(client, metric="human", subset="")) == ["good", "fair", "poor"]
    assert "MetricX" in systems(client, subset="domain=news")["good"]["scores"]
    with with_reports_at_once():
        found = client.get(f"{API}/correlations").json()["correlations"]
        assert (
            client.get(f"{BOARD}pairs/{board['poor']['id']}/{board['good']['id']}/").status_code
            == 200
        )
    assert next(each["value"] for each in found if each["metric"] == "MetricX") < 0


def test_judgments_follow_a_new_version(world):
    imported(world, ratings())
    before = human(world.organizer)
    world.load({"metrics": ["ter"]})
    assert world.task.versions.get(state="published").number == 2
    assert human(world.organizer) == before


def test_a_type_of_system_is_left_out_beside_all(db, client):
    call_command("import_campaign", needs.DEMO / "campaign.toml", wait=True)
    with with_reports_at_once():
        address = "/campaigns/demo/tasks/de-en/tables/correlations.json"
        rows = client.get(address, {"without": "llm", "criterion": "fluency"}).json()["rows"]
        overview = client.get("/campaigns/demo/tables/correlations.json").json()
    assert [row[:3] for row in rows[:2]] == [["BLEU", "all", 7], ["BLEU", "without llm", 5]]
    assert overview["rows"][1][2] == rows[0][3]


def test_the_command_on_wmt21(db, client):
    call_command("import_campaign", needs.data("wmt21.toml"), wait=True)
    address, said = "/api/v1/campaigns/wmt21/tasks/ja-en", io.StringIO()
    for name, levels in (("ad-seg-scores-ja-en.csv", 1), ("judgments.tsv", 2)):
        file = needs.data(f"wmt21-ja-en/human/{name}")
        options = {"name": "DA", "replace": True, "publish": True, "stdout": said}
        call_command("import_judgments", "wmt21/ja-en", file, **options)
        best = client.get(f"{address}/human").json()["systems"][0]
        assert (best["name"], best["rank"], round(best["score"], 3)) == ("HuaweiTSC", [1, 1], 0.141)
        with with_reports_at_once():
            found = client.get(f"{address}/correlations").json()["correlations"]
        assert (found[0]["value"], len({each["level"] for each in found})) == (0.8069, levels)
    assert said.getvalue().count("do not seem to be line numbers") == 1
    with pytest.raises(CommandError, match="no task 'wmt21'"):
        call_command("import_judgments", "wmt21", file)
