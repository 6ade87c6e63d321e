"""One upload for several tasks."""

import json

import pytest

from leaderboard.models import Job, Submission
from tests.files import text_file, zip_file
from tests.leaderboard.submissions.test_submitting import stored_files
from tests.leaderboard.world import GOOD, REFERENCE, TASK, in_days, phase, upload, work

CAMPAIGN = "/api/v1/campaigns/cup"


@pytest.fixture
def two_tasks(world):
    other = {"slug": "de-en-short", "references": ["short.txt"]}
    return world.load(tasks=[TASK, other], files={"short.txt": REFERENCE[:5]}).member("a")


def test_one_zip_for_many_tasks_is_previewed_then_accepted(two_tasks):
    files = text_file("ours.de-en.txt", GOOD), text_file("de-en-short/out.txt", GOOD[:5])
    bundle = zip_file("all.zip", *files, text_file("README", ["Hello"]))
    preview = two_tasks.post("/campaigns/cup/submit/", {"file": upload(bundle.data, bundle.name)})
    placed = [part.access and part.access.task.slug for part in preview.context["placements"]]
    assert (placed, Submission.objects.count()) == (["de-en", "de-en-short", None], 0)
    for _ in range(2):
        two_tasks.post(
            "/campaigns/cup/submit/", {"confirm": preview.context["staged"], "nonce": "n"}
        )
    work()
    assert list(Job.objects.filter(kind="score").values_list("status", flat=True)) == [
        "done",
        "done",
    ]


def test_a_zip_with_one_bad_file_submits_nothing(two_tasks):
    bundle = zip_file("all.zip", text_file("de-en.txt", GOOD), text_file("de-en-short.txt", GOOD))
    response = two_tasks.send(bundle.data, "/api/v1/campaigns/cup/submissions", bundle.name)
    assert "de-en-short.txt: It has 60 lines" in response.json()["detail"]
    assert not Submission.objects.exists()


def test_json_lines_across_language_pairs(world):
    def rows(**parts):
        return [
            json.dumps(
                {"doc_id": f"en-{code}_#_news_#_1", **{k: v(code) for k, v in parts.items()}}
            )
            for code in ("de", "is", "cs")
        ]

    gold = rows(src_text=lambda code: "a\n\nb", refs=lambda code: {"refA": {"ref": f"{code}\n\nx"}})
    tasks = [
        {"slug": code, "references": ["t.jsonl"], "target_language": code, "metrics": ["wer"]}
        for code in ("de", "is")
    ]
    member = world.load(tasks=tasks, files={"t.jsonl": gold}).member("a")
    output = rows(hypothesis=lambda code: f"{code}\n\nx")
    sent = member.send(output, "/api/v1/campaigns/cup/submissions", "all.jsonl").json()[
        "submissions"
    ]
    work()
    scored = [member.get(f"/api/v1/submissions/{each['id']}").json() for each in sent]
    assert {each["task"]: each["scores"]["wer"]["value"] for each in scored} == {"de": 0, "is": 0}
    told = member.send(output, f"{CAMPAIGN}/submissions", "all.jsonl").json()["left_out"]
    assert told == ["all.jsonl: No task that is out takes its en-cs documents."]


def send(member, *paths, to="submissions"):
    bundle = zip_file("all.zip", *(text_file(path, GOOD) for path in paths))
    return member.send(bundle.data, f"{CAMPAIGN}/{to}", bundle.name).json()


@pytest.fixture
def both_ways(world):
    return world.load(tasks=[TASK, TASK | {"slug": "en-de"}]).member("a")


@pytest.mark.parametrize(
    "path",
    ["en-de/en-de.txt", "ours.en-de.en.txt", "en-de/ours.de", "en-de/en/x.txt", "EN_DE/en_de.txt"],
)
def test_a_path_that_spells_one_task_goes_to_it(both_ways, path):
    assert [each["task"] for each in send(both_ways, path, "de-en.txt")["submissions"]] == [
        "en-de",
        "de-en",
    ]


@pytest.mark.parametrize(
    ("path", "message"),
    [("ende.txt", "ende.txt: Its name and its ids are no task's"), ("de-en/en-de.txt", "fits")],
)
def test_a_file_for_no_task_stops_the_upload(both_ways, path, message):
    assert not send(both_ways, "de-en.txt", path, to="validate")["valid"]
    assert message in send(both_ways, "de-en.txt", path)["detail"]
    assert not Submission.objects.exists()


def test_a_readme_is_left_out_and_named_wherever_it_is(both_ways):
    answer = send(both_ways, "en-de/out.txt", "en-de/en-de.README.txt", "en-de/paper.pdf", "readme")
    assert (answer["count"], len(answer["left_out"])) == (1, 3)


def test_the_real_obstacle_is_named(world):
    later = phase(slug="later", opens=in_days(2), closes=in_days(3), tasks=["de-en-hard"])
    tasks = [TASK, TASK | {"slug": "de-en-hard"}]
    member = world.load(tasks=tasks, phases=[phase(tasks=["de-en"]), later]).member("a")
    assert "de-en-hard.txt: This task is not open yet" in send(member, "de-en-hard.txt")["detail"]
    world.set_campaign(terms="Be kind.")
    assert send(member, "de-en.txt")["detail"] == "Accept the campaign's terms first."


def test_a_preview_stores_nothing(both_ways, settings):
    before = stored_files(settings)
    file = upload([*GOOD[1:], "Only previewed."], "de-en.txt")
    assert both_ways.post("/campaigns/cup/submit/", {"file": file}).context["staged"]
    assert stored_files(settings) == before
