import csv
import io
import json
import re
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from lxml import html

import scoring
from leaderboard.models import Job, Output
from leaderboard.policy.finding import RECEIVED
from scoring.metrics.registry import registry
from scoring.reports.comparisons import comparison_json
from scoring.significance import samples
from scoring.significance.procedure import TESTS
from tests import needs
from tests.latex import assert_compiles
from tests.leaderboard.world import (
    API,
    BOARD,
    DOCUMENTS,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    TASK,
    in_days,
    phase,
    systems,
    with_reports_at_once,
    work,
)

OUTPUTS = {"fair": FAIR, "good": GOOD, "poor": POOR}
SYSTEMS = {"systems": [f"{name}.txt" for name in OUTPUTS]}


def assert_as_in_the_library(client, expected, **query):
    found = systems(client, **query)
    assert list(found) == [each["name"] for each in expected["systems"]]
    for each in expected["systems"]:
        for metric, score in each["scores"].items():
            for key, value in score.items():
                assert found[each["name"]]["scores"][metric][key] == pytest.approx(value), (
                    metric,
                    key,
                )
    pairs = client.get(f"{API}/pairs", query).json()["pairs"]
    assert len(pairs) == 3
    for pair, wanted in zip(pairs, expected["pairs"], strict=False):
        assert pair == pytest.approx(wanted)


def in_the_library(references, metrics, outputs=OUTPUTS, **options):
    scorer = scoring.Scorer(references, metrics, "en")
    scores = {name: scorer.score(lines) for name, lines in outputs.items()}
    return comparison_json(scoring.compare(scores, **options))


@pytest.mark.parametrize("test", [name for name in TESTS if name != "mcnemar"])
def test_a_board_equals_the_librarys_comparison(world, test):
    options = {"test": test, "unit": "document", "correction": "bh", "samples": 200}
    world.load({**SYSTEMS, **options, "metrics": ["ter", "bleu"]})
    expected = in_the_library([REFERENCE], ["ter", "bleu"], documents=DOCUMENTS, **options)
    assert_as_in_the_library(world.organizer, expected)


def test_a_subset_and_a_single_reference_have_boards_of_their_own(world):
    world.load({**SYSTEMS, "references": ["ref.txt", "b.txt"]}, {"b.txt": REFERENCE[::-1]})
    both, metrics = [REFERENCE, REFERENCE[::-1]], ["bleu", "chrf"]
    talk = in_the_library(both, metrics, rows=range(40, 60))
    assert_as_in_the_library(world.organizer, talk, subset="domain=talk")
    assert_as_in_the_library(
        world.organizer, in_the_library(both[1:], metrics), subset="reference=B"
    )


@pytest.mark.parametrize("kind", ["translation", "classification", "detection", "regression"])
def test_every_metric_works_in_a_task_and_explains_itself(world, kind):
    random = np.random.default_rng(1)
    gold = random.integers(0, 2, 60)
    outputs = {name: gold + random.normal(0, at + 1, 60) / 2 for at, name in enumerate(OUTPUTS)}
    if kind == "classification":
        outputs = {name: (values > 0.5).astype(int) for name, values in outputs.items()}
    lines = {name: list(map(str, values)) for name, values in {**outputs, "ref": gold}.items()}
    lines = OUTPUTS | {"ref": REFERENCE} if kind == "translation" else lines
    metrics = [
        name
        for name, (metric, _) in registry().items()
        if metric.kind == kind and not metric.is_slow
    ]
    files = {f"{name}.txt": each for name, each in lines.items()}
    world.load({**SYSTEMS, "kind": kind, "metrics": metrics}, files)
    expected = in_the_library([lines.pop("ref")], metrics, lines)
    assert_as_in_the_library(world.organizer, expected)

    first, second, _ = (each["id"] for each in systems(world.organizer).values())
    with with_reports_at_once():
        pages = [
            world.organizer.get(each)
            for each in (f"/submissions/{first}/", f"{BOARD}pairs/{first}/{second}/")
        ]
        wanted = {"translation": "Substitutions", "classification": "Confusion", "detection": "ROC"}
        assert wanted.get(kind, "Segment scores") in pages[0].text
        for address in (html.fromstring(page.content).xpath("//img/@src")[0] for page in pages):
            assert b"<svg" in world.organizer.get(address).content


def test_an_undefined_score_is_null_with_a_reason_and_has_no_rank(world, client):
    files = {
        "ref.txt": range(60),
        "good.txt": range(60),
        "fair.txt": [1] * 60,
        "poor.txt": range(60, 0, -1),
    }
    world.load({**SYSTEMS, "kind": "regression"}, files)
    name, last = systems(client).popitem()
    assert (name, last["scores"]["pearson"]["value"]) == ("fair", None)
    assert last["scores"]["pearson"]["reason"]
    assert (last["scores"]["pearson"]["rank"], last["scores"]["pearson"]["cluster"]) == (None, None)
    for page in ("", "significance/", "scores.svg", "tables/pairs.tex"):
        assert client.get(BOARD + page).status_code == 200


