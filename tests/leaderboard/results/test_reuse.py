"""Each metric is scored once on the same content, and has a status and a signature of its own."""

import pytest
from lxml import html

import scoring
from leaderboard import storage
from leaderboard.models import Job, Output, Result, SubsetScore
from leaderboard.results.outputs import fetch_lines, store_lines
from leaderboard.tasks import versions
from leaderboard.tasks.loading import LoadedVersion, _load_version
from scoring.metrics import contract, registry
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.results.test_boards import (
    SYSTEMS,
    assert_as_in_the_library,
    in_the_library,
)
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    as_bytes,
    in_days,
    phase,
    systems,
    with_reports_at_once,
    work,
)

QUICK_QUEUES = ("uploads", "interactive", "bulk")


class Shorter(scoring.MeanMetric):
    """The share of segments that are shorter than their source."""

    name = "shorter"
    needs_source = is_slow = True

    def score_segments(self, prepared, output):
        return [100 * (len(a) < len(b)) for a, b in zip(output.lines, prepared.source, strict=True)]


def shorter(lines, source=SOURCE):
    return pytest.approx(
        100 * sum(len(a) < len(b) for a, b in zip(lines, source, strict=True)) / 60, abs=0.005
    )


@pytest.fixture(autouse=True)
def _with_a_slow_metric(monkeypatch):
    monkeypatch.setitem(registry._BUILT_IN, "shorter", (Shorter, {}))
    _load_version.cache_clear()


@pytest.fixture
def scored(monkeypatch):
    """The name of each metric that scores some text, once for each time."""
    calls, score_one = [], scoring.Scorer.score_one

    def noting(self, spec, output):
        calls.append(spec)
        return score_one(self, spec, output)

    monkeypatch.setattr(scoring.Scorer, "score_one", noting)
    return calls


def test_adding_a_metric_scores_that_metric_alone(world, scored):
    world.load(SYSTEMS | {"documents": []})
    before = set(SubsetScore.objects.values_list("pk", flat=True))
    scored.clear()
    world.load(SYSTEMS | {"documents": [], "metrics": ["bleu", "chrf", "ter"]})
    assert scored == ["ter"] * 3
    assert SubsetScore.objects.exclude(pk__in=before).count() == 3
    assert_as_in_the_library(world.organizer, in_the_library([REFERENCE], ["bleu", "chrf", "ter"]))


def test_another_test_or_seed_resamples_the_stored_statistics(world, scored):
    world.load(SYSTEMS)
    for options in ({"seed": 7}, {"seed": 7, "test": "randomization"}, {"samples": 200}):
        scored.clear()
        world.load(SYSTEMS | options)
        assert scored == []
        expected = in_the_library([REFERENCE], ["bleu", "chrf"], **options)
        assert_as_in_the_library(world.organizer, expected)


@pytest.mark.parametrize(
    ("task", "files", "options"),
    [
        ({}, {"ref.txt": POOR}, {}),
        ({"lowercase": True}, {}, {"lowercase": True}),
        ({"tokenize": "char"}, {}, {"tokenize": "char"}),
        ({"references": ["ref.txt", "poor.txt"]}, {}, {}),
    ],
)
def test_whatever_changes_a_score_is_in_its_key(world, task, files, options):
    world.load(SYSTEMS).load(SYSTEMS | task, files)
    texts = {"ref.txt": REFERENCE, "poor.txt": POOR} | files
    references = [texts[name] for name in task.get("references", ["ref.txt"])]
    expected = scoring.Scorer(references, ["bleu"], "en", **options).score(GOOD)["bleu"].value
    assert systems(world.organizer)["good"]["scores"]["bleu"]["value"] == pytest.approx(expected)


def test_a_metric_gets_the_source_and_is_scored_again_for_another(world):
    task = {"systems": ["good.txt"], "metrics": ["shorter"]}
    for source in (SOURCE, [line[:40] for line in SOURCE]):
        world.load(task, {"source.txt": source})
        assert systems(world.organizer)["good"]["scores"]["shorter"]["value"] == shorter(
            GOOD, source
        )
    with pytest.raises(scoring.InputError, match="reads the source"):
        world.load(task | {"source": []})


