"""How a task's files are read: choosing it in the admin, and showing it to whoever sent them."""

import random
from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import html
from sklearn import metrics

from leaderboard.exchange.campaign_format import parse
from leaderboard.models import Task
from scoring.significance.procedure import TESTS
from tests.leaderboard.forms import ADMIN, Tab, change, problems, saved
from tests.leaderboard.world import (
    API,
    BOARD,
    GOOD,
    REFERENCE,
    SOURCE,
    systems,
    upload,
    with_reports_at_once,
    work,
)

ADD = f"{ADMIN}/task/add/"


def parallel(english, heading="English"):
    rows = (f"{ours}\t{theirs}\t<b>note</b>" for ours, theirs in zip(SOURCE, english, strict=True))
    return [f"German\t{heading}\tNote", *rows]


def choices(response, name):
    page = html.fromstring(response.text)
    return page.xpath(f"//select[@name='{name}']/option/@value | //input[@name='{name}']/@value")


def test_an_organizer_goes_from_a_refusal_to_a_task_and_chooses_no_file_twice(world, client):
    organizer = world.load().organizer
    files = {
        "references": upload(parallel(REFERENCE), "gold.tsv"),
        "systems": upload(parallel(GOOD, "Ours"), "Ours.tsv"),
    }
    refused = Tab(organizer, ADD).send(campaign=world.campaign.pk, header="True", **files)
    assert "several columns that may hold the reference" in problems(refused)
    assert choices(refused, "reference_columns") == ["German", "English", "Note"]
    assert "The first rows of Ours.tsv" in refused.text
    assert "<b>note" not in refused.text

    picks = {"reference_columns": "English", "source_column": "German"}
    previewed = Tab(organizer, ADD, refused).send(title="New", slug="new", _preview="1", **picks)
    assert (problems(previewed), Task.objects.count()) == ("", 1)
    assert "reference from &#x27;English&#x27;" in previewed.text
    assert "output from &#x27;Ours&#x27;" in previewed.text
    assert choices(previewed, "source_columns") == ["German", "Note"]

    Tab(organizer, ADD, previewed).save()
    work()
    api = API.replace("de-en", "new")
    (system,) = client.get(f"{api}/leaderboard").json()["systems"]
    world.member("a").submit(GOOD, name="plain")
    assert system["scores"]["bleu"]["value"] == systems(client)["plain"]["scores"]["bleu"]["value"]
    assert client.get(f"{api}/files/source").text.splitlines() == SOURCE

    task = Task.objects.get(slug="new")
    assert task.columns == {"reference": ["English"], "source": ["German"]}
    assert "The first items, as they are scored" in organizer.get(change(task)).text
    saved(organizer, change(task))
    assert task.versions.count() == 1


def test_a_kept_file_can_be_dropped_and_cannot_be_made_up(world):
    organizer = world.load().organizer
    fields = {"campaign": world.campaign.pk, "title": "New", "slug": "new"}
    files = {"references": upload(REFERENCE), "source": upload(SOURCE[1:])}
    refused = Tab(organizer, ADD).send(**fields, **files)
    (token,) = choices(refused, "kept-references")
    forged = Tab(organizer, ADD, refused).send(**{"kept-references": f"x{token}"})
    assert (forged.status_code, "no longer kept" in forged.text) == (409, True)
    Tab(organizer, ADD, refused).save(**{"kept-source": None})
    assert [each["role"] for each in Task.objects.get(slug="new").files] == ["references"]


def test_a_refused_submission_keeps_its_file_in_the_admin(world):
    team, address = world.load().member("a").team, f"{ADMIN}/submission/add/"
    refused = Tab(world.organizer, address).send(task=world.task.pk, name="x", file=upload(GOOD))
    Tab(world.organizer, address, refused).save(team=team.pk)
    assert world.task.submissions.get().file_name == "output.txt"


def test_a_sender_sees_the_reading_of_their_own_file_and_nobody_else_does(world, client):
    member = world.load().member("a")
    table = ["Our run", "line\tOurs", *(f"{at}\t{line}" for at, line in enumerate(GOOD, 1))]
    expected = {
        "format": "TSV, 60 items",
        "columns": "id from 'line', output from 'Ours'",
        "left out": "titles (1), header (1)",
        "joined": "by row number",
        "first item": f"id '1': {GOOD[0]!r}",
    }
    assert member.send(table, f"{API}/validate", "o.tsv").json()["reading"] == expected
    checked = member.post(f"{BOARD}submit/", {"file": upload(table, "o.tsv"), "check": "yes"})
    assert "by row number" in checked.text
    submission = member.submit(table, file="o.tsv")
    address = f"/api/v1/submissions/{submission.key}"
    assert member.get(address).json()["reading"] == expected
    assert "by row number" in member.get(submission.get_absolute_url()).text
    assert client.get(address).json()["reading"] == {}
    assert "by row number" not in client.get(submission.get_absolute_url()).text


def test_the_campaign_file_sets_the_reading_and_a_package_keeps_it(world):
    reading = {"columns": {"id": "none", "reference": 2}, "header": True, "input_format": "tsv"}
    task = {"slug": "de-en", "references": "gold.txt", "systems": "good.txt", **reading}
    world.load(tasks=[task], files={"gold.txt": parallel(REFERENCE)})
    with with_reports_at_once():
        (exported,) = parse(ZipFile(BytesIO(world.export("package"))).read("campaign.toml"))[
            "tasks"
        ]
    reading["columns"] = {"id": ["none"], "reference": ["2"]}
    assert {key: exported[key] for key in reading} == reading


