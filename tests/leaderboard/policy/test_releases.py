"""Nothing that is received after a release reaches the official board."""

import pytest

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
from leaderboard.models import Extension
from leaderboard.submissions import accepting
from tests.leaderboard.forms import ADMIN, Tab, change, problems, saved
from tests.leaderboard.world import (
    FAIR,
    GOOD,
    REFERENCE,
    TASK,
    in_days,
    phase,
    systems,
    upload,
    work,
)

OVER = phase(opens=in_days(-2), closes=in_days(-1), shows="everything")
AFTERWARDS = phase(slug="after", kind="post-evaluation", opens=in_days(-0.5), shows="everything")


def dashboard(world):
    return f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/"


def with_extension(world, **fields):
    member = world.load(**{"phases": [OVER], "anonymous": False} | fields).member("late")
    Extension.objects.create(
        team=member.team, phase=world.campaign.phases.first(), until=in_days(1)
    )
    return member


def test_the_dashboard_and_its_questions_show_a_running_extension(world):
    with_extension(world)
    question = world.organizer.post(dashboard(world), {"step": "references_released"})
    action = {"action": "results_published", "_selected_action": world.task.pk}
    for page in (
        world.organizer.get(dashboard(world)),
        question,
        world.organizer.post(f"{ADMIN}/task/", action),
    ):
        assert "by extension" in page.text
        assert "Team late</a> until" in page.text


@pytest.mark.parametrize("release", ["references_released", "outputs_released"])
@pytest.mark.parametrize("phases", [[OVER], [phase(shows="everything")], []])
def test_a_release_ends_the_evaluation_for_everyone(world, client, release, phases):
    member = with_extension(world, phases=phases) if phases else world.load().member("late")
    earlier, _ = member.submit(GOOD, name="earlier"), member.submit(FAIR, name="in time")
    world.step(release)
    refusal = member.send(REFERENCE)
    assert (refusal.status_code, "are out" in refusal.text) == (403, True)
    assert member.act(earlier, "primary").status_code == 403
    assert list(systems(client)) == ["in time"]


def test_an_upload_that_a_release_overtakes_is_refused(world, monkeypatch):
    def read_while_released(task, file):
        world.set_task(references_released=True)
        return read(task, file)

    member, read = world.load().member("a"), accepting.dry_run
    monkeypatch.setattr(accepting, "dry_run", read_while_released)
    assert member.send(REFERENCE).status_code == 403


def test_hiding_them_again_reopens_nothing(world, tmp_path):
    member = world.load().member("a")
    world.step("references_released")
    saved(world.organizer, change(world.task), references_released=None)
    assert member.send(REFERENCE).status_code == 403
    saved(world.organizer, change(world.task), references=upload([*REFERENCE[:-1], "Mended."]))
    assert member.send(REFERENCE).status_code == 403
    (package := tmp_path / "package.zip").write_bytes(world.export("package"))
    world.campaign.delete()
    world.campaign = import_campaign(from_path(package))
    assert world.member("b").send(REFERENCE).status_code == 403


def test_without_an_evaluation_the_last_phase_ends_unless_it_began_with_the_release(world):
    member = world.load(phases=[phase(kind="development")]).member("a")
    entry = member.submit()
    world.step("references_released")
    assert member.send(REFERENCE).status_code == 403
    entry.delete()
    assert [member.send().status_code for _ in range(2)] == [201, 201]


@pytest.mark.parametrize("phases", [[], [phase(kind="development", shows="everything")]])
def test_an_organizer_adds_an_entry_only_if_it_came_in_time(world, client, phases):
    world.load({"systems": ["poor.txt"]}, phases=phases, anonymous=False).step("outputs_released")
    team = world.member("a").team
    tab = Tab(world.organizer, f"{ADMIN}/submission/add/")
    fields = {"task": world.task.pk, "team": team.pk, "name": "by mail"}
    assert "after a release" in problems(tab.send(**fields, file=upload(GOOD)))
    tab.save(**fields, file=upload(GOOD), in_time="on")
    tab = Tab(world.organizer, change(world.task))
    assert "after a release" in problems(tab.send(systems=upload(REFERENCE)))
    tab.save(systems=upload(FAIR, "fair.txt"), in_time="on")
    work()
    assert list(systems(client)) == ["by mail", "fair", "poor"]


def test_a_spell_as_a_draft_undoes_no_release(world):
    member = world.load({"references_released": True}, visibility="draft").member("a")
    for visibility in ("public", "draft"):
        saved(world.organizer, change(world.campaign), visibility=visibility)
    saved(world.organizer, change(world.task), references_released=None)
    saved(world.organizer, change(world.campaign), visibility="public")
    assert member.send(REFERENCE).status_code == 403


def test_a_release_that_nobody_could_see_can_be_undone(world):
    member = world.load({"references_released": True}, visibility="draft").member("a")
    saved(world.organizer, change(world.task), references_released=None)
    world.set_campaign(visibility="public")
    assert member.send().status_code == 201


def test_later_uploads_have_a_board_of_their_own_and_stay_off_the_official_one(world, client):
    member = with_extension(world, phases=[OVER, AFTERWARDS])
    world.step("references_released")
    copy = member.submit(REFERENCE, name="copy")
    assert (list(systems(client)), list(systems(client, phase="after"))) == ([], ["copy"])
    saved(world.organizer, change(copy), phase="")
    assert not systems(client)


def test_a_later_phase_does_not_take_over_the_official_entries(world):
    world.load().member("a").submit()
    world.step("references_released")
    with pytest.raises(ValueError, match="Add an evaluation phase"):
        world.load(phases=[AFTERWARDS])


def test_a_task_that_is_added_while_the_question_is_open_is_not_released(world):
    world.load()
    question = world.organizer.post(dashboard(world), {"step": "references_released"})
    world.load(tasks=[TASK | {"slug": "new"}])
    Tab(world.organizer, dashboard(world), question).save(confirmed="yes")
    assert [task.references_released for task in world.campaign.tasks.all()] == [True, False]
