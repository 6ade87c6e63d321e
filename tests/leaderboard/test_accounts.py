import re

from django.contrib.auth.models import User
from django.core import mail
from django.test import Client

from leaderboard.models import Invitation, Mail
from tests.leaderboard.forms import problems, resubmit, saved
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
    client.post(link_in(mail.outbox[0].body))
    saved(client, "/accounts/login/", login="ana@mail.example", password=PASSWORD)
    assert client.get("/accounts/tokens/").status_code == 200


def test_without_one_a_password_is_reset_through_the_outbox(db, client, settings):
    settings.EMAIL_BACKEND = "leaderboard.outbox.OutboxBackend"
    sign_up(Client())
    saved(client, "/accounts/password/reset/", email="ana@mail.example")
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
