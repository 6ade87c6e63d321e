"""Tasks that have no references, references for some documents only, or no metric."""

import io
import json
import zipfile
from itertools import compress
from statistics import fmean

import numpy as np
import pytest
from django.core.management import call_command
from django.test import Client

import scoring
from leaderboard.models import Campaign, Job, Task
from leaderboard.tasks.loading import _load_version
from scoring.errors import InputError
from tests import needs
from tests.leaderboard.forms import ADMIN, Tab, change, problems, saved
from tests.leaderboard.results.test_boards import (
    OUTPUTS,
    SYSTEMS,
    assert_as_in_the_library,
    in_the_library,
)
from tests.leaderboard.routes import addresses, routes
from tests.leaderboard.world import (
    API,
    BOARD,
    DOCUMENTS,
    FAIR,
    GOOD,
    REFERENCE,
    SOURCE,
    TASK,
    as_bytes,
    phase,
    systems,
    upload,
    with_reports_at_once,
    work,
)
from tests.reference_free import as_jsonl, length_fit, reference_free  # noqa: F401

LISTING = [line.split("\t") for line in DOCUMENTS]
# All of the news, three of the four manuals, and none of the talks.
KEPT = np.arange(60) < 35
NO_REFERENCES = {"references": []}
IN_JSONL = {"references": ["set.jsonl"], "source": [], "documents": []}
JUDGMENTS = (
    (needs.DEMO / "de-en/judgments.csv")
    .read_text()
    .replace("Kestrel", "good")
    .replace("Plover", "fair")
    .replace("Word-by-word", "poor")
    .encode()
)
OUTSIDE = ["system,segment,score"] + [
    f"{name},{at + 1},{base + at % 7}"
    for name, base in (("fair", 30), ("good", 20), ("poor", 10))
    for at in range(60)
]
IMPORTED = {"j.csv": JUDGMENTS, "qe.csv": OUTSIDE}
HUMAN, QE = {"file": "j.csv"}, {"file": "qe.csv", "holds": "higher", "name": "QE"}


@pytest.fixture(autouse=True)
def _with_metrics(reference_free):  # noqa: F811
    _load_version.cache_clear()


def some_references(kept=KEPT, references=(REFERENCE,), listing=LISTING):
    gaps = [np.where(kept, np.array(lines, object), None) for lines in references]
    return {"set.jsonl": as_jsonl(SOURCE, gaps, listing)}


def fit(lines):
    return pytest.approx(fmean(map(length_fit, lines, SOURCE, strict=True)), abs=0.005)


def text_of(client, address, **query):
    with with_reports_at_once():
        response = client.get(address, query)
    assert response.status_code == 200
    return " ".join(response.text.split())


def pair_of(world):
    keys = dict(world.task.submissions.values_list("name", "key"))
    return f"pairs/{keys['good']}/{keys['poor']}"


def test_a_task_without_references_is_ranked_by_a_metric_that_needs_none(world, client):
    world.load(SYSTEMS | NO_REFERENCES | {"metrics": ["length-fit"]})
    world.member("ann").submit(GOOD[::-1], name="ours")
    scores = {name: each["scores"]["length-fit"] for name, each in systems(client).items()}
    assert (scores["good"]["value"], scores["ours"]["value"]) == (fit(GOOD), fit(GOOD[::-1]))
    assert "|nrefs:0|" in scores["good"]["signature"]
    page = text_of(world.organizer, f"{BOARD}{pair_of(world)}/")
    assert "Only one system has <u>these</u> words" in page
    assert "<del>" not in page
    with pytest.raises(InputError, match=r"de-en: bleu needs a reference.*length-fit"):
        world.load(NO_REFERENCES | {"metrics": ["bleu"]})


@pytest.mark.parametrize(
    "options", [{}, {"unit": "document"}, {"test": "randomization"}, {"test": "wilcoxon"}]
)
def test_a_board_equals_that_of_the_test_set_cut_down(world, options):
    options = options | {"samples": 200}
    references = [REFERENCE, REFERENCE[::-1]]
    task = SYSTEMS | IN_JSONL | options | {"metrics": ["bleu", "length-fit"]}
    world.load(task, some_references(references=references))
    cut = [list(compress(lines, KEPT)) for lines in references]
    outputs = {name: lines[:35] for name, lines in OUTPUTS.items()}
    options["documents"] = DOCUMENTS[:35]
    for subset, texts, rows in (
        ("", cut, None),
        ("domain=manuals", cut, range(20, 35)),
        ("reference=B", cut[1:], None),
    ):
        expected = in_the_library(texts, ["bleu"], outputs, rows=rows, **options)
        assert_as_in_the_library(world.organizer, expected, subset=subset)
        method = world.organizer.get(f"{API}/leaderboard", {"subset": subset}).json()[
            "significance"
        ]
        for key in ("test", "unit", "units"):
            assert method[key] == expected["significance"][key]
        detectable = expected["significance"]["detectable_difference"]["bleu"]
        assert method["detectable_difference"]["bleu"] == pytest.approx(detectable)
    assert systems(world.organizer)["good"]["scores"]["length-fit"]["value"] == fit(GOOD)
    with with_reports_at_once():
        pair = world.organizer.get(f"{API}/{pair_of(world)}").json()
    assert pair["wins"] + pair["ties"] + pair["losses"] == 35


