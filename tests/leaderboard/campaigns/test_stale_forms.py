"""A form applies only what its user changed, or reports the conflict."""

import json

from leaderboard.models import Extension, Member, Task
from leaderboard.tasks import examining
from tests import needs
from tests.leaderboard.forms import ADMIN, Tab, change, problems, saved
from tests.leaderboard.world import FAIR, POOR, Person, in_days, phase, systems, upload, work


def test_a_tasks_form_undoes_no_step_and_no_new_version(world):
    world.load({"description": "One.\nTwo."})
    tab = Tab(world.organizer, change(world.task))
    saved(world.organizer, change(world.task), metrics="ter", lowercase="on", description="3\n4")
    for step in ("closed", "results_published", "references_released"):
        world.step(step)
    tab.save(title="Renamed")
    task = world.task
    assert (task.closed, task.results_published, task.references_released) == (True, True, True)
    assert (task.title, task.metrics, task.lowercase) == ("Renamed", ["ter"], True)
    assert (task.description.split(), task.versions.count()) == (["3", "4"], 2)
    assert world.campaign.audit.first().changes == "title: 'de-en' → 'Renamed'"


def test_nor_one_that_is_taken_while_its_files_are_read(world, monkeypatch):
    def examine_slowly(task, **options):
        Task.objects.update(closed=True)
        return examine(task, **options)

    examine = examining.examine
    world.load()
    monkeypatch.setattr(examining, "examine", examine_slowly)
    saved(world.organizer, change(world.task), title="Renamed")
    assert (world.task.title, world.task.closed) == ("Renamed", True)
    world.set_task(closed=False)
    world.load()
    assert world.task.closed


def test_two_changes_to_one_field_are_a_conflict_that_the_second_can_settle(world):
    first, second = (Tab(world.load().organizer, change(world.task)) for _ in range(2))
    first.save(title="Theirs")
    conflict = second.send(title="Ours", description="Kept.")
    assert "Someone changed this to “Theirs”" in problems(conflict)
    assert (world.task.title, world.task.description) == ("Theirs", "")
    Tab(world.organizer, change(world.task), conflict).save()
    assert (world.task.title, world.task.description) == ("Ours", "Kept.")


def test_the_same_change_twice_is_no_conflict(world):
    tab = Tab(world.load().organizer, change(world.task))
    world.step("closed")
    tab.save(closed="on")
    assert world.task.closed


def test_a_campaigns_form_keeps_revealed_names_a_new_deadline_and_a_new_organizer(world):
    world.load(phases=[phase(tasks=["de-en"])])
    tab = Tab(world.organizer, change(world.campaign))
    world.step("reveal")
    Person("second")
    others = {"phases-0-closes": "2031-05-06T23:59", "organizers": "organizer, second"}
    saved(world.organizer, change(world.campaign), **others, **{"phases-0-tasks": None})
    tab.save(summary="New.", **{"phases-0-total_quota": 4})
    world.campaign.refresh_from_db()
    rules = world.campaign.phases.get()
    assert (world.campaign.summary, world.campaign.anonymous) == ("New.", False)
    assert (rules.closes.year, rules.total_quota, rules.tasks.count()) == (2031, 4, 0)
    assert world.campaign.organizers.count() == 2


def test_a_phase_that_was_deleted_meanwhile_is_a_conflict(world):
    tab = Tab(world.load(phases=[phase()]).organizer, change(world.campaign))
    saved(world.organizer, change(world.campaign), **{"phases-0-DELETE": "on"})
    response = tab.send(summary="New.")
    assert (response.status_code, "was deleted" in response.text) == (409, True)


def test_a_submissions_form_keeps_what_its_team_did(world, client):
    member = world.load().member("a")
    first, second = member.submit(name="first", primary="true"), member.submit(FAIR, name="second")
    tab = Tab(world.organizer, change(first))
    member.act(first, "withdraw")
    member.act(second, "primary")
    tab.save(system_type="llm")
    first.refresh_from_db()
    assert (first.withdrawn, first.primary, first.system_type) == (True, False, "llm")
    assert list(systems(client, entries="all")) == ["second"]