def test_the_same_lines_in_another_file_and_phase_are_not_scored_again(world, scored):
    later = phase(slug="later", kind="post-evaluation", opens=in_days(-0.5), closes=in_days(9))
    world.load(phases=[phase(), later])
    first, second = world.member("a"), world.member("b")
    first.submit(GOOD)
    world.campaign.phases.filter(slug="test").update(closes=in_days(-0.6))
    scored.clear()
    again = second.submit(as_bytes(GOOD).replace(b"\n", b"\r\n"))
    assert (again.phase.slug, scored) == ("later", [])
    assert len(set(Output.objects.values_list("lines_digest", flat=True))) == 1
    assert again.outputs.get().resemblance == 1


def test_two_teams_with_the_same_lines_are_paired_as_in_the_library(world):
    outputs = {"fair": GOOD, "good": GOOD, "poor": POOR}
    world.load(SYSTEMS, {"fair.txt": GOOD})
    expected = in_the_library([REFERENCE], ["bleu", "chrf"], outputs)
    world.set_campaign(anonymous=False)
    shown = world.organizer.get(f"{API}/pairs").json()["pairs"]
    assert sorted(each["p"] for each in shown) == pytest.approx(
        sorted(each["p"] for each in expected["pairs"][:3])
    )
    assert (shown[0]["p"], shown[0]["effect_size"], shown[0]["significant"]) == (1, 0, False)


def as_another_release(monkeypatch):
    monkeypatch.setattr(contract, "VERSION", "9.9")
    _load_version.cache_clear()


def test_an_upgrade_rescores_nothing_and_each_row_keeps_its_own_signature(
    world, client, scored, monkeypatch
):
    world.load({"systems": ["good.txt", "fair.txt"]})
    as_another_release(monkeypatch)
    scored.clear()
    world.load({"systems": ["good.txt", "fair.txt"], "seed": 1})
    assert scored == []
    new = world.member("a").submit(POOR, name="new")
    releases = {
        name: each["scores"]["bleu"]["signature"].endswith("mtboard-9.9")
        for name, each in systems(client).items()
    }
    assert releases == {"good": False, "fair": False, "new": True}
    for page in ("", "tables/ranking.json"):
        assert "; for new: metric:bleu" in client.get(BOARD + page).text
    for submission in world.task.submissions.all():
        card = client.get(f"/api/v1/submissions/{submission.key}").json()
        assert card["scores"]["chrf"]["signature"].endswith("9.9") == (submission == new)


def test_a_metrics_new_revision_is_scored_again_and_no_other(world, scored, monkeypatch):
    world.load({"systems": ["good.txt"]})
    monkeypatch.setattr(registry.Bleu, "revision", 2)
    _load_version.cache_clear()
    scored.clear()
    world.load({"systems": ["good.txt"], "seed": 1})
    assert scored == ["bleu"]


def test_score_again_reuses_nothing_and_later_versions_reuse_what_it_scored(world, scored):
    world.load({"systems": ["good.txt"]})
    scored.clear()
    versions.revise(world.task, "tests", publish_when_scored=True, again=True)
    work()
    world.load({"systems": ["good.txt"], "seed": 1})
    assert scored == ["bleu", "chrf"]


def test_pages_show_an_outputs_lines_without_reading_its_upload(world, monkeypatch):
    world.load(SYSTEMS)
    monkeypatch.setattr(LoadedVersion, "output", None)
    first, second, _ = (each["id"] for each in systems(world.organizer).values())
    with with_reports_at_once():
        page = world.organizer.get(f"{BOARD}pairs/{first}/{second}/")
    assert html.fromstring(page.text).find_class("segment")
    assert world.organizer.get(f"/submissions/{first}/files/output").content == as_bytes(GOOD)


@pytest.mark.parametrize("lines", [[""], ["a\nb", "", "\\n ÿ\r"], ["\u2028\x85", "\ud800"]])
def test_stored_lines_come_back_as_they_were(db, lines):
    assert fetch_lines(store_lines(lines)) == lines


def test_a_clean_uploads_lines_take_no_second_file(world):
    submission = world.load().member("a").submit(GOOD)
    assert submission.outputs.get().lines_digest == submission.digest
    assert storage.fetch(submission.digest) == as_bytes(GOOD)