def test_participants_are_told_the_layout_and_its_template_is_read(world):
    gold = [f"u-{at} {line}" for at, line in enumerate(REFERENCE)]
    task = {"slug": "de-en", "references": "text", "input_format": "kaldi", "metrics": ["wer"]}
    member = world.load(tasks=[task], files={"text": gold}).member("a")
    page = member.get(f"{BOARD}submit/").text
    assert "as Kaldi writes them" in page
    assert "lain text with exactly" not in page
    member.submit(member.get(f"{BOARD}files/template").content, name="empty")
    member.submit(gold[::-1], name="right")
    scores = systems(member, entries="all")
    assert [scores[name]["scores"]["wer"]["value"] for name in ("empty", "right")] == [100, 0]


def test_unlabelled_items_have_their_place_in_the_public_order(world):
    gold = ["id,label", "d,x", "b,-", "c,y", "a,y", "e,x"]
    task = {"slug": "de-en", "kind": "classification", "references": "g.csv", "unlabelled": "-"}
    member = world.load(tasks=[task], files={"g.csv": gold}).member("a")
    assert member.get(f"{BOARD}files/template").text.split()[1:] == ["a,", "b,", "c,", "d,", "e,"]
    submission = member.submit(list("yxyxy"), name="ours")
    assert systems(member)["ours"]["scores"]["accuracy"]["value"] == 75
    rows = world.organizer.get(f"/submissions/{submission.key}/tables/segments.json").json()["rows"]
    assert [row[1] for row in rows] == [100, 100, 100, 0]


def test_a_label_may_hold_a_comma_in_the_form(world):
    gold = ["Cause(e1,e2)", "per:title", "Cause(e1,e2)", "Other"]
    task = {"slug": "de-en", "kind": "classification", "references": "g.txt"}
    world.load(tasks=[task], files={"g.txt": gold})
    specs = ["f1:label=Cause(e1,e2)", "f1:label=per:title", "accuracy"]
    saved(
        world.organizer, change(world.task), metrics=", ".join(specs), labels=", ".join(set(gold))
    )
    saved(world.organizer, change(world.task))
    assert (world.task.metrics, set(world.task.labels)) == (specs, set(gold))


def label_sets(seed, gold=None):
    draw = random.Random(seed)
    rows = gold or [[0] * 3] * 120
    marks = [[mark ^ (draw.random() < 0.1 * seed) for mark in row] for row in rows]
    table = [f"i{at},{'ab'[at % 2]},{','.join(map(str, row))}" for at, row in enumerate(marks)]
    return marks, ["id,domain,anger,fear,joy", *table]


def word_tags(seed, gold=None):
    draw = random.Random(seed)
    rows = gold or [[0] * (2 + at % 7) for at in range(120)]
    marks = [[mark ^ (draw.random() < 0.1 * seed) for mark in row] for row in rows]
    table = [
        f"i{at},{'ab'[at % 2]},{' '.join(('OK', 'BAD')[mark] for mark in row)}"
        for at, row in enumerate(marks)
    ]
    return marks, ["id,domain,tags", *table]


@pytest.mark.parametrize(("kind", "make"), [("multilabel", label_sets), ("tagging", word_tags)])
def test_label_sets_and_tags_have_boards_subsets_tests_and_explanations(world, client, kind, make):
    gold, table = make(4)
    outputs = {"near": make(1, gold), "far": make(3, gold)}
    files = {"g.csv": table} | {f"{name}.csv": rows for name, (_, rows) in outputs.items()}
    task = {
        "slug": "de-en",
        "kind": kind,
        "references": "g.csv",
        "systems": ["near.csv", "far.csv"],
    }
    world.load(tasks=[task], files=files)

    def pooled(rows):
        return rows if kind == "multilabel" else [mark for row in rows for mark in row]

    for subset, step in (("", 1), ("domain=a", 2)):
        board = systems(world.organizer, subset=subset)
        for name, (marks, _) in outputs.items():
            expected = metrics.f1_score(
                pooled(gold[::step]), pooled(marks[::step]), average="macro"
            )
            assert board[name]["scores"]["f1"]["value"] == pytest.approx(100 * expected, abs=0.006)
    near, far = board["near"]["id"], board["far"]["id"]
    with with_reports_at_once():
        pair = world.organizer.get(f"{API}/pairs/{near}/{far}?metric=f1").json()
        assert world.organizer.get(f"{BOARD}pairs/{near}/{far}/").status_code == 200
    assert set(pair["p_values"]) == set(TESTS)
    assert max(pair["p_values"][test] for test in ("bootstrap", "randomization", "mcnemar")) < 0.01
    assert "Precision" in world.organizer.get(f"/submissions/{near}/").text
    assert ("anger" in client.get(f"{BOARD}files/template").text) == (kind == "multilabel")


def as_read(response):
    return html.fromstring(response.text).get_element_by_id("id_reading").text_content()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [({"header": "True"}, "several columns"), ({"seed": "x"}, "Seed: Enter a whole number")],
)
def test_what_stops_a_preview_is_shown_in_it(world, fields, problem):
    tab = Tab(world.load().organizer, ADD)
    assert "needs a reference" not in as_read(world.organizer.get(ADD))
    shown = as_read(
        tab.send(references=upload(parallel(REFERENCE), "g.tsv"), _preview="1", **fields)
    )
    assert problem in shown
    assert "This is a preview" not in shown
