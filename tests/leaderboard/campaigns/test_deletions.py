"""Deleting something never opens or shows anything else, and always leaves a record."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import reverse

from leaderboard.exchange.campaign_format import parse
from leaderboard.models import AuditEntry, Campaign, Extension, Phase, Snapshot
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.policy.test_secrecy import Scene, secrets
from tests.leaderboard.routes import addresses, routes
from tests.leaderboard.world import (
    BOARD,
    TASK,
    Person,
    in_days,
    phase,
    systems,
    with_reports_at_once,
    work,
)

OTHER = TASK | {"slug": "other"}
OPEN_NOW = phase(slug="now", kind="development", shows="everything", tasks=["other"])
LATER = phase(slug="later", opens=in_days(5), closes=in_days(6), tasks=["de-en"])


def delete(person, row):
    return person.post(f"{ADMIN}/{row._meta.model_name}/{row.pk}/delete/", {"post": "yes"})


def delete_inline(world, parent, name, at=0):
    return resubmit(world.organizer, change(parent), **{f"{name}-{at}-DELETE": "on"})


def assert_not_out(world, client):
    assert client.get(f"{BOARD}files/source").status_code == 403
    assert world.member("probe").send().status_code == 403
    assert not systems(client)


@pytest.fixture
def two_phases(world):
    return world.load(tasks=[TASK | {"systems": ["good.txt"]}, OTHER], phases=[OPEN_NOW, LATER])


def test_a_phase_whose_only_task_is_deleted_has_no_task(two_phases, client):
    assert delete(two_phases.organizer, two_phases.campaign.tasks.get(slug="other")).url
    assert_not_out(two_phases, client)


def test_and_so_it_stays_in_a_findings_package(two_phases):
    delete(two_phases.organizer, two_phases.campaign.tasks.get(slug="other"))
    exported = parse(ZipFile(BytesIO(two_phases.export("package"))).read("campaign.toml"))
    two_phases.campaign.phases.all().delete()
    two_phases.load(tasks=[], phases=exported["phases"])
    assert_not_out(two_phases, Person("visitor"))


def test_unticking_a_phases_last_task_does_not_tick_all(two_phases, client):
    saved(two_phases.organizer, change(two_phases.campaign), **{"phases-0-tasks": None})
    assert_not_out(two_phases, client)


def test_a_file_that_leaves_a_phases_tasks_out_keeps_them(two_phases, client):
    two_phases.load(tasks=[], phases=[{"slug": "now", "total_quota": 3}])
    assert_not_out(two_phases, client)


def test_ticking_a_task_makes_the_phase_that_tasks_alone(world, client):
    world.load(tasks=[TASK, OTHER], phases=[phase(shows="everything")])
    other = world.campaign.tasks.get(slug="other")
    saved(world.organizer, change(world.campaign), **{"phases-0-tasks": other.pk})
    assert_not_out(world, client)
    both = resubmit(world.organizer, change(world.campaign), **{"phases-0-all_tasks": "on"})
    assert "Untick either" in problems(both)
    every = {"phases-0-all_tasks": "on", "phases-0-tasks": None}
    saved(world.organizer, change(world.campaign), **every)
    assert client.get(f"{BOARD}files/source").status_code == 200


def test_deleting_the_last_phase_makes_no_open_leaderboard(world, client):
    world.load({"systems": ["good.txt"]}, phases=[LATER], anonymous=False)
    assert delete_inline(world, world.campaign, "phases").status_code == 302
    assert_not_out(world, client)
    assert "deleted later" in AuditEntry.objects.first().changes
    saved(world.organizer, change(world.campaign), phases_only=None)
    assert list(systems(client)) == ["good"]


@pytest.fixture
def hidden_entries(world):
    """They name no phase, and so belong to the evaluation."""
    return world.load({"systems": ["good.txt"]}, phases=[OPEN_NOW | {"tasks": ["de-en"]}, LATER])


def test_deleting_the_evaluation_does_not_move_its_entries_to_a_public_board(
    hidden_entries, client
):
    response = delete_inline(hidden_entries, hidden_entries.campaign, "phases", 1)
    assert not systems(client)
    assert "would be on the public board" in response.text
    assert Phase.objects.count() == 2


def test_nor_does_taking_the_task_out_of_it(hidden_entries, client):
    saved(hidden_entries.organizer, change(hidden_entries.campaign), **{"phases-1-tasks": None})
    assert not systems(client)


def in_bulk(world, teams):
    chosen = {"action": "delete_selected", "_selected_action": [team.pk for team in teams]}
    return world.organizer.post(f"{ADMIN}/team/", chosen | {"post": "yes"})


DELETIONS = {
    "campaign": lambda world: delete(world.root, Campaign.objects.get(slug="other")),
    "task": lambda world: delete(world.root, world.campaign.tasks.get(slug="other")),
    "team": lambda world: delete(world.root, world.idle.team),
    "teams in bulk": lambda world: in_bulk(world, [world.idle.team]),
    "team, by leaving it": lambda world: world.idle.post("/campaigns/cup/team/", {"leave": "yes"}),
    "member": lambda world: saved(world.organizer, change(world.idle.team), people=""),
    "extension": lambda world: delete_inline(world, world.idle.team, "extensions"),
    "phase": lambda world: delete_inline(world, world.campaign, "phases", 1),
    "page": lambda world: delete_inline(world, world.campaign, "pages"),
    "question": lambda world: delete_inline(world, world.campaign, "questions"),
    "invitation": lambda world: delete_inline(world, world.campaign, "invitations"),
    "judgmentfile": lambda world: delete(
        world.root, world.task.judgment_files.imported_files().get()
    ),
    "user": lambda world: world.root.post(
        f"/admin/auth/user/{User.objects.get(username='Quokkauser').pk}/delete/", {"post": "yes"}
    ),
}


def test_every_kind_of_deletion_in_the_admin_is_listed(db, rf):
    request = rf.get(reverse("admin:index"))
    request.user = User.objects.create(username="root", is_superuser=True)
    admins = list(admin.site._registry.values())
    admins += [inline for each in admins for inline in each.get_inline_instances(request)]
    kinds = {each.model._meta.model_name for each in admins if each.has_delete_permission(request)}
    assert kinds - set(DELETIONS) == {"emailaddress"}


@pytest.mark.parametrize("kind", DELETIONS)
def test_no_deletion_lets_anything_planted_reach_an_outsider(world, settings, kind):
    settings.MAILERS = {"default": {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}}
    settings.ACCOUNT_RATE_LIMITS = False
    scene = Scene(world)
    # Entries that name no phase are the first to stray onto another board.
    world.task.submissions.update(phase=None)
    phases = [
        {"slug": "test", "shows": "validation", "tasks": ["de-en"]},
        OPEN_NOW | {"opens": in_days(-0.5)},
    ]
    world.load(tasks=[OTHER], phases=phases, questions=[{"slug": "data", "text": "Data?"}])
    world.root, world.idle = Person("root", is_superuser=True), world.member("idle")
    Extension.objects.create(team=world.idle.team, phase=Phase.objects.first(), until=in_days(3))
    before = seen_of_the_task(scene)

    assert DELETIONS[kind](world).status_code == 302
    work()
    after = seen_of_the_task(scene)
    # The forms that ask a deleted question, and the list of a deleted phase, are bound to differ.
    differing = {"question": "/submit/|/submissions/", "phase": "^/campaigns|^/submissions"}
    changed = [address for address in before if before[address] != after[address]]
    assert [each for each in changed if not re.search(differing.get(kind, "^$"), each)] == []
    planted = secrets("validation", "member")
    for address, text in after.items():
        assert address.endswith(".svg") or not planted.findall(text), address


def seen_of_the_task(scene):
    """What a rival team gets from every address of the hidden task and its submissions."""
    seen = {}
    for route in dict.fromkeys(routes()):
        if "<task>" in route or "/submissions/<key>" in route:
            for address in addresses(route, scene.values, scene.rows):
                with with_reports_at_once():
                    page = scene.member.get(address)
                seen[address] = re.sub(r'value="[\w-]{32,}"', "", f"{page.status_code} {page.text}")
    return seen


def test_frozen_results_are_not_one_organizers_to_delete(world):
    world.load({"systems": ["good.txt"]}).step("freeze")
    address = f"{ADMIN}/campaign/{world.campaign.pk}/delete/"
    assert "Only a superuser" in world.organizer.get(address).text
    delete(world.organizer, world.campaign)
    assert Snapshot.objects.count() == 1
    root = Person("root", is_superuser=True)
    question = root.get(address).text
    for told in ("/campaigns/cup/results/1/", "Frozen results: 1", "Tasks: 1", "Submissions: 1"):
        assert told in question
    delete(root, world.campaign)
    assert not Campaign.objects.exists()
    assert "frozen results: 1" in AuditEntry.objects.first().changes


def test_teams_deleted_in_bulk_are_in_the_audit_log(world):
    world.load()
    in_bulk(world, [world.member(name).team for name in "ab"])
    deleted = world.campaign.audit.filter(action="deleted the team", who="organizer")
    assert sorted(entry.subject for entry in deleted) == ["Team a", "Team b"]