def test_a_row_is_shown_while_its_slow_metric_is_still_to_come(world, client):
    member = world.load({"systems": ["good.txt"], "metrics": ["bleu", "shorter"]}).member("a")
    key = member.send(FAIR, name="new").json()["id"]
    work(queue__in=QUICK_QUEUES)
    assert Job.objects.get(status="queued").queue == "models"
    waiting = systems(client)["new"]["scores"]
    assert waiting["bleu"]["rank"]
    assert [waiting["shorter"][each] for each in ("status", "value", "rank")] == [
        "waiting",
        None,
        None,
    ]
    assert list(systems(client, metric="shorter")) == ["good", "new"]
    for page in ("", "embed/", "tables/ranking.json"):
        assert "shorter is still to come for 1 system." in client.get(BOARD + page).text
    assert "data-pending" in member.get(f"/submissions/{key}/").text
    other = systems(client)["good"]["id"]
    with with_reports_at_once():
        for address in (f"/submissions/{key}/", f"{BOARD}pairs/{key}/{other}/"):
            page = html.fromstring(world.organizer.get(address).text)
            page.make_links_absolute(f"http://testserver{address}")
            links = page.xpath("//main//a/@href | //main//img/@src")
            assert {world.organizer.get(link).status_code for link in links} == {200}
    work()
    done = systems(client)["new"]["scores"]["shorter"]
    assert (done["status"], done["value"], bool(done["rank"])) == ("done", shorter(FAIR), True)
    assert "still to come" not in client.get(BOARD).text


def test_no_request_runs_a_slow_metric_on_labels(world, monkeypatch):
    class Pondering(scoring.MeanMetric):
        name, kind, is_slow = "pondering", contract.Kind.CLASSIFICATION, True

        def score_segments(self, prepared, output):
            raise AssertionError

    monkeypatch.setitem(registry._BUILT_IN, "pondering", (Pondering, {}))
    task = {"slug": "de-en", "kind": "classification", "metrics": ["accuracy", "pondering"]}
    world.load(tasks=[task | {"references": ["g.txt"]}], files={"g.txt": "ab" * 9})
    assert world.member("a").send("ba" * 9).status_code == 201


def test_a_version_waits_for_a_slow_metric_only_if_the_board_has_it_or_is_ranked_by_it(world):
    def save(**changes):
        review = saved(world.organizer, change(world.task), **changes).url
        work(queue__in=QUICK_QUEUES)
        return "Publish this version" in world.organizer.get(review).text

    world.load({"systems": ["good.txt"]})
    assert not save(metrics="shorter, bleu")
    assert not save(metrics="bleu, shorter", ranked_by="Shorter")
    assert save(ranked_by="")
    review = world.organizer.get(f"{ADMIN}/task/{world.task.pk}/review/").text
    assert "shorter:  shorter is still to come for 1 system." in review
    versions.publish(world.task, "tests", 3)
    work()
    assert not save(lowercase="on")


def test_an_export_waits_for_a_slow_metric(world):
    member = world.load({"metrics": ["bleu", "shorter"]}).member("a")
    member.send()
    dashboard = f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/"
    world.organizer.post(dashboard, {"step": "package"})
    work(queue__in=QUICK_QUEUES)
    assert "Results still to come: 1." in world.organizer.get(dashboard).text


@pytest.mark.parametrize("step", ["statistics", "explain", "aggregator"])
def test_a_metric_that_fails_fails_alone_and_can_be_retried(world, client, monkeypatch, step):
    member = world.load().member("a")
    with monkeypatch.context() as patch:
        patch.setattr(registry.Chrf, step, None)
        submission = member.submit(name="ours")
    scores = systems(client)["ours"]["scores"]
    assert [each["status"] for each in scores.values()] == ["done", "failed"]
    assert not member.team.submissions.get().refunded
    dashboard = f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/"
    assert f"chrf of {submission}" in world.organizer.get(dashboard).text
    world.organizer.post(dashboard, {"step": "retry"})
    assert systems(client)["ours"]["scores"]["chrf"]["status"] == "waiting"
    work()
    assert set(Result.objects.values_list("status", flat=True)) == {"done"}


