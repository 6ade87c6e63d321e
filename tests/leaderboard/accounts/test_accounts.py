import re

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.core import mail
from django.test import Client

from leaderboard.models import Invitation, Mail, Member
from tests.leaderboard.forms import ADMIN, change, problems, resubmit, saved
from tests.leaderboard.world import BOARD, Person, work

TEAM = "/campaigns/cup/team/"
PASSWORD = "seven quiet herons"


def link_in(text):
    return re.search(
        r"http://[^/]+(/\S+)", text[text.index("\n\n") :].replace("http://testserver.", "")
    )[1]


def sign_up(client):
    fields = {
        "username": "ana",
        "email": "ana@mail.example",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }
    saved(client, "/accounts/signup/", **fields)


def test_with_a_mail_server_an_address_must_be_verified(db, client, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    sign_up(client)
    assert client.get("/accounts/tokens/").status_code == 302
    work()
    client.post(link_in(mail.outbox[0].body))
    saved(client, "/accounts/login/", login="ana@mail.example", password=PASSWORD)
    assert client.get("/accounts/tokens/").status_code == 200


def test_without_one_a_password_is_reset_through_the_outbox(
    transactional_db, client, settings, capsys
):
    settings.MAILERS = {"default": {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}}
    sign_up(Client())
    saved(client, "/accounts/password/reset/", email="ana@mail.example")
    assert Mail.objects.first().body in capsys.readouterr().out
    address = f"/admin/leaderboard/mail/{Mail.objects.first().pk}/change/"
    assert "/reset/key/" in Person("root", is_superuser=True).get(address).text
    form = client.get(link_in(Mail.objects.first().body)).url
    saved(client, form, password1="another one entirely", password2="another one entirely")
    assert User.objects.get(username="ana").check_password("another one entirely")


def test_guessing_passwords_is_rate_limited_in_the_admin_too(db, client):
    sign_up(Client())
    for _ in range(6):
        resubmit(client, "/accounts/login/", login="ana", password="wrong")
    assert "Too many failed" in problems(
        resubmit(client, "/accounts/login/", login="ana", password=PASSWORD)
    )
    assert client.post("/admin/login/", {"username": "ana", "password": PASSWORD}).url.startswith(
        "/accounts/login/"
    )


def test_an_invitation_works_once_and_a_person_has_one_team(world):
    first, second, third = world.load().member("a"), Person("b"), world.member("c")
    first.post(TEAM, {"email": "b@mail.example"})
    work()
    link = link_in(mail.outbox[0].body)
    assert third.post(link).status_code == 403
    second.post(link)
    assert first.team.members.count() == 2
    assert Person("d").post(link).status_code == 404
    assert "taken" in problems(resubmit(Person("e"), TEAM, name="TEAM A"))


def test_a_team_that_has_submitted_cannot_be_left_for_a_fresh_quota(world):
    member = world.load().member("a")
    member.submit()
    assert member.post(TEAM, {"leave": "yes"}).status_code == 403


def test_a_campaign_by_invitation(world):
    world.load(visibility="invited", invited=["a@mail.example"])
    person = Person("a")
    assert person.get(BOARD).status_code == 404
    person.post(Invitation.objects.get().link)
    assert person.get(BOARD).status_code == 200


def team_page(world):
    return change(world.campaign.teams.get_or_create(name="Bait")[0])


def all_that_organizers_see(world):
    pages = [f"{ADMIN}/{model}/" for model in ("team", "auditentry", "job")]
    pages += [team_page(world), change(world.campaign)]
    return "".join(world.organizer.get(page).text for page in pages)


@pytest.mark.parametrize("way", ["form", "uploaded file"])
def test_people_join_a_team_by_their_own_act(world, way):
    person, _ = Person("ana"), world.load().organizer
    if way == "form":
        saved(world.organizer, team_page(world), people="ana")
    else:
        world.load(user=world.organizer.user, teams=[{"name": "Bait", "members": ["ana"]}])
    work()
    assert not Member.objects.exists()
    assert "ana@mail.example" not in all_that_organizers_see(world)
    assert [message.to for message in mail.outbox] == [["ana@mail.example"]]
    assert world.organizer.get(f"{ADMIN}/job/?arguments__to__startswith=ana").status_code == 400
    link = link_in(mail.outbox[0].body)
    assert link in person.get(TEAM).text
    assert Person("other").post(link).status_code == 403
    person.post(link)
    assert "ana@mail.example" in all_that_organizers_see(world)


def test_an_address_does_not_tell_whose_it_is(world):
    person = Person("Quokkaname")
    EmailAddress.objects.create(user=person.user, email="known@mail.example", verified=True)
    saved(world.load().organizer, team_page(world), people="known@mail.example")
    both = "organizer, known@mail.example"
    assert "No account" in problems(
        resubmit(world.organizer, change(world.campaign), organizers=both)
    )
    assert "Quokkaname" not in all_that_organizers_see(world)


def test_an_organizer_removes_a_member(world):
    team = world.load().member("a", "one").team
    world.member("b", "one")
    saved(world.organizer, change(team), people="b")
    assert [str(member) for member in team.members.all()] == ["b"]


def test_names_that_differ_in_case_alone_are_one_on_every_database(world):
    world.load().member("a", "Équipe")
    assert "taken" in problems(resubmit(Person("b"), TEAM, name="équipe"))
    fields = {"campaign": world.campaign.pk, "name": "E\u0301QUIPE"}
    assert "already has" in problems(resubmit(world.organizer, f"{ADMIN}/team/add/", **fields))


@pytest.mark.parametrize("way", ["reset", "change", "admin"])
def test_tokens_end_with_the_password(world, client, way):
    member, new = world.load().member("a"), dict.fromkeys(("password1", "password2"), PASSWORD)
    member.user.set_password("an old one")
    member.user.save()
    member.force_login(member.user)
    assert member.send().status_code == 201
    if way == "reset":
        saved(client, "/accounts/password/reset/", email="a@mail.example")
        work()
        saved(client, client.get(link_in(mail.outbox[0].body)).url, **new)
    elif way == "change":
        saved(member, "/accounts/password/change/", oldpassword="an old one", **new)
    else:
        root = Person("root", is_superuser=True)
        saved(root, f"/admin/auth/user/{member.user.pk}/password/", **new)
    assert member.send().status_code == 401
