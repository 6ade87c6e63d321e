import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from threading import Barrier

import pytest
import sacrebleu
from django.db import connection
from django.test import Client

from leaderboard import storage
from leaderboard.models import Extension, Job, Submission, Token
from leaderboard.policy.finding import RECEIVED
from tests.files import SAVED_AS, text_file
from tests.leaderboard.forms import Tab, problems, resubmit, saved
from tests.leaderboard.world import (
    API,
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    Person,
    as_bytes,
    in_days,
    phase,
    systems,
    upload,
    work,
)

FORM = f"{BOARD}submit/"


def test_an_upload_goes_from_queued_to_scored(world, client):
    member = world.load().member("a")
    page = saved(member, FORM, file=upload(GOOD, "run 1.txt")).url
    assert b"<strong>queued" in member.get(page).content
    work()
    assert b"<strong>scored" in member.get(page).content
    official = sacrebleu.corpus_bleu(GOOD, [REFERENCE]).score
    assert systems(client)["run 1"]["scores"]["bleu"]["value"] == round(official, 2)
    assert systems(world.organizer)["run 1"]["scores"]["bleu"]["value"] == pytest.approx(official)


def test_a_refusal_names_both_counts_keeps_the_form_and_uses_no_quota(world):
    member = world.load(phases=[phase(total_quota=1)]).member("a")
    response = resubmit(member, FORM, file=upload(GOOD[1:]), description="What I typed")
    assert response.status_code == 400
    assert "It has 59 lines, but the test set has 60" in problems(response)
    assert b"What I typed" in response.content
    assert not Submission.objects.exists()
    member.submit()


def test_the_stored_upload_is_the_original_bytes(world):
    member, file = world.load().member("a"), SAVED_AS["zip"](text_file("out.txt", GOOD))
    submission = member.submit(file.data, file=file.name)
    assert member.get(f"/submissions/{submission.key}/files/upload").content == file.data
    assert member.get(f"/submissions/{submission.key}/files/output").content == as_bytes(GOOD)


def test_a_dry_run_warns_and_changes_nothing(world):
    member = world.load(phases=[phase(total_quota=0)]).member("a")
    answer = member.send(SOURCE, f"{API}/validate").json()
    assert answer == {
        "valid": True,
        "segments": 60,
        "reading": {
            "format": "plain text, 60 items",
            "joined": "by position",
            "first item": repr(SOURCE[0]),
        },
        "warnings": ["100% of the lines are copies of the source."],
    }
    assert (
        b"copies of the source" in resubmit(member, FORM, file=upload(SOURCE), check="yes").content
    )
    assert not Submission.objects.exists()


def test_warnings_stay_on_the_submission(world):
    member = world.load().member("a")
    member.submit(name="first")
    again = member.submit(SAVED_AS["windows"](text_file("", GOOD)).data)
    assert b"earlier submission first" in member.get(again.get_absolute_url()).content


def test_an_oversized_body_is_refused_unread(world, settings):
    member = world.load().member("a")
    size = str(settings.REQUEST_BYTES + 1)
    response = member.post(f"{API}/submissions", headers=member.token, CONTENT_LENGTH=size)
    assert (response.status_code, "limit of 100 MB" in response.json()["detail"]) == (413, True)


def test_who_may_submit(world):
    world.load(approve_teams=True, terms="Research only.")
    person = Person("a")
    assert Client().post(f"{API}/submissions").status_code == 401
    assert "join a team" in person.send().json()["detail"]
    saved(person, "/campaigns/cup/team/", name="Ours")
    assert "approval" in person.send().json()["detail"]
    world.step("approve")
    assert "terms" in person.send().json()["detail"]
    assert person.get(f"{BOARD}files/source").status_code == 403
    page = person.get("/campaigns/cup/terms/")
    person.post("/campaigns/cup/terms/", {"terms": page.context["in_campaign"].terms_digest})
    assert person.get(f"{BOARD}files/source").content == as_bytes(SOURCE)
    person.submit()


def test_writing_takes_a_token_that_is_hashed_and_revocable(world):
    member = world.load().member("a")
    assert member.post(f"{API}/submissions", {"file": upload(GOOD)}).status_code == 401
    secret = member.post("/accounts/tokens/", {"name": "laptop"}).context["secret"]
    assert secret[4:] not in str(Token.objects.values())
    member.token = {"Authorization": f"Bearer {secret}"}
    member.submit()
    member.post("/accounts/tokens/", {"revoke": Token.objects.get().pk})
    assert member.send().status_code == 401


def test_what_is_received_before_the_deadline_counts(world):
    member = world.load(phases=[phase(opens=in_days(-2), closes=in_days(-1))]).member("a")
    assert "closed" in member.send().json()["detail"]
    member.defaults[RECEIVED] = world.campaign.phases.get().closes - timedelta(seconds=1)
    member.submit(name="just in time")
    assert list(systems(world.organizer)) == ["just in time"]


def test_an_extension_is_one_teams(world):
    world.load(phases=[phase(opens=in_days(-2), closes=in_days(-1), total_quota=1)])
    late, other = world.member("a"), world.member("b")
    closed = world.campaign.phases.get()
    Extension.objects.create(team=late.team, phase=closed, until=in_days(1), extra_quota=1)
    assert [late.send().status_code for _ in range(3)] == [201, 201, 429]
    assert other.send().status_code == 403