def test_a_version_in_which_a_metric_fails_is_not_published_unreviewed(world, monkeypatch):
    world.load({"systems": ["good.txt"]})
    monkeypatch.setattr(registry.Chrf, "statistics", None)
    world.load({"systems": ["good.txt"], "lowercase": True})
    assert "chrf of good: It failed" in versions.losses(world.task.versions.get(state="draft"))[0]


@pytest.mark.parametrize(
    ("before", "after", "is_loss"),
    [
        (["bleu"], ["bleu", "shorter"], False),
        (["bleu", "shorter"], ["bleu", "shorter", "ter"], False),
        (["shorter"], ["shorter", "ter"], False),
        (["bleu"], ["shorter", "bleu"], True),
        (["bleu", "shorter"], ["shorter", "bleu"], True),
    ],
)
def test_a_failing_metric_that_a_row_never_had_is_a_loss_only_if_it_takes_its_rank(
    world, monkeypatch, before, after, is_loss
):
    monkeypatch.setattr(Shorter, "score_segments", None)
    world.load({"systems": ["good.txt"], "metrics": before})
    world.set_task(metrics=after)
    draft = versions.revise(world.task, "tests")
    work()
    assert bool(versions.losses(draft)) == is_loss


@pytest.mark.parametrize("status", ["waiting", "failed"])
def test_a_score_that_is_not_there_yet_counts_as_nothing_overall(world, monkeypatch, status):
    def overall():
        table = world.organizer.get("/campaigns/cup/tables/overall.csv").text
        return [row.split(",")[:4] for row in table.splitlines()[1:]]

    task = {"slug": "de-en", "source": "source.txt", "references": ["ref.txt"]}
    task |= {"systems": ["poor.txt"], "metrics": ["shorter"]}
    member = world.load(tasks=[task, task | {"slug": "other", "metrics": ["bleu"]}]).member("a")
    member.send(GOOD, f"{API.replace('de-en', 'other')}/submissions")
    member.send(GOOD)
    with monkeypatch.context() as patch:
        patch.setattr(Shorter, "score_segments", None)
        work(queue__in=QUICK_QUEUES) if status == "waiting" else work()
    assert Result.objects.exclude(status="done").get().status == status
    assert overall()[1] == ["", "Team a", "", "1"]
    page = world.organizer.get("/campaigns/cup/overall/").text
    assert "still to come or could not be computed: Team a." in page
    world.step("retry")
    assert overall()[0][:2] == ["1", "Team a"]


def test_correlations_take_in_a_slow_metric_once_it_is_done(world):
    rows = [
        f"{name},{line},{line + at}"
        for at, name in enumerate(("poor", "fair", "good"))
        for line in range(60)
    ]
    files, task = (
        {"j.csv": ["system,segment,score", *rows]},
        SYSTEMS | {"judgments": [{"file": "j.csv"}]},
    )
    world.load(task, files)
    saved(world.organizer, change(world.task), metrics="bleu, shorter")
    work(queue__in=QUICK_QUEUES)
    versions.publish(world.task, "tests", 2)

    def metrics():
        with with_reports_at_once():
            assert world.organizer.get(f"{BOARD}correlations/").status_code == 200
            answer = world.organizer.get(f"{API}/correlations").json()
        return {each["metric"] for each in answer["correlations"]}

    assert metrics() == {"bleu"}
    work()
    assert metrics() == {"bleu", "shorter"}


def test_an_upload_leaves_the_cached_pages_of_other_tasks_alone(
    world, client, django_assert_num_queries
):
    task = {"slug": "de-en", "references": ["ref.txt"], "systems": ["good.txt"]}
    member = world.load(tasks=[task, task | {"slug": "other"}]).member("a")
    kept = [address.replace("de-en", "other") for address in (BOARD, f"{API}/leaderboard")]
    renewed = [BOARD, f"{API}/leaderboard", "/campaigns/cup/overall/"]
    for address in kept + renewed:
        client.get(address)
    member.act(member.submit(FAIR), "primary")
    with django_assert_num_queries(len(kept)):
        for address in kept:
            client.get(address)
    assert all("Team a" in client.get(address).text for address in renewed)
    saved(world.organizer, change(world.campaign), title="Another cup")
    assert "Another cup" in client.get(kept[0]).text
