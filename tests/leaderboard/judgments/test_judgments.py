import io
import json
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from lxml import html

from leaderboard import storage
from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_upload
from leaderboard.judgments.rereading import changed_files
from leaderboard.models import Campaign, ImportedScores, Job, JudgmentFile
from leaderboard.results.outputs import scored_lines
from scoring import InputError
from scoring.readers.files import File
from tests import needs
from tests.files import on_disk, table_file
from tests.judged import LIVONIAN, LIVONIAN_RATINGS, LIVONIAN_TEST_SET
from tests.leaderboard.forms import problems, resubmit, saved
from tests.leaderboard.world import (
    API,
    BOARD,
    as_bytes,
    systems,
    upload,
    with_reports_at_once,
    work,
)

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
    assert not ImportedScores.objects.exists()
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


def test_wmt22_into_livonian_through_the_admin(world):
    world.campaign = import_campaign(
        from_upload(on_disk(needs.data(LIVONIAN_TEST_SET))), None, True
    )
    work()
    page = previewed(world, on_disk(needs.data(LIVONIAN_RATINGS)))
    assert (
        "Segment numbers start at 1. Rows are joined by line number."
        in world.organizer.get(page).text
    )
    saved(world.organizer, page, **{"import": "yes"})
    work()
    world.step("human_published")
    address = f"/api/v1/campaigns/{world.campaign.slug}/tasks/en-liv"
    judged = world.organizer.get(f"{address}/human").json()["systems"]
    assert {each["name"]: each["score"] for each in judged} == pytest.approx(LIVONIAN, abs=5e-5)
    with with_reports_at_once():
        found = world.organizer.get(f"{address}/correlations").json()["correlations"]
    by_segment = [each["value"] for each in found if each["level"] == "segment"]
    assert len(by_segment) == 4
    assert min(by_segment) > 0.1


MARKS = table_file(
    "mqm.tsv",
    [("system", "seg_id", "category", "severity")]
    + [(name, 1, "Other", severity) for name, severity in (("good", "Minor"), ("poor", "Fatal"))],
    "\t",
)


def penalties(world):
    return [-each["score"] for each in human(world.organizer).values()]


def test_weights_are_set_in_the_preview(world):
    page = previewed(world, MARKS)
    assert "the severity 'Fatal'" in problems(world.organizer.get(page))
    assert "is no weight" in problems(resubmit(world.organizer, page, weights="fatal"))
    saved(world.organizer, page, weights="fatal=50, minor=0.5", preview="yes")
    work()
    assert "Errors weigh: fatal 50, minor 0.5." in world.organizer.get(page).text
    saved(world.organizer, page, **{"import": "yes"})
    work()
    assert penalties(world) == [0.5, 50]


def test_weights_are_set_by_the_command(world, tmp_path):
    (tmp_path / "mqm.tsv").write_bytes(MARKS.data)
    arguments = ("cup/de-en", tmp_path / "mqm.tsv", "--weight", "fatal=7")
    call_command("import_judgments", *arguments, stdout=io.StringIO())
    assert penalties(world) == [1, 7]


def test_weights_of_a_campaign_file_survive_the_findings_package(world):
    def load(weights):
        world.load({"judgments": [{"file": "m.tsv", "weights": weights}]}, {"m.tsv": MARKS.data})

    with pytest.raises(InputError, match="weights must be a table of numbers"):
        load({"fatal": "7"})
    load({"fatal": 7, "minor:other": 0.25})
    package = world.export("package")
    Campaign.objects.get().delete()
    world.campaign = import_campaign(from_upload(File("p.zip", package)), None, True)
    world.campaign.organizers.add(world.organizer.user)
    work()
    assert penalties(world) == [0.25, 7]


def test_a_metric_may_come_in_a_file_for_each_system(world, client):
    files = [
        upload([f"{name}.txt\tSegment {at}\tscore: {score}" for at in range(60)], f"{name}.comet")
        for name, score in (("good", 0.75), ("poor", 0.25))
    ]
    page = saved(world.organizer, ADD, task=world.task.pk, file=files, holds="higher", name="C").url
    work()
    saved(world.organizer, page, **{"import": "yes"})
    work()
    assert [systems(client)[name]["scores"]["C"]["value"] for name in ("good", "poor")] == [
        0.75,
        0.25,
    ]
    assert changed_files(world.task, world.task.versions.get(state="published")) == {}


def test_comets_scores_are_imported_only_for_the_text_that_it_scored(world, client):
    version = world.task.versions.get(state="published")
    lines = scored_lines(version, world.task.submissions.get(name="good"))

    def scores_of(texts):
        scored = {"good.txt": [{"mt": text, "COMET": 0.5} for text in texts]}
        return File("c.json", json.dumps(scored).encode())

    page = imported(world, scores_of(lines[::-1]), holds="higher", name="COMET")
    assert "The output has other text there" in world.organizer.get(page).text
    assert not ImportedScores.objects.exists()
    imported(world, scores_of(lines), holds="higher", name="COMET")
    assert systems(client)["good"]["scores"]["COMET"]["value"] == 0.5


def test_files_that_are_now_read_differently_are_named_and_keep_their_scores(world):
    imported(world, ratings())
    version, before = world.task.versions.get(state="published"), human(world.organizer)
    assert changed_files(world.task, version) == {}
    for data, said in (
        (ratings(shift=1).data, "give other scores"),
        (b"system,score\ngood,x\n", "has the score"),
    ):
        JudgmentFile.objects.update(digest=storage.store(data))
        (sentence,) = changed_files(world.task, version).values()
        assert said in sentence
    assert human(world.organizer) == before


def test_what_an_earlier_release_imported_or_queued_still_works(world):
    file = table_file("j.csv", [("system", "item", "score"), ("good", 2, 9), ("poor", 2, 1)])
    page = previewed(world, file)
    saved(world.organizer, page, first_segment="1", preview="yes")
    work()
    saved(world.organizer, page, **{"import": "yes"})
    work()
    saved(world.organizer, page, preview="yes")
    # That release had no weights, and took such numbers to start at 1 without asking.
    row, run = JudgmentFile.objects.get(), Job.objects.latest("pk")
    del row.applied["weights"], row.report["reading"], run.arguments["choices"]["weights"]
    row.first_segment = row.applied["first_segment"] = None
    row.report["left_out"] = {"no score": 3}
    row.save()
    run.save()
    migration = import_module("leaderboard.migrations.0004_judgment_weights")
    as_then = {"JudgmentFile": JudgmentFile, "Run": Job}
    apps = SimpleNamespace(get_model=lambda app, name: as_then[name])
    migration.fill_in(apps, SimpleNamespace(connection=connection))
    assert JudgmentFile.objects.get().report["reading"][0] == "3 are left out: no score."
    work()
    assert Job.objects.get(pk=run.pk).status == "done"
    assert changed_files(world.task, world.task.versions.get(state="published")) == {}


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        (["system,segment,score", "good,0,71"], ["system", "segment", "score", "good", "0", "71"]),
        (["good,1,2,71", "poor,1,2,9"], ["column 3", "column 4", "good", "1", "2", "71"]),
    ],
    ids=["read", "refused"],
)
def test_a_preview_shows_the_first_rows_under_the_names_in_its_lists(world, rows, shown):
    page = previewed(world, File("j.csv", as_bytes(rows)))
    cells = html.fromstring(world.organizer.get(page).text).xpath("//th/text() | //td/text()")
    assert "|".join(shown) in "|".join(cells)