def test_each_metric_has_the_unit_that_its_own_documents_allow(world):
    listing = [("news", f"d{at}") for at in range(60)]
    task = SYSTEMS | IN_JSONL | {"metrics": ["bleu", "length-fit"]}
    world.load(task, some_references(listing=listing))
    method = world.organizer.get(f"{API}/leaderboard").json()["significance"]
    assert (method["unit"], method["units"]) == ("segment", 35)
    assert "document" in method["methods"]["length-fit"]


def test_pages_say_what_a_metric_stands_on(world, client):
    task = SYSTEMS | IN_JSONL | {"metrics": ["bleu", "chrf", "length-fit"], "judgments": [HUMAN]}
    world.load(task, some_references() | IMPORTED)
    ending = "on the segments that have a reference: 35 of 60."
    submission = world.task.submissions.first().get_absolute_url()
    for address in (BOARD, f"{BOARD}tables/ranking.json", f"{BOARD}correlations/", submission):
        assert f"BLEU and chrF stand {ending}" in text_of(world.organizer, address)
    for address in (f"{BOARD}{pair_of(world)}/", f"{BOARD}significance/"):
        assert f"BLEU stands {ending}" in text_of(client, address)
    assert "3 systems on 35 segments, ranked by BLEU" in text_of(client, BOARD)
    assert "on 60 segments, ranked by length-fit" in text_of(client, BOARD, metric="length-fit")
    bleu = systems(client, subset="domain=talk")["good"]["scores"]["bleu"]
    assert (bleu["value"], bleu["referenced_segments"]) == (None, 0)
    assert bleu["reason"] == "None of these segments has a reference."
    dashboard = text_of(world.organizer, f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/")
    assert dashboard.count("There is no reference for 5 of the 12 documents") == 1


def test_a_reference_for_one_more_document_is_scored_anew(world):
    world.load(SYSTEMS | IN_JSONL, some_references())
    world.load(SYSTEMS | IN_JSONL, some_references(np.arange(60) < 40))
    expected = scoring.Scorer([REFERENCE[:40]], ["bleu"]).score(GOOD[:40])["bleu"].value
    assert systems(world.organizer)["good"]["scores"]["bleu"]["value"] == pytest.approx(expected)


def test_a_large_subset_with_few_references_is_kept_secret(world, client):
    listing = [(domain, f"d{at}") for at, (domain, _) in enumerate(LISTING)]
    files = some_references(np.arange(60) < 42, listing=listing)
    world.load(SYSTEMS | IN_JSONL, files, phases=[phase(shows="everything")])
    # The talks have two references. The whole less the other two domains would give their score.
    assert list(client.get(API).json()["subsets"]) == ["", "domain=manuals"]
    with pytest.raises(InputError, match="5 segments or more that have a reference"):
        world.load(SYSTEMS | IN_JSONL | {"public_part": "domain=talk"}, files)


@pytest.mark.parametrize("task", [NO_REFERENCES, {"metrics": ["none"]}, IN_JSONL])
def test_a_task_with_no_metric_checks_and_lists_outputs(world, client, task):
    world.load(SYSTEMS | task, some_references(references=()))
    ann = world.member("ann")
    assert ann.send(GOOD[1:]).status_code == 400
    ours = ann.submit(FAIR[::-1], name="Hers")
    assert "<strong>accepted</strong>. This task collects" in text_of(ann, ours.get_absolute_url())
    board = client.get(f"{API}/leaderboard").json()
    assert [each["name"] for each in board["systems"]] == ["fair", "good", "Hers", "poor"]
    assert (board["ranked_by"], board["systems"][0]["scores"]) == ("", {})
    assert client.get(f"{API}/pairs").json()["pairs"] == []
    assert "4 systems, by name. This task collects outputs" in text_of(client, BOARD)
    assert "Hers,Team ann" in text_of(client, f"{BOARD}tables/ranking.csv")
    assert ann.get(f"/submissions/{ours.key}/files/output").content == as_bytes(FAIR[::-1])


def test_a_collecting_task_still_checks_labels(world):
    task = {"kind": "classification", "metrics": ["none"], "labels": ["yes", "no"]}
    world.load(task, {"ref.txt": ["yes", "no"] * 30})
    assert "maybe" in world.member("ann").send(["maybe"] * 60).text
    with pytest.raises(InputError, match="Give it alone"):
        world.load({"metrics": ["none", "bleu"]})


def test_imported_scores_rank_a_collecting_task_and_then_count_overall(world, client):
    other = TASK | SYSTEMS | {"slug": "other"}
    collecting = TASK | SYSTEMS | NO_REFERENCES
    world.load(tasks=[collecting, other])
    overall = "/campaigns/cup/tables/overall.json"
    assert "Left out, for lack of any score: de-en." in text_of(client, overall)
    world.load(files=IMPORTED, tasks=[collecting | {"judgments": [HUMAN]}, other])
    assert list(systems(world.organizer)) == ["good", "fair", "poor"]
    assert systems(client)["good"]["scores"] == {}
    world.load(files=IMPORTED, tasks=[collecting | {"judgments": [HUMAN, QE]}, other])
    assert [each["scores"]["QE"]["rank"] for each in systems(client).values()] == [
        [place, place] for place in (1, 2, 3)
    ]
    assert "de-en (QE)" in text_of(client, overall)


def test_the_form_makes_a_collecting_task_and_later_gives_it_references(world):
    organizer = world.load().organizer
    fields = {"campaign": world.campaign.pk, "title": "New", "slug": "new"}
    add = Tab(organizer, f"{ADMIN}/task/add/")
    files = {"source": upload(SOURCE), "references": upload([""], "ref.txt")}
    assert "ref.txt: It is empty" in problems(add.send(**fields, **files))
    add.save(**fields, source=upload(SOURCE), systems=upload(GOOD, "good.txt"))
    work()
    task = Task.objects.get(slug="new")
    assert "New has no metric, so it only collects outputs." in text_of(organizer, change(task))

    def publish(**changes):
        review = saved(organizer, change(task), **changes).url
        work()
        page = text_of(organizer, review)
        organizer.post(review, {"publish": task.versions.latest("number").number})
        return page, task.versions.get(state="published").spec["metrics"]

    page, metrics = publish(references=upload(REFERENCE))
    assert metrics == ["bleu", "chrf"]
    assert "BLEU: 1 of 1 row changes" in page
    assert publish(metrics="none")[1] == []
    saved(organizer, change(task), title="Renamed")
    assert not task.versions.filter(state="draft").exists()
    assert publish(remove="references", metrics="length-fit")[1] == ["length-fit"]


def test_a_test_set_with_a_pair_that_lacks_references_imports_whole(db, tmp_path):
    other = [(domain, f"{name}-it") for domain, name in LISTING]
    rows = as_jsonl(SOURCE, [REFERENCE], LISTING) + as_jsonl(SOURCE, [], other, ("de", "it"))
    (tmp_path / "wmt.jsonl").write_bytes(as_bytes(rows))
    printed = io.StringIO()
    call_command("import_campaign", tmp_path / "wmt.jsonl", stdout=printed)
    tasks = dict(Task.objects.values_list("slug", "metrics"))
    assert tasks == {"de-en": ["bleu", "chrf"], "de-it": []}
    assert "de-it has no metric" in printed.getvalue()
    source = Client().get("/campaigns/wmt/tasks/de-it/files/source").text
    assert [json.loads(row)["doc_id"] for row in source.splitlines()][:1] == ["news-1-it"]
    assert REFERENCE[0][:20] not in source


SHAPES = {
    "no references": NO_REFERENCES | {"metrics": ["length-fit"], "judgments": [HUMAN]},
    "some references": IN_JSONL | {"metrics": ["bleu", "length-fit"], "judgments": [HUMAN, QE]},
    "none in the public part": IN_JSONL | {"public_part": "domain=talk", "unit": "document"},
    "collecting": NO_REFERENCES,
    "collecting with references": {"metrics": ["none"], "public_part": "30%"},
    "collecting and judged": NO_REFERENCES | {"judgments": [HUMAN]},
    "collecting with an outside metric": NO_REFERENCES | {"judgments": [HUMAN, QE]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_route_and_export_works_and_the_package_imports_again(world, shape, tmp_path):
    task = TASK | SYSTEMS | SHAPES[shape] | {"subsets": "folds.csv"}
    folds = ["fold", *(at // 20 for at in range(60))]
    files = some_references() | IMPORTED | {"folds.csv": folds}
    world.load(files=files, tasks=[task, TASK | {"slug": "other"}])
    member = world.member("ann")
    ours = member.submit(FAIR[::-1], name="ours")
    package = world.export("package")
    assert "index.html" in zipfile.ZipFile(io.BytesIO(world.export("archive"))).namelist()
    world.step("freeze")
    first, second = pair_of(world).split("/")[1:]
    values = {"campaign": ["cup"], "task": ["de-en"], "key": [ours.key], "extension": ["tex"]}
    values |= {"first": [first], "second": [second], "number": [1], "slug": ["none"]}
    rows = {"campaign": world.campaign.pk, "task": world.task.pk, "submission": ours.pk}
    for route in dict.fromkeys(routes()):
        try:
            filled = list(addresses(route, values, rows))
        except KeyError:
            continue
        for address in filled:
            queries = ["", "?subset=domain%3Dtalk"] if "/tasks/" in route else [""]
            for query in queries:
                for client in (world.organizer, member):
                    with with_reports_at_once():
                        assert client.get(address + query).status_code < 500, address + query
    assert not Job.objects.filter(status="failed").exists()

    def scores():
        return {name: each["scores"] for name, each in systems(world.organizer).items()}

    before = scores()
    Campaign.objects.update(slug="old")
    (tmp_path / "package.zip").write_bytes(package)
    call_command("import_campaign", tmp_path / "package.zip", stdout=io.StringIO())
    work()
    Campaign.objects.get(slug="cup").organizers.add(world.organizer.user)
    assert scores() == before