def test_the_daily_quota_starts_anew_and_withdrawing_gives_nothing_back(world):
    member = world.load(phases=[phase(closes=in_days(9), daily_quota=1, total_quota=2)]).member("a")
    member.act(member.submit(), "withdraw")
    assert "today's quota" in member.send().json()["detail"]
    member.defaults[RECEIVED] = in_days(1)
    member.submit()
    member.defaults[RECEIVED] = in_days(2)
    assert "whole quota" in member.send().json()["detail"]


def race(people, **options):
    start = Barrier(len(people))

    def send(person):
        start.wait()
        try:
            return person.send(**options)
        finally:
            connection.close()

    assert all(person.token for person in people)
    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(send, people))


def test_quotas_hold_exactly_under_racing_uploads(shared_world):
    shared_world.load(phases=[phase(total_quota=3)])
    people = [shared_world.member(f"p{at}", team=f"team {at % 2}") for at in range(16)]
    assert sorted(each.status_code for each in race(people)) == [201] * 6 + [429] * 10
    assert [team.submissions.count() for team in shared_world.campaign.teams.all()] == [3, 3]


def test_a_double_click_makes_one_submission(shared_world):
    shared_world.load(phases=[phase(total_quota=1)])
    people = [shared_world.member(f"p{at}", team="one") for at in range(4)]
    assert len({each.json()["id"] for each in race(people, key="the same")}) == 1
    assert (Submission.objects.count(), Job.objects.count()) == (1, 1)


def test_the_latest_stands_until_a_primary_is_picked(world, client):
    member = world.load().member("a")
    first, second = member.submit(GOOD, name="first"), member.submit(POOR, name="second")
    assert list(systems(client)) == ["second"]
    member.act(first, "primary")
    member.submit(FAIR, name="third", constrained="true")
    assert list(systems(client)) == ["first"]
    assert list(systems(client, entries="all")) == ["first", "third", "second"]
    assert list(systems(client, track="constrained")) == ["third"]
    member.act(first, "withdraw")
    assert list(systems(client)) == ["third"]
    assert world.member("b").act(second, "withdraw").status_code == 403
    world.set_task(closed=True)
    assert member.act(second, "primary").status_code == 403


def test_the_organizers_questions_and_a_late_description(world):
    question = {"slug": "data", "text": "Data?", "choices": ["ours", "web"], "required": True}
    member = world.load(questions=[question]).member("a")
    assert "answer_data" in member.send().json()["detail"]
    submission = member.submit(answer_data="web")
    world.set_task(closed=True)
    changes = json.dumps({"description": "A model."})
    answer = member.patch(
        f"/api/v1/submissions/{submission.key}", changes, headers=member.token
    ).json()
    assert (answer["description"], answer["answers"]) == ("A model.", {"data": "web"})


def test_uploads_are_rate_limited(world, settings):
    settings.PACES = {"upload": (2, 60)}
    member = world.load().member("a")
    assert [member.send().status_code for _ in range(3)] == [201, 201, 429]


def test_failing_storage_refuses_the_upload_and_loses_nothing(world, monkeypatch):
    member = world.load().member("a")
    member.submit()

    def fail(*_):
        raise OSError

    monkeypatch.setattr(storage.DurableStorage, "_save", fail)
    assert member.send([*GOOD[1:], "never stored before"]).status_code == 503
    assert Submission.objects.count() == 1


def stored_files(settings):
    return set((settings.DATA_DIR / "files").iterdir())


def test_the_rate_limit_holds_for_requests_that_come_together(shared_world, settings):
    settings.PACES = {"upload": (10, 60)}
    person = shared_world.load().member("a")
    twins = [Person(f"twin {at}") for at in range(6)]
    for twin in twins:
        twin.token = person.token
    answers = [each for _ in range(5) for each in race(twins, path=f"{API}/validate")]
    assert sorted(each.status_code for each in answers) == [200] * 10 + [429] * 20


def test_an_upload_that_is_refused_for_quota_is_not_stored(shared_world, settings):
    shared_world.load(phases=[phase(total_quota=1)])
    people = [shared_world.member(f"p{at}", team="one") for at in range(6)]
    for person in people:
        person.send = partial(person.send, [*GOOD[1:], f"Only {person.user} sent this."])
    before = stored_files(settings)
    assert sorted(each.status_code for each in race(people)) == [201] + [429] * 5
    assert len(stored_files(settings) - before) == 1


@pytest.mark.parametrize("path", [f"{API}/submissions", "/api/v1/campaigns/cup/submissions"])
def test_a_repeat_after_the_deadline_gives_the_accepted_submission(world, path):
    member = world.load(phases=[phase()]).member("a")
    first = member.send(GOOD, path, "de-en.txt", key="once")
    member.defaults[RECEIVED] = in_days(2)
    again = member.send(GOOD, path, "de-en.txt", key="once")
    assert (again.status_code, again.json()) == (201, first.json())
    assert member.send(FAIR, path, "de-en.txt", key="once").status_code in (400, 403)
    assert Submission.objects.count() == 1


def test_so_does_a_second_click(world):
    member = world.load(phases=[phase()]).member("a")
    tab = Tab(member, FORM)
    first = tab.save(file=upload(GOOD))
    member.defaults[RECEIVED] = in_days(2)
    assert tab.save(file=upload(GOOD)).url == first.url


def test_sending_a_file_again_mends_its_damaged_copy(world, settings):
    member, lines = world.load().member("a"), [*GOOD[1:], "Stored, then cut short."]
    (settings.DATA_DIR / "files" / member.submit(lines).digest).write_bytes(b"Sto")
    assert member.submit(lines).jobs.get().status == "done"