def test_a_teams_form_keeps_a_new_member_an_approval_and_a_longer_extension(world):
    team = world.load(phases=[phase()]).member("a").team
    world.campaign.teams.update(approved=False)
    Extension.objects.create(team=team, phase=world.campaign.phases.get(), until=in_days(2))
    tab = Tab(world.organizer, change(team))
    Member.objects.create(team=team, campaign=world.campaign, user=Person("b").user)
    world.step("approve")
    Extension.objects.update(until=in_days(30))
    tab.save(affiliation="A university", **{"extensions-0-extra_quota": 1})
    team.refresh_from_db()
    assert (team.affiliation, team.approved, team.members.count()) == ("A university", True, 2)
    assert team.extensions.get().until > in_days(29)


def test_teammates_keep_each_others_descriptions(world):
    world.load(questions=[{"slug": "data", "text": "Data?"}, {"slug": "size", "text": "Size?"}])
    first, second = world.member("a", "one"), world.member("b", "one")
    submission = first.submit()
    tabs = [Tab(second, submission.get_absolute_url(), form=-2) for _ in range(2)]
    changes = json.dumps({"description": "A model.", "answers": {"data": "web"}})
    first.patch(f"/api/v1/submissions/{submission.key}", changes, headers=first.token)
    tabs[0].save(name="Renamed", answer_size="7B", action="describe")
    submission.refresh_from_db()
    assert (submission.name, submission.description) == ("Renamed", "A model.")
    assert submission.answers == {"data": "web", "size": "7B"}
    assert "“A model.”" in problems(tabs[1].send(description="Another.", action="describe"))


def test_an_old_review_page_neither_publishes_nor_discards_another_version(world, client):
    world.load({"systems": ["good.txt"]})
    review = saved(world.organizer, change(world.task), references=upload(POOR)).url
    work()
    page = world.organizer.get(review)
    buttons = {"publish": "2", "discard": "2"}
    assert all(f'name="{name}" value="2"' in page.text for name in buttons)
    world.organizer.post(review, {"discard": "2"})
    saved(world.organizer, change(world.task), references=upload(FAIR))
    work()
    for name, value in buttons.items():
        assert world.organizer.post(review, {name: value}).status_code == 409
    assert dict(world.task.versions.values_list("number", "state")) == {1: "published", 3: "draft"}


def test_a_preview_of_judgments_keeps_anothers_correction(world):
    world.load({"systems": ["good.txt", "fair.txt"]})
    file = upload((needs.DEMO / "de-en/judgments.csv").read_bytes(), "j.csv")
    address = saved(
        world.organizer, f"{ADMIN}/judgmentfile/add/", task=world.task.pk, file=file
    ).url
    work()
    first, second = Tab(world.organizer, address), Tab(world.organizer, address)
    good, fair = (world.task.submissions.get(name=name).pk for name in ("good", "fair"))
    first.save(system_0=good, first_segment="1")
    work()
    second.save(system_1=fair)
    row = world.task.judgment_files.get()
    assert (sorted(row.names.values()), row.first_segment) == (sorted([good, fair]), 1)


def test_two_new_reference_files_are_a_conflict(world):
    tab = Tab(world.load().organizer, change(world.task))
    saved(world.organizer, change(world.task), references=upload(FAIR, "theirs.txt"))
    conflict = tab.send(references=upload(POOR, "ours.txt"))
    assert "Someone changed this" in problems(conflict)
    Tab(world.organizer, change(world.task), conflict).save(references=upload(POOR, "ours.txt"))
    assert world.campaign.audit.first().changes == "references: '' → 'ours.txt'"


def test_the_audit_log_credits_nobody_with_anothers_change(world):
    tab = Tab(world.load(phases=[phase()]).organizer, change(world.campaign))
    world.set_phase(total_quota=9)
    tab.save(summary="New.")
    assert world.campaign.audit.first().changes == "summary: '' → 'New.'"


def test_an_accounts_form_gives_no_status_back(db):
    user, root = Person("a", is_staff=True).user, Person("root", is_superuser=True)
    tab = Tab(root, f"/admin/auth/user/{user.pk}/change/")
    saved(root, tab.address, is_staff=None)
    tab.save(email="new@mail.example")
    user.refresh_from_db()
    assert (user.email, user.is_staff) == ("new@mail.example", False)