def test_a_new_submission_resamples_itself_alone_and_no_page_resamples(world, client, monkeypatch):
    member, measured = world.load(SYSTEMS).member("a"), []
    original = samples.Design.draws
    monkeypatch.setattr(samples.Design, "draws", lambda self: measured.append(1) or original(self))
    key = member.submit([*GOOD[:30], *FAIR[30:]]).key
    subsets = len(world.task.versions.get().facts["subsets"])
    assert len(measured) == subsets
    pair = f"{BOARD}pairs/{key}/{systems(client)['poor']['id']}/"
    assert [client.get(each).status_code for each in (BOARD, f"{BOARD}significance/", pair)] == [
        200,
        200,
        202,
    ]
    assert len(measured) == subsets
    work()
    assert "The difference is significant, and the effect is large" in client.get(pair).text
    assert Job.objects.filter(kind="pair").count() == 1


def test_a_pairs_segments_are_searchable_and_run_the_right_way(world):
    arabic = ["مرحبا بالعالم الجميل", "GPT جملة ثانية هنا"] * 30
    files = {"ref.txt": arabic, "good.txt": arabic, "poor.txt": [f"<b>خطأ {x}" for x in arabic]}
    world.load({"systems": ["good.txt", "poor.txt"], "target_language": "ar"}, files)
    first, second = (each["id"] for each in systems(world.organizer).values())
    with with_reports_at_once():
        page = world.organizer.get(f"{BOARD}pairs/{first}/{second}/", {"q": "gpt", "page": 2})
    tree = html.fromstring(page.content)
    assert len(tree.xpath("//article")) == 10
    assert set(tree.xpath("//dd[@lang='ar'][@dir='rtl']/del/text()")) == {"<b>خطأ"}


def test_a_public_part_gives_the_live_scores_and_the_rest_the_final_ones(world, client):
    world.load({**SYSTEMS, "public_part": "domain=news"})

    def bleu(rows):
        scorer = scoring.Scorer([REFERENCE[rows]], ["bleu"])
        return round(scorer.score(GOOD[rows])["bleu"].value, 2)

    assert systems(client)["good"]["scores"]["bleu"]["value"] == bleu(slice(20))
    assert client.get(f"{API}/leaderboard", {"subset": "domain=talk"}).status_code == 404
    world.step("results_published")
    assert systems(client)["good"]["scores"]["bleu"]["value"] == bleu(slice(20, None))


def test_each_phase_has_its_board_and_baselines_are_on_all(world, client):
    phases = [
        phase(slug="dev", kind="development", shows="everything"),
        phase(opens=in_days(1), closes=in_days(2), shows="everything"),
    ]
    baseline = {"file": "poor.txt", "baseline": True}
    member = world.load({"submissions": [baseline]}, phases=phases, anonymous=False).member("a")
    member.submit(name="early")
    assert list(systems(client)) == ["early", "poor"]
    member.defaults[RECEIVED] = client.defaults[RECEIVED] = in_days(1.5)
    member.submit(name="official")
    assert list(systems(client)) == ["official", "poor"]
    assert list(systems(client, phase="dev")) == ["early", "poor"]


