import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import cache

from leaderboard.models import CacheEntry
from leaderboard.operations.tidying import tidy
from tests.leaderboard.forms import problems, resubmit, saved
from tests.leaderboard.world import Person, in_days

LOGIN = "/accounts/login/"
PASSWORD = "seven quiet herons"


@pytest.mark.parametrize(
    ("fields", "is_let_in"),
    [
        ({"is_superuser": True, "email": ""}, True),
        ({"is_superuser": True, "email": "mistyped@mail.example"}, True),
        ({"is_staff": True, "email": ""}, True),
        ({"is_staff": True, "email": "ana@mail.example"}, False),
    ],
)
def test_a_mail_server_locks_nobody_out_for_good(db, client, settings, fields, is_let_in):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    User.objects.create_user("ana", password=PASSWORD, **fields)
    saved(client, LOGIN, login="ana", password=PASSWORD)
    assert client.get("/accounts/tokens/").status_code == (200 if is_let_in else 302)


def test_an_account_keeps_its_last_address(db):
    person = Person("ana")
    EmailAddress.objects.create(user=person.user, email=person.user.email, primary=True)
    EmailAddress.objects.create(user=person.user, email="second@mail.example")
    for address in ("second@mail.example", person.user.email):
        person.post("/accounts/email/", {"action_remove": "", "email": address})
    assert [each.email for each in EmailAddress.objects.all()] == [person.user.email]


@pytest.mark.parametrize(("proxies", "header"), [(0, "192.0.2.{}"), (1, "192.0.2.{}, 127.0.0.9")])
def test_a_forged_forwarded_for_does_not_escape_the_rate_limit(
    db, client, settings, proxies, header
):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    for number in range(12):
        client.defaults["HTTP_X_FORWARDED_FOR"] = header.format(number)
        response = resubmit(client, LOGIN, login=f"guess{number}", password="wrong")
    assert "Too many failed" in problems(response)


def test_a_varied_host_does_not_escape_the_rate_limit(db, client):
    for number in range(7):
        client.defaults["HTTP_HOST"] = f"localhost:{8000 + number}"
        response = resubmit(client, LOGIN, login="ana", password="wrong")
    assert "Too many failed" in problems(response)


def test_tidying_clears_expired_sessions_and_counts(db):
    Person("gone")
    cache.set("gone", 1)
    Session.objects.update(expire_date=in_days(-1))
    CacheEntry.objects.update(expires=in_days(-1))
    present = Person("present")
    cache.set("present", 1)
    tidy()
    assert [each.pk for each in Session.objects.all()] == [present.session.session_key]
    assert (CacheEntry.objects.count(), cache.get("present")) == (1, 1)
