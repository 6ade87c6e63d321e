"""An outside metric whose scores an organizer's script posts, one output at a time."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.db import connection
from django.test import Client

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_upload
from leaderboard.jobs.performing import perform
from leaderboard.judgments import columns, importing, posting, rebuilding
from leaderboard.judgments.rereading import changed_files
from leaderboard.models import Campaign, ImportedScores, Job, JudgmentFile, PostedScores
from leaderboard.operations.tidying import tidy
from leaderboard.results.columns import imported
from leaderboard.tasks import versions
from leaderboard.tasks.facts import descriptions
from scoring import InputError
from scoring.readers.files import File
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    TASK,
    claim,
    phase,
    systems,
    with_reports_at_once,
    work,
)

SYSTEMS = {"systems": ["good.txt", "fair.txt", "poor.txt"]}
_NOISE = np.random.default_rng(1).normal(0, 0.1, (3, 60))
SCORES = {
    name: (mean + noise).tolist()
    for name, mean, noise in zip(("good", "fair", "poor"), (0.8, 0.78, 0.3), _NOISE, strict=True)
}
CORRECTED = ["A corrected line.", *REFERENCE[1:]]


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr(posting, "PAUSE", timedelta(0))


@pytest.fixture
def cup(world):
    return world.load(SYSTEMS)


def send(world, name, scores=None, **fields):
    submission = world.task.submissions.get(name=name)
    return world.organizer.post_scores(submission, scores or SCORES[name], **fields)


def post(world, *names, **fields):
    for name in names or SCORES:
        response = send(world, name, **fields)
        assert response.status_code == 200, response.content
    work()


def lacking(world, metric="COMET", under=API):
    response = world.organizer.get(f"{under}/outputs", {"lacking": metric})
    assert response.status_code == 200, response.content
    return sorted(each["name"] for each in response.json()["outputs"])


def column(client, metric="COMET", **query):
    rows = systems(client, metric=metric, **query)
    return {name: row["scores"][metric] for name, row in rows.items()}


def values(client, **query):
    return {name: score["value"] for name, score in column(client, **query).items()}


def means(*names):
    return pytest.approx(
        {name: np.mean(SCORES[name]) if name in names else None for name in SCORES}
    )


def refusal(response):
    return response.status_code, response.json()["detail"]


def as_file(scores):
    rows = (
        f"{name},{line},{'None' if score is None else score}"
        for name, each in scores.items()
        for line, score in enumerate(each, 1)
    )
    return ["system,segment,score", *rows]


def test_outputs_lack_the_metric_until_it_is_posted(cup):
    assert lacking(cup) == lacking(cup, under="/api/v1/campaigns/cup") == ["fair", "good", "poor"]
    given = cup.organizer.segments(cup.task.submissions.get(name="fair"))
    assert (given["source_language"], given["target_language"]) == ("de", "en")
    assert [
        (each["line"], each["source"], each["references"]["A"], each["output"])
        for each in given["segments"]
    ] == list(zip(range(1, 61), SOURCE, REFERENCE, FAIR, strict=True))

    receipt = send(cup, "fair", signature="wmt22-comet-da").json()
    mean = pytest.approx(np.mean(SCORES["fair"]))
    assert receipt == {"metric": "COMET", "segments": 60, "mean": mean, "changed": True}
    assert lacking(cup) == lacking(cup, "comet") == ["good", "poor"]
    assert len(cup.organizer.get(f"{API}/outputs").json()["outputs"]) == 3
    work()
    shown = column(cup.organizer)
    assert values(cup.organizer) == means("fair")
    assert [(each["status"], each["rank"]) for each in shown.values()] == [
        ("done", [1, 1]),
        *[("waiting", None)] * 2,
    ]
    assert shown["fair"]["signature"] == "metric:COMET|computed:elsewhere|wmt22-comet-da"
    assert "COMET is still to come for 2 systems." in cup.organizer.get(BOARD).text


@pytest.mark.parametrize("test", ["bootstrap", "randomization", "wilcoxon"])
@pytest.mark.parametrize("unit", ["segment", "document"])
def test_posts_in_any_order_give_what_a_file_gives(world, test, unit):
    scores = {name: [None, *each[1:]] for name, each in SCORES.items()}
    file = {"file": "scores.csv", "name": "Filed", "holds": "lower"}
    task = SYSTEMS | {"judgments": [file], "test": test, "unit": unit}
    world.load(task, {"scores.csv": as_file(scores)})
    for name, sent in [("poor", "good"), ("good", "good"), ("fair", "fair"), ("poor", "poor")]:
        post(world, name, scores=scores[sent], higher_is_better=False)
    keys = "/".join(world.task.submissions.exclude(name="poor").values_list("key", flat=True))

    def results(metric, subset):
        query = {"metric": metric, "subset": subset}
        with with_reports_at_once():
            answers = [
                world.organizer.get(f"{API}/{path}", query).json()
                for path in ("pairs", f"pairs/{keys}")
            ]
        text = json.dumps([column(world.organizer, **query), *answers]).replace(metric, "")
        return json.loads(text, parse_float=lambda number: round(float(number), 10))

    for subset in ("", "domain=news"):
        assert results("COMET", subset) == results("Filed", subset)
    assert list(column(world.organizer)) == ["poor", "fair", "good"]


def test_posting_again_replaces_and_a_repeat_changes_nothing(cup):
    post(cup)
    stored = list(ImportedScores.objects.values_list("key"))
    assert send(cup, "good").json()["changed"] is False
    assert not claim()
    assert list(ImportedScores.objects.values_list("key")) == stored
    post(cup, "good", scores=[1] * 60, metric="comet")
    assert values(cup.organizer)["good"] == 1
    assert (JudgmentFile.objects.count(), PostedScores.objects.count()) == (1, 3)


def test_concurrent_posts_count_once(shared_world):
    world = shared_world.load(SYSTEMS)
    submissions = list(world.task.submissions.all())
    texts = {each: world.organizer.segments(each)["texts"] for each in submissions}

    def post_one(submission):
        try:
            scores = SCORES[submission.name]
            return world.organizer.post_scores(submission, scores, texts=texts[submission]).json()
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(post_one, submissions * 4))
    assert sum(receipt["changed"] for receipt in receipts) == 3
    assert (JudgmentFile.objects.count(), Job.objects.filter(kind="judgments").count()) == (1, 1)
    work()
    assert values(world.organizer) == means(*SCORES)


def test_a_run_of_posts_shares_its_job_and_its_entry_in_the_log(cup, monkeypatch):
    monkeypatch.setattr(posting, "PAUSE", timedelta(hours=1))
    post(cup, "good")
    for score in range(1, 21):
        post(cup, "fair", scores=[score] * 60)
    assert values(cup.organizer) == means("good")
    assert (
        Job.objects.filter(kind="judgments").update(not_before=cup.task.versions.get().created) == 1
    )
    work()
    assert values(cup.organizer)["fair"] == 20
    entry = cup.campaign.audit.get(action="posted scores of")
    assert (entry.who, entry.subject) == ("organizer", "COMET for de-en")
    assert (entry.changes.count(" good ("), entry.changes.count(" fair (")) == (1, 20)


def test_a_post_tests_its_own_pairs_and_leaves_other_columns_alone(world, monkeypatch):
    file = {"file": "scores.csv", "name": "Filed", "holds": "higher"}
    world.load(SYSTEMS | {"judgments": [file]}, {"scores.csv": as_file(SCORES)})
    post(world, metric="XCOMET")
    post(world, "good", "fair")
    others = ImportedScores.objects.exclude(metric="COMET").values_list("key")
    before, tested, against = list(others.all()), [], columns.against
    monkeypatch.setattr(columns, "against", lambda *each: tested.append(each[1]) or against(*each))
    post(world, "poor")
    assert list(map(len, tested)) == [2] * ImportedScores.objects.filter(metric="COMET").count()
    assert list(others.all()) == before
    assert list(systems(world.organizer)["good"]["scores"])[-3:] == ["Filed", "COMET", "XCOMET"]


@pytest.mark.parametrize("meanwhile", ["a post", "its removal"])
def test_what_happens_while_the_columns_are_computed_is_not_lost(cup, monkeypatch, meanwhile):
    send(cup, "good")
    compute = rebuilding.posted_columns

    def interrupted(version, metric):
        monkeypatch.setattr(rebuilding, "posted_columns", compute)
        computed = compute(version, metric)
        send(cup, "fair") if meanwhile == "a post" else importing.remove(metric, "someone")
        return computed

    monkeypatch.setattr(rebuilding, "posted_columns", interrupted)
    work()
    if meanwhile == "a post":
        assert values(cup.organizer) == means("good", "fair")
    else:
        assert not ImportedScores.objects.exists()
    assert not Job.objects.exclude(status="done").exists()


def test_a_board_whose_column_is_replaced_under_it_is_asked_for_again(cup, monkeypatch):
    post(cup, "good")
    send(cup, "fair")
    read = imported.stored_columns
    monkeypatch.setattr(imported, "stored_columns", lambda *which: (read(*which), work())[0])
    assert cup.organizer.get(f"{API}/leaderboard").status_code == 202
    assert values(cup.organizer) == means("good", "fair")


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"scores": [0.5] * 59}, 400, "There are 59 scores for 60 segments."),
        ({"scores": [0.5] * 59 + [np.nan]}, 400, "'scores[59]': Input should be a finite number."),
        ({"scores": [-np.inf] * 60}, 400, "'scores[0]': Input should be a finite number."),
        ({"scores": ["0.5"] * 60}, 400, "'scores[0]': Input should be a valid number."),
        ({"scores": [True] * 60}, 400, "'scores[0]': Input should be a valid number."),
        ({"scores": [[0.5]] * 60}, 400, "'scores[0]': Input should be a valid number."),
        ({"scores": [10**400] + [1] * 59}, 400, "'scores[0]'"),
        ({"scores": [1e200] * 60}, 400, "no further from 0 than 1e+100"),
        ({"scores": [None] * 60}, 400, "Every score is null."),
        ({"scores": [0.5] * 10_000}, 413, "far more than one score for each of 60 segments"),
        ({"higher_is_better": "yes"}, 400, "'higher_is_better': Input should be a valid boolean."),
        ({"signatur": "x"}, 400, "'signatur': Extra inputs are not permitted."),
        ({"signature": "a\0b"}, 400, "one line of printable characters"),
        ({"signature": "x" * 301}, 400, "at most 300 characters"),
        ({"texts": "other"}, 409, "These scores are of other texts"),
        ({"metric": ""}, 400, "needs a name"),
        ({"metric": "BLEU"}, 400, "not a metric of the task"),
        ({"metric": "Human"}, 400, "needs a name"),
        ({"metric": "human:fluency"}, 400, "needs a name"),
        ({"metric": "x" * 61}, 400, "up to 60 printable characters"),
        ({"metric": "a\0b"}, 400, "up to 60 printable characters"),
        ({"metric": "\ud800"}, 400, "Invalid JSON"),
    ],
)
def test_a_faulty_post_is_refused_and_leaves_nothing(cup, fields, status, message):
    response = send(cup, "good", **fields)
    assert response.status_code == status
    assert message in response.json()["detail"]
    assert not JudgmentFile.objects.exists()


def test_what_is_no_json_or_has_no_token_is_refused(cup):
    address = f"/api/v1/submissions/{cup.task.submissions.first().key}/scores"
    for body in (b"", b"[1]", b"\xff", b"[" * 5000):
        response = cup.organizer.post(address, body, "text/plain", headers=cup.organizer.token)
        assert response.status_code == 400
    assert cup.organizer.post(address, {}, "application/json").status_code == 401


def test_later_posts_must_be_made_as_the_first(cup):
    gap = [0.5, None, *[0.5] * 58]
    post(cup, "good", signature="v1")
    # The only output can still change its gaps.
    post(cup, "good", scores=gap, signature="v1")
    for fields, message in [
        ({"higher_is_better": False}, "On 'COMET', higher has been better so far."),
        ({"signature": ""}, "The scores of 'COMET' so far have the signature 'v1'."),
        ({"scores": [1] * 60}, "Line 2 has a score here, and null for the other outputs."),
        ({"scores": [None, *gap[1:]]}, "Line 1 has null here, and a score for the other outputs."),
    ]:
        status, detail = refusal(send(cup, "fair", **{"scores": gap, "signature": "v1"} | fields))
        assert (status, detail[: len(message)]) == (409, message)
    assert lacking(cup) == ["fair", "poor"]


def test_a_name_belongs_to_files_or_to_posts(world):
    human = ["system,score", "good,3", "fair,2", "poor,1"]
    files = {"scores.csv": as_file(SCORES), "human.csv": human}
    metric = {"file": "scores.csv", "name": "Filed", "holds": "higher"}
    world.load(SYSTEMS | {"judgments": [metric, {"file": "human.csv", "name": "fluency"}]}, files)
    for name in ("filed", "Fluency"):
        assert (
            "a human criterion, or a metric from a file"
            in refusal(send(world, "good", metric=name))[1]
        )
        listed = world.organizer.get("/api/v1/campaigns/cup/outputs", {"lacking": name})
        assert refusal(listed)[1].startswith(f"task de-en: '{name}' is a human criterion")
    post(world)
    with pytest.raises(InputError, match="'Comet' are posted through the API"):
        world.load(SYSTEMS | {"judgments": [metric | {"name": "Comet"}]}, files)


def test_the_title_of_one_of_the_tasks_metrics_is_taken_too(world):
    world.load(SYSTEMS | {"metrics": ["rouge-l", "chrf:beta=3"]})
    for metric in descriptions(world.task.versions.get()).values():
        assert send(world, "good", metric=metric.title).status_code == 400


def test_a_version_that_computes_the_metric_itself_takes_its_column_after_a_review(cup):
    post(cup, metric="ter")
    cup.load(SYSTEMS | {"metrics": ["bleu", "ter"]})
    assert values(cup.organizer, metric="ter") == means(*SCORES)
    (loss,) = versions.losses(cup.task.versions.get(number=2))
    assert loss == "ter, as it was posted: this version computes its own."
    versions.publish(cup.task, "someone", 2)
    assert "elsewhere" not in column(cup.organizer, "ter")["good"]["signature"]
    assert send(cup, "good", metric="ter").status_code == 400
    assert b"posted_scores" not in ZipFile(BytesIO(cup.export("package"))).read("campaign.toml")


def test_teams_see_it_as_they_see_their_other_scores(world):
    world.load(SYSTEMS | {"public_part": "50%", "ranked_by": "COMET"}, phases=[phase(shows="own")])
    team = world.member("a")
    post(world)
    ours = team.submit(POOR, name="ours")
    assert [each["status"] for each in column(team).values()] == ["waiting"]
    post(world, "ours", scores=SCORES["good"])
    public = values(world.organizer, subset="public")["ours"]
    assert public != values(world.organizer)["ours"]
    assert values(team) == {"ours": round(public, 4)}
    assert team.get(f"{API}/leaderboard").json()["ranked_by"] == "COMET"
    assert values(Client()) == {}
    assert team.get(f"/api/v1/submissions/{ours.key}/segments").status_code == 403


def test_a_campaigns_list_goes_by_each_tasks_own_posts(world):
    world.load(tasks=[TASK | SYSTEMS, TASK | {"slug": "other", "systems": ["good.txt"]}])
    post(world, "good", "poor")
    listed = world.organizer.get("/api/v1/campaigns/cup/outputs?lacking=COMET").json()["outputs"]
    assert [(each["task"], each["name"]) for each in listed] == [
        ("de-en", "fair"),
        ("other", "good"),
    ]


def test_only_outputs_that_count_are_listed(cup):
    team = cup.member("a")
    ours = team.submit(GOOD, name="ours")
    texts = cup.organizer.segments(ours)["texts"]
    team.act(ours, "withdraw")
    waiting = team.send(FAIR, name="waiting").json()["id"]
    assert lacking(cup) == ["fair", "good", "poor"]
    assert cup.organizer.get(f"/api/v1/submissions/{waiting}/segments").status_code == 409
    # A script that has just scored it is not stopped, and the scores are there if it returns.
    post(cup, "ours", scores=[2] * 60, texts=texts)
    assert "ours" not in values(cup.organizer, entries="all")
    cup.task.submissions.update(withdrawn=False)
    assert values(cup.organizer, entries="all")["ours"] == 2


def test_a_new_version_of_the_same_texts_keeps_the_scores(cup):
    post(cup)
    texts = cup.organizer.segments(cup.task.submissions.get(name="good"))["texts"]
    cup.set_task(metrics=["chrf"], test="sign")
    versions.revise(cup.task, "someone", publish_when_scored=True)
    # Before any of the new version's outputs is there.
    perform(claim(kind="judgments"))
    work()
    assert cup.task.versions.get(state="published").number == 2
    assert (lacking(cup), values(cup.organizer)) == ([], means(*SCORES))
    assert send(cup, "good", texts=texts).json()["changed"] is False


@pytest.mark.parametrize("file", ["ref.txt", "source.txt"])
def test_scores_do_not_stand_for_other_texts(cup, file):
    post(cup)
    texts = cup.organizer.segments(cup.task.submissions.get(name="good"))["texts"]
    cup.load(SYSTEMS | {"ranked_by": "COMET"}, {file: CORRECTED}, publish=False)
    assert (lacking(cup), values(cup.organizer)) == ([], means(*SCORES))
    review = cup.organizer.get(f"{ADMIN}/task/{cup.task.pk}/review/")
    assert "COMET is still to come for 3 systems." in review.text
    versions.publish(cup.task, "someone", 2)
    assert (lacking(cup), values(cup.organizer)) == (["fair", "good", "poor"], means())
    assert cup.organizer.get(BOARD).status_code == 200
    assert cup.export("package")
    assert cup.export("archive")
    assert send(cup, "good", texts=texts).status_code == 409
    # The old scores' gaps no longer bind.
    post(cup, "good", scores=[None, *[1] * 59])
    assert values(cup.organizer) == {"good": 1, "fair": None, "poor": None}


def test_a_version_that_is_published_during_a_post_refuses_it(cup, monkeypatch):
    cup.load(SYSTEMS, {"ref.txt": CORRECTED}, publish=False)
    check = posting.checked_scores

    def publish_meanwhile(*arguments):
        versions.publish(cup.task, "someone", 2)
        return check(*arguments)

    monkeypatch.setattr(posting, "checked_scores", publish_meanwhile)
    assert send(cup, "good").status_code == 409


def test_segments_and_scores_are_in_the_public_order(world):
    ids = [7, 3, 9, 1, 5, 2, 8, 4, 6, 10]
    gold = [
        "id,label,part",
        *(f"{id},{'ab'[at // 5]},{'xy'[at // 5]}" for at, id in enumerate(ids)),
    ]
    task = {"slug": "de-en", "kind": "classification", "references": ["gold.csv"]}
    files = {"gold.csv": gold, "parts.csv": ["part", *"xxxxxyyyyy"]}
    files["guess.csv"] = ["id,label", *(f"{id},{'ab'[id > 1]}" for id in ids)]
    world.load(tasks=[task | {"systems": ["guess.csv"], "subsets": "parts.csv"}], files=files)
    given = world.organizer.segments(world.task.submissions.get())["segments"]
    assert "".join(each["output"] for each in given) == "abbbbbbbbb"
    assert "".join(text for each in given for text in each["references"].values()) == "ab" * 5
    assert {each["source"] for each in given} == {None}
    post(world, "guess", scores=list(range(1, 11)))
    assert values(world.organizer, subset="part=x") == {"guess": (7 + 3 + 9 + 1 + 5) / 5}


def test_suites_are_left_out_and_a_segment_has_only_its_own_references(world):
    def document(name, references, suite=""):
        parts = f'<src lang="de"><p><seg id="1">Quelle {name}</seg></p></src>'
        for translator in references:
            text = f'<p><seg id="1">Gold {name}</seg></p>'
            parts += f'<ref lang="en" translator="{translator}">{text}</ref>'
        return f'<doc id="{name}" {suite}>{parts}</doc>'

    documents = document("x", "AB") + document("s", "", 'testsuite="t"') + document("y", "A")
    files = {"all.xml": [f"<dataset>{documents}</dataset>"], "own.txt": ["One", "Suite", "Two"]}
    task = {"slug": "de-en", "source": "all.xml", "references": ["all.xml"], "systems": ["own.txt"]}
    world.load(tasks=[task], files=files)
    given = world.organizer.segments(world.task.submissions.get())["segments"]
    assert [list(each.values()) for each in given] == [
        [1, "x", "Quelle x", {"A": "Gold x", "B": "Gold x"}, "One"],
        [2, "y", "Quelle y", {"A": "Gold y"}, "Two"],
    ]
    post(world, "own", scores=[1, 2])
    assert values(world.organizer) == {"own": 1.5}


def test_correlations_follow_the_posts(world):
    human = ["system,score", "good,3", "fair,2", "poor,1"]
    world.load(SYSTEMS | {"judgments": [{"file": "human.csv"}]}, {"human.csv": human})

    def pearson():
        with with_reports_at_once():
            assert world.organizer.get(f"{BOARD}correlations/").status_code == 200
            rows = world.organizer.get(f"{API}/correlations").json()["correlations"]
        wanted = ("COMET", "system", "pearson")
        found = (x["value"] for x in rows if (x["metric"], x["level"], x["statistic"]) == wanted)
        return next(found, None)

    post(world, "good")
    assert pearson() is None
    post(world)
    expected = np.corrcoef([3, 2, 1], [np.mean(each) for each in SCORES.values()])[0, 1]
    assert pearson() == pytest.approx(expected)


def test_the_findings_package_takes_it_along(cup):
    for name in ("good", "poor"):
        post(cup, name, scores=[None, *SCORES[name][1:]], signature="v1", higher_is_better=False)
    before = column(cup.organizer)
    package = File("cup.zip", cup.export("package"))
    import_campaign(from_upload(package))
    assert not claim()
    Campaign.objects.update(slug="old")
    cup.campaign = import_campaign(from_upload(package))
    cup.campaign.organizers.add(cup.organizer.user)
    work()
    assert (column(cup.organizer), lacking(cup)) == (before, ["fair"])
    post(cup, "fair", scores=[None, *[1] * 59], signature="v1", higher_is_better=False)
    assert values(cup.organizer)["fair"] == 1

    archive = ZipFile(BytesIO(package.data))
    (path,) = (name for name in archive.namelist() if "/posted/" in name)
    files = {"comet.json": archive.read(path)}
    with pytest.raises(InputError, match="There is no submission"):
        cup.load({"posted_scores": ["comet.json"]}, files)
    with pytest.raises(InputError, match=r"comet\.json: Its scores are of another source"):
        cup.load({"posted_scores": ["comet.json"]}, files | {"ref.txt": CORRECTED})


def test_it_outlasts_tidying_and_upgrades_until_it_is_removed(cup, settings):
    post(cup, "good", "fair")
    settings.UNUSED_HOURS = 0
    tidy()
    tidy()
    assert changed_files(cup.task, cup.task.versions.get()) == {}
    assert values(cup.organizer) == means("good", "fair")
    row = JudgmentFile.objects.get()
    assert "Posted through the API" in cup.organizer.get(f"{ADMIN}/judgmentfile/").text
    assert "Outputs that lack them: 1 of 3." in cup.organizer.get(change(row)).text
    saved(cup.organizer, f"{ADMIN}/judgmentfile/{row.pk}/delete/")
    assert "COMET" not in systems(cup.organizer)["good"]["scores"]
    assert lacking(cup) == ["fair", "good", "poor"]
    post(cup, higher_is_better=False)
    assert list(column(cup.organizer)) == ["poor", "fair", "good"]


def test_its_name_and_signature_stay_text(cup):
    name = r"=<b>$\x{/../"
    post(cup, metric=name, signature=r"<i>\input{x}")
    for address in (BOARD, change(JudgmentFile.objects.get()), f"{ADMIN}/auditentry/"):
        page = cup.organizer.get(address, {"metric": name} if address == BOARD else {}).text
        assert "&lt;b&gt;" in page
        assert "<b>$" not in page
        assert "<i>\\" not in page
    cup.set_task(ranked_by=name)
    archive = ZipFile(BytesIO(cup.export("package")))
    assert not [path for path in archive.namelist() if "/../" in path]
    tex = b"".join(archive.read(path) for path in archive.namelist() if path.endswith(".tex"))
    assert rb"\x{" not in tex
    assert rb"\input{x}" not in tex
    assert ",=<b>" not in cup.organizer.get(f"{API}/tables/ranking?format=csv").text


def test_the_board_says_on_how_many_segments_it_stands(cup):
    count = len(SCORES["good"])
    assert send(cup, "good", [None] * 10 + [0.5] * (count - 10)).status_code == 200
    work()

    page = cup.organizer.get(BOARD, {"metric": "COMET"}).text

    assert f"on {count - 10} segments, ranked by COMET" in page
    assert f"COMET has scores for {count - 10} of {count} segments." in page