def test_folds_have_a_mean_a_spread_and_a_paired_t(world, client):
    folds = ["fold", *(at % 3 for at in range(60))]
    world.load({**SYSTEMS, "subsets": "folds.csv", "closed": True}, {"folds.csv": folds})
    table = client.get(f"{BOARD}tables/folds.json").json()
    row = dict(zip(table["columns"], table["rows"][0], strict=True))
    scores = [
        scoring.Scorer([REFERENCE[at::3]]).score(GOOD[at::3])["bleu"].value for at in range(3)
    ]
    assert [row[f"Fold {at}"] for at in range(3)] == pytest.approx(scores)
    assert (row["Mean BLEU"], row["SD"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    assert "paired t test by fold" in client.get(f"{BOARD}folds/").text


def test_the_overall_ranking_counts_a_missing_task_as_nothing(world, client):
    world.load(tasks=[TASK | SYSTEMS, TASK | {"slug": "again", "systems": ["fair.txt"]}])
    rows = client.get("/campaigns/cup/tables/overall.json").json()["rows"]
    bleu = {name: each["scores"]["bleu"]["value"] for name, each in systems(client).items()}
    means = {"good": bleu["good"] / 2, "fair": bleu["fair"], "poor": bleu["poor"] / 2}
    assert {row[1]: row[2] for row in rows} == pytest.approx(means)
    assert [row[1] for row in rows] == sorted(means, key=means.get, reverse=True)


def test_names_stay_text_everywhere(world, client, tmp_path):
    names = ["<script>alert(1)</script>", "=cmd|'x'", r"\input{x} 100% & $#_^", "翻訳 مترجم \"'"]
    world.load({"title": names[0]})
    for at, name in enumerate(names):
        world.member(f"p{at}", team=name).submit(
            FAIR, name=name, description=name, file=f'{at}".txt'
        )
    first, second = (systems(client)[name]["id"] for name in names[:2])
    with with_reports_at_once():
        for page in ("", "embed/", "significance/", "scores.svg", f"pairs/{first}/{second}/"):
            text = client.get(BOARD + page).text
            assert "&lt;script&gt;" in text
            assert "<script>" not in text
    cells = [
        cell
        for row in csv.reader(io.StringIO(client.get(f"{BOARD}tables/ranking.csv").text))
        for cell in row
    ]
    assert "'=cmd|'x'" in cells
    assert "=cmd|'x'" not in cells
    tables = (
        client.get(f"{BOARD}tables/{name}.tex").text for name in ("ranking", "matrix", "pairs")
    )
    assert_compiles("".join(tables), tmp_path)


def test_names_in_other_scripts_carry_their_language(world, client):
    names = {"ja": "翻訳くん", "ko": "번역기", "hi": "अनुवादक", "ar": "مترجم 2"}
    world.load({"submissions": [{"file": "good.txt", "name": name} for name in names.values()]})
    page, chart = html.fromstring(client.get(BOARD).text), client.get(f"{BOARD}scores.svg").text
    assert {each.get("lang"): each.text for each in page.xpath("//bdi[@lang]")} == names
    assert dict(re.findall('xml:lang="(..)"[^>]*>\u2068(.*?)\u2069<', chart)) == names


def test_markdown_allows_no_html_script_or_foreign_image(world, client):
    body = "# Rules\n<script>x</script> [a](javascript:x) ![b](https://example.org/b.png) **c**"
    world.load(pages=[{"slug": "rules", "title": "Rules", "body": body}])
    prose = html.fromstring(client.get("/campaigns/cup/pages/rules/").content).find_class("prose")[
        0
    ]
    assert {each.tag for each in prose.iterdescendants()} == {"h2", "p", "a", "strong"}
    assert prose.xpath(".//a/@href") == ["https://example.org/b.png"]


def test_a_visitors_page_is_kept_but_never_stale(world, client, django_assert_num_queries):
    member = world.load(phases=[phase(shows="everything")], anonymous=False).member("a")
    member.submit(name="first")
    assert "first" in client.get(BOARD).text
    with django_assert_num_queries(1):
        assert "first" in client.get(BOARD).text
    member.submit(name="second")
    assert "second" in client.get(BOARD).text
    rounded = systems(client)["second"]["scores"]["bleu"]["value"]
    client.defaults[RECEIVED] = world.campaign.phases.get().closes + timedelta(seconds=1)
    assert systems(client)["second"]["scores"]["bleu"]["value"] != rounded
    world.set_campaign(visibility="draft")
    assert client.get(BOARD).status_code == 404


@pytest.mark.parametrize(
    "query", ["metric=x", "subset=x", "phase=x", "track=x", "metric=%00", "page=-1&q=%00"]
)
def test_a_wrong_address_is_no_server_error(world, client, query):
    world.load(SYSTEMS)
    assert client.get(f"{BOARD}?{query}").status_code == (200 if "page" in query else 404)
    for address in ("/campaigns/%00/", "/api/v1/submissions/%00", f"{BOARD}files/%00"):
        assert client.get(address).status_code == 404


def test_tweeteval_shows_the_official_values(db, client):
    call_command("import_campaign", needs.data("tweeteval.toml"), wait=True)
    (row,) = client.get("/campaigns/tweeteval/tables/overall.json").json()["rows"]
    assert row[4:] == [31.55, 79.83, 55.47, 62.48, 81.55, 72.86]


@pytest.mark.parametrize("name", ["wmt21", "wmt24"])
def test_real_campaigns_show_the_official_values(db, client, name):
    call_command("import_campaign", needs.data(f"{name}.toml"), wait=True)
    for task in client.get(f"/api/v1/campaigns/{name}/tasks").json()["tasks"]:
        expected = json.loads(needs.data(f"{name}-{task['slug']}/expected.json").read_text())
        board = client.get(f"/api/v1/campaigns/{name}/tasks/{task['slug']}/leaderboard").json()
        assert len(board["systems"]) == len(expected)
        for system in board["systems"]:
            for metric, score in system["scores"].items():
                shown = {"nist": 1e-4, "ribes": 5.2e-5}.get(metric, 0.005)
                assert score["value"] == pytest.approx(expected[system["name"]][metric], abs=shown)
    alike = Output.objects.filter(resemblance=1).values_list("submission__name", "resembles__name")
    assert (("XMU", "KwaiNLP") in alike) == (name == "wmt21")
