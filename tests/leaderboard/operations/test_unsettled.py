"""What a task shows and keeps once an upgrade reads its stored files otherwise than before."""

import pytest
from lxml import html

from leaderboard import storage
from leaderboard.jobs import queue
from leaderboard.models import Job, JudgmentFile, Submission
from tests.leaderboard.forms import ADMIN, change, saved
from tests.leaderboard.world import API, BOARD, FAIR, REFERENCE, as_bytes, systems, upload, work

LABELS = ["pos", "neg", "neg"] * 10
GOLD = ["id,label", *(f"i{at},{label}" for at, label in enumerate(LABELS))]


def upgrade(world, references=None):
    """Have the files read again. Other stored bytes stand in for other rules."""
    version = world.task.versions.get(state="published")
    del version.facts["reading"], version.facts["output"]
    if references:
        for file in version.spec["files"]:
            if file["role"] == "references":
                file["digest"] = storage.store(as_bytes(references))
        world.set_task(files=version.spec["files"])
    version.save()
    version.outputs.update(lines_digest="")
    queue.enqueue(Job.Kind.UPGRADE, campaign=world.campaign, task=world.task, version=version)
    work()


def dashboard(world):
    return world.organizer.get(f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/").text


def with_labels(world, outputs=("a.txt",)):
    task = {"slug": "de-en", "title": "Moods", "kind": "classification", "references": "g.csv"}
    files = {"g.csv": GOLD, "a.txt": LABELS, "b.txt": LABELS[::-1]}
    return world.load(tasks=[task | {"systems": list(outputs)}], files=files)


def test_a_refused_output_does_not_close_its_task(world):
    member = with_labels(world).member("a")
    Submission.objects.update(digest=storage.store(as_bytes(["label", *LABELS])))
    upgrade(world)
    assert "31 lines" in dashboard(world)
    assert "takes no uploads" not in dashboard(world)
    member.submit(LABELS, name="new")
    assert set(systems(member)) == {"a", "new"}


def test_a_test_set_without_outputs_is_flagged_if_it_now_has_ids(world):
    world.load(tasks=[{"slug": "de-en", "references": "r.txt"}], files={"r.txt": REFERENCE})
    upgrade(world, ["id\treference", *(f"u{at}\t{line}" for at, line in enumerate(REFERENCE))])
    assert "It is now read as TSV" in dashboard(world)


def test_the_pages_of_a_task_whose_test_set_is_refused_offer_only_what_works(world):
    member = with_labels(world, ["a.txt", "b.txt"]).member("a")
    upgrade(world, ["id,first,second", "a,pos,neg", "b,neg,neg"])
    first, second = (each.key for each in Submission.objects.all())
    for client, address in (
        (world.organizer, f"/submissions/{first}/"),
        (member, f"{BOARD}submit/"),
    ):
        page = client.get(address)
        links = html.fromstring(page.text).xpath("//main//a/@href | //main//img/@src")
        assert {page.status_code, *(client.get(x, follow=True).status_code for x in links)} == {200}
    assert "in the order of the template" in page.text
    assert world.organizer.get(f"{BOARD}pairs/{first}/{second}/").status_code == 409
    form = html.fromstring(world.organizer.get(change(world.task)).text)
    assert "several columns" in form.get_element_by_id("id_reading").text_content()
    world.step("package")
    assert "Moods is not settled" in Job.objects.get(kind="package").message


def ratings(name, shift=0):
    rows = [f"{name},{line},{50 + shift + line % 2}" for line in range(60)]
    return ["system,segment,score", *rows]


def human(world):
    found = world.organizer.get(f"{API}/human").json()["systems"]
    return {each["name"]: each["score"] for each in found}


def judged(world, first, second=None):
    """Two pooled files, of names without a submission, which the upgrade finds changed so."""
    files = {"1.csv": ratings("one"), "2.csv": ratings("two")}
    task = {"systems": ["good.txt"], "judgments": [{"file": name} for name in files]}
    world.load(task, files)
    for name, rows in zip(files, (first, second or files["2.csv"]), strict=True):
        JudgmentFile.objects.filter(file_name=name).update(digest=storage.store(as_bytes(rows)))
    upgrade(world)
    return list(JudgmentFile.objects.all())


def import_again(world, row):
    saved(world.organizer, change(row), **{"import": "yes"})
    work()


BEFORE = {"one": 50.5, "two": 50.5}


def test_judgments_stand_until_each_pooled_file_is_imported_again(world):
    first, second = judged(world, ratings("one", 10), ratings("two", 20))
    assert change(first) in dashboard(world)
    assert "This is a preview" in world.organizer.get(change(first)).text
    saved(world.organizer, change(world.task), human_two_sided="on")
    import_again(world, first)
    assert (human(world), world.task.versions.count()) == (BEFORE, 1)
    assert [change(row) in dashboard(world) for row in (first, second)] == [False, True]
    import_again(world, second)
    assert human(world) == {"one": 60.5, "two": 70.5}
    assert "Since the upgrade" not in dashboard(world)


def test_two_refused_files_can_be_settled_one_after_the_other(world):
    rows = ["system,segment,score", "one,0,x"]
    for row, name in zip(judged(world, rows, [*rows, "one,1,x"]), BEFORE, strict=True):
        assert human(world) == BEFORE
        row.digest = storage.store(as_bytes(ratings(name, 5)))
        row.save()
        import_again(world, row)
    assert human(world) == {"one": 55.5, "two": 55.5}


@pytest.mark.parametrize(
    ("rows", "new_score"), [(ratings("one", 10), "60.5"), (["system,score", "one,x"], "–")]
)
def test_a_review_shows_what_becomes_of_the_human_ranking(world, rows, new_score):
    first, _ = judged(world, rows)
    review = saved(world.organizer, change(world.task), lowercase="on").url
    work()
    page = html.fromstring(world.organizer.get(review).text)
    (row,) = page.xpath("//*[starts-with(@aria-label, 'Human ranking')]//tr[td[1] = 'one']")
    assert row[3].text_content().startswith("50.5")
    assert row[5].text_content().startswith(new_score)
    assert human(world) == BEFORE
    world.organizer.post(review, {"publish": 2})
    assert change(first) in dashboard(world)


def test_an_import_of_the_campaign_does_not_publish_that_unreviewed(world):
    judged(world, ratings("one", 10))
    world.load({"systems": ["good.txt"], "lowercase": True})
    assert human(world) == BEFORE
    assert "has a new version" in dashboard(world)


def test_a_task_with_judgments_and_no_submissions_has_a_review_too(world):
    world.load({"judgments": [{"file": "1.csv"}]}, {"1.csv": ratings("one")})
    review = saved(world.organizer, change(world.task), references=upload(FAIR)).url
    work()
    assert "Human ranking, " in world.organizer.get(review).text


def test_judgments_of_an_unsettled_test_set_are_still_named_once_that_is_settled(world):
    world.load({"judgments": [{"file": "1.csv"}]}, {"1.csv": ratings("one")})
    upgrade(world, REFERENCE[1:])
    review = saved(world.organizer, change(world.task), references=upload(REFERENCE)).url
    work()
    world.organizer.post(review, {"publish": 2})
    assert "takes no uploads" not in dashboard(world)
    import_again(world, row := JudgmentFile.objects.get())
    assert row.unsettled
    assert "Since the upgrade" not in dashboard(world)


@pytest.mark.parametrize(("kind", "between"), [("multilabel", ","), ("tagging", " ")])
def test_an_upgrade_compares_the_tallies_of_sets_and_tags(world, kind, between):
    gold = [between.join(labels) for labels in ("ab", "bc", "ac")] * 10
    task = {"slug": "de-en", "kind": kind, "references": "g.txt", "systems": "a.txt"}
    world.load(tasks=[task], files={"g.txt": gold, "a.txt": gold[::-1]})
    upgrade(world)
    assert Job.objects.get(kind="upgrade").status == "done"
    assert "Since the upgrade" not in dashboard(world)
    upgrade(world, [*gold[1:], gold[0]])
    assert "is now read differently" in dashboard(world)
