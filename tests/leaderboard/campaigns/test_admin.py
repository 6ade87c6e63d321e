from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core import mail
from lxml import html

from leaderboard.models import AuditEntry, Campaign, Task
from scoring.metrics.presets import PRESETS
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.world import (
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    Person,
    phase,
    systems,
    upload,
    work,
)


def new_task(world, **fields):
    fields = {"campaign": world.campaign.pk, "title": "New", "slug": "new"} | fields
    return resubmit(world.organizer, f"{ADMIN}/task/add/", **fields)


def test_a_new_campaign_is_its_creators_draft_with_deadlines_in_aoe(db, client):
    person = Person("a", is_staff=True)
    times = {"opens": "2027-07-01T00:00", "closes": "2027-07-08T23:59"}
    first = {"title": "Test", "slug": "test", "kind": "evaluation", "shows": "own", **times}
    fields = {f"phases-0-{name}": value for name, value in first.items()} | {
        "phases-TOTAL_FORMS": 1
    }
    saved(person, f"{ADMIN}/campaign/add/", title="Cup", slug="cup", **fields)
    campaign = Campaign.objects.get(organizers=person.user)
    assert campaign.phases.get().closes == datetime(2027, 7, 9, 11, 59, tzinfo=UTC)
    assert "8 Jul 2027, 23:59 AoE" in person.get("/campaigns/cup/").text
    assert client.get("/campaigns/cup/").status_code == 404
    saved(person, change(campaign), visibility="public")
    assert client.get("/campaigns/cup/").status_code == 200
    assert AuditEntry.objects.first().changes == "visibility: 'draft' → 'public'"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"source": SOURCE[1:]}, "It has 59 lines, but output.txt has 60"),
        ({"documents": ["news"] * 60}, "line 1 is not two fields"),
        ({"metrics": "bleu, accuracy"}, "is a metric for classification tasks"),
        ({"metrics": "meteor:synonyms=../words.txt"}, "no further file called"),
        ({"test": "mcnemar"}, "does not fit"),
        ({"kind": "regression"}, "line 1 is not a number"),
        ({"public_part": "100%"}, "not all"),
        ({"systems": GOOD[1:]}, "It has 59 lines"),
        ({"slug": "de-en"}, "already exists"),
    ],
)
def test_files_and_settings_that_do_not_fit_are_refused_at_once(world, fields, message):
    fields = {
        key: upload(value) if isinstance(value, list) else value for key, value in fields.items()
    }
    assert message in problems(new_task(world.load(), references=upload(REFERENCE), **fields))
    assert Task.objects.count() == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_gives_a_working_task(world, preset):
    lines = ["1", "0", "1", "1"]
    files = {"references": upload(lines), "systems": upload(lines, "ours.txt")}
    assert new_task(world.load(), preset=preset, **files).status_code == 302
    work()
    board = world.organizer.get("/api/v1/campaigns/cup/tasks/new/leaderboard").json()
    assert tuple(board["systems"][0]["scores"]) == PRESETS[preset].metrics


def test_saving_a_task_unchanged_makes_no_version(world):
    world.load({"systems": ["good.txt"], "labels": [], "public_part": "30%"})
    saved(world.organizer, change(world.task))
    assert world.task.versions.count() == 1


def test_a_corrected_reference_is_reviewed_before_it_is_shown(world, client):
    member = world.load({"systems": ["good.txt", "poor.txt"]}).member("a")
    review = saved(world.organizer, change(world.task), references=upload(POOR)).url
    assert "2 still to go" in world.organizer.get(review).text
    assert world.organizer.post(review, {"publish": 2}).status_code == 403
    member.submit(FAIR, name="meanwhile")
    assert list(systems(client)) == ["good", "meanwhile", "poor"]
    moves = {row[0]: row[-1] for row in world.organizer.get(review).context["boards"][0].table.rows}
    assert moves["poor"] == "+2"
    world.organizer.post(review, {"publish": 2})
    after = systems(client)
    assert (len(after), next(iter(after)), after["poor"]["scores"]["bleu"]["value"]) == (
        3,
        "poor",
        100,
    )


def test_a_version_that_would_lose_submissions_says_so_and_can_be_discarded(world, client):
    world.load({"systems": ["good.txt"]})
    shorter = {"references": upload(REFERENCE[1:]), "remove": ["source", "documents"]}
    review = saved(world.organizer, change(world.task), **shorter).url
    work()
    assert "would leave the board" in world.organizer.get(review).text
    world.organizer.post(review, {"discard": 2})
    saved(world.organizer, change(world.task))
    assert (world.task.versions.count(), list(systems(client))) == (1, ["good"])


def test_disqualifying_tells_the_team_why(world, client):
    member = world.load().member("a")
    submission = member.submit()
    saved(world.organizer, change(submission), disqualified="Trained on the test set")
    work()
    assert not systems(client)
    assert "Trained on the test set" in member.get(submission.get_absolute_url()).text
    assert [message.to for message in mail.outbox] == [["a@mail.example"]]


def test_an_organizer_adds_a_late_submission_and_an_extension(world):
    member = world.load({"closed": True}, phases=[phase()]).member("a")
    fields = {"task": world.task.pk, "team": member.team.pk, "name": "late", "file": upload(GOOD)}
    saved(world.organizer, f"{ADMIN}/submission/add/", **fields)
    extension = {"phase": world.campaign.phases.get().pk, "extra_quota": 2}
    inline = {f"extensions-0-{key}": value for key, value in extension.items()}
    saved(world.organizer, change(member.team), **inline, **{"extensions-TOTAL_FORMS": 1})
    work()
    assert list(systems(member)) == ["late"]
    assert (member.team.extensions.get().extra_quota, member.team.members.count()) == (2, 1)


def test_another_campaigns_rows_are_in_no_choice_and_no_action(world):
    member = world.load().member("a")
    other = Person("other")
    own = Campaign.objects.create(slug="other", title="Other")
    own.organizers.add(other.user)
    fields = {"title": "x", "slug": "x", "references": upload(REFERENCE)}
    response = resubmit(other, f"{ADMIN}/task/add/", campaign=world.campaign.pk, **fields)
    assert "valid choice" in problems(response)
    assert html.fromstring(response.content).xpath("//select[@name='campaign']/option/@value") == [
        "",
        str(own.pk),
    ]
    action = {
        "action": "references_released",
        "_selected_action": world.task.pk,
        "confirmed": "yes",
    }
    other.post(f"{ADMIN}/task/", action)
    other.post(f"{ADMIN}/team/{member.team.pk}/delete/", {"post": "yes"})
    assert not world.task.references_released
    assert world.campaign.teams.count() == 1
    assert other.get(f"{ADMIN}/campaign/add/").status_code == 403
    assert member.get("/admin/", follow=True).status_code == 403


def test_publishing_asks_first_and_mails_each_member_once(world):
    world.load(phases=[phase()], title="Cup\nBcc: x@mail.example")
    for name in "ab":
        world.member(name, "one").submit()
    asked = world.organizer.post(
        f"{ADMIN}/task/", {"action": "results_published", "_selected_action": world.task.pk}
    )
    assert "Yes, go ahead" in asked.text
    assert not world.task.results_published
    world.step("results_published")
    assert sorted(message.to for message in mail.outbox) == [["a@mail.example"], ["b@mail.example"]]


def test_the_dashboard_shows_what_needs_attention(world):
    world.load(approve_teams=True)
    world.member("a").submit(GOOD, name="first", primary="true")
    world.member("b").submit([line.upper() for line in GOOD], name="copy", description="Ours.")
    saved(Person("c"), "/campaigns/cup/team/", name="Waiting")
    address = f"{ADMIN}/campaign/{world.campaign.pk}/"
    overview = world.organizer.get(f"{address}dashboard/").context["overview"]
    assert [each["name"] for each in overview.without_primary] == ["copy"]
    assert [each["name"] for each in overview.without_description] == ["first"]
    assert [(run.submission.name, run.resembles.name) for run in overview.lookalikes] == [
        ("copy", "first")
    ]
    assert [team.name for team in overview.unapproved] == ["Waiting"]
    assert "Submissions" in world.organizer.get(f"{address}submissions.svg").text


def test_frozen_results_never_change(world, client):
    member = world.load({"systems": ["fair.txt"]}).member("a")
    world.step("freeze")
    pages = ["/campaigns/cup/results/1/", "/campaigns/cup/results/1/1.tex"]
    before = [client.get(page).text for page in pages]
    member.submit()
    world.load({"metrics": ["ter"]})
    assert "TER" in client.get(BOARD).text
    assert [client.get(page).text for page in pages] == before
    assert all("fair" in text for text in before)


def test_test_suites_go_to_the_organizer(world):
    def document(name, attributes=""):
        parts = (f'<{tag}><seg id="1">{tag} of {name}</seg></{tag}>' for tag in ("src", "ref"))
        return f'<doc id="{name}" {attributes}>{"".join(parts)}</doc>'

    suite = document("b", 'testsuite="idioms"')
    gold = f"<dataset>{document('a')}{suite}</dataset>"
    world.load(tasks=[{"slug": "de-en", "references": ["t.xml"]}], files={"t.xml": [gold]})
    key = world.member("a").submit(["scored", "for the suite"], name="ours").key
    archive = ZipFile(
        BytesIO(world.organizer.get(f"{ADMIN}/task/{world.task.pk}/suites.zip").content)
    )
    assert archive.read(f"idioms/systems/ours.{key}.txt") == b"for the suite\n"


def test_a_campaign_can_be_deleted_whole(world):
    world.load({"systems": ["good.txt"]}, phases=[phase()]).member("a").submit()
    world.organizer.post(f"{ADMIN}/campaign/{world.campaign.pk}/delete/", {"post": "yes"})
    assert not Campaign.objects.exists()
    assert AuditEntry.objects.first().action == "deleted the campaign"
