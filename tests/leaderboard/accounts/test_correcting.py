"""Correcting a mistyped address, which must tell and cost nobody else anything."""

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client

from tests.leaderboard.accounts.steps import (
    ANA,
    CORRECT,
    RESET_DONE,
    VERIFY,
    ask_for_reset,
    is_signed_in,
    link_in,
    shown,
    sign_in,
    sign_up,
    verified_account,
)
from tests.leaderboard.forms import problems, resubmit, saved
from tests.leaderboard.world import work

TYPO = "ana@mial.example"


def addresses_of(name):
    return list(EmailAddress.objects.filter(user__username=name).values_list("email", "verified"))


@pytest.mark.parametrize("when", ["at once", "after signing in"])
def test_a_refused_address_is_corrected(smtp, when):
    smtp.replies[TYPO] = "550 No such domain"
    client = sign_up(TYPO)
    work()
    if when == "after signing in":
        client = sign_in()
        assert "No new mail was sent" in shown(client, VERIFY)
    assert CORRECT in client.get(VERIFY).text
    assert saved(client, CORRECT, email="Ana@Mail.example").url == VERIFY
    work()
    assert f"{ANA} was sent" in shown(client, VERIFY)
    assert not is_signed_in(client)
    client.post(link_in(smtp.to(ANA)[0]))
    assert is_signed_in(sign_in(ANA))
    assert (addresses_of("ana"), User.objects.get().email) == ([(ANA, True)], ANA)


def test_the_old_addresss_links_stop_working(smtp):
    client = sign_up(TYPO)
    ask_for_reset(TYPO)
    work()
    verification, reset = map(link_in, smtp.to(TYPO))
    saved(client, CORRECT, email=ANA)
    assert Client().post(verification).status_code == 404
    assert "Bad Token" in Client().get(reset, follow=True).text
    assert addresses_of("ana") == [(ANA, False)]


def test_mail_that_still_waits_brings_the_old_address_no_link(smtp):
    client = sign_up(TYPO)
    ask_for_reset(TYPO)
    saved(client, CORRECT, email=ANA)
    work()
    (note,) = smtp.to(TYPO)
    assert "no longer needed" in note.get_content()
    assert "http" not in note.get_content()


def test_sending_again_keeps_the_first_link_and_replaces_a_waiting_mail(smtp):
    client = sign_up()
    work()
    saved(client, CORRECT)
    saved(client, CORRECT)
    work()
    first, _ = smtp.messages
    client.post(link_in(first))
    assert addresses_of("ana") == [(ANA, True)]


@pytest.mark.parametrize("change", ["verified", "password", "deactivated", "timeout", "stranger"])
def test_only_whoever_just_gave_an_unverified_accounts_password_corrects(smtp, settings, change):
    client, user = sign_up(), User.objects.get()
    match change:
        case "verified":
            EmailAddress.objects.update(verified=True)
        case "password":
            user.set_password("another one entirely")
        case "deactivated":
            user.is_active = False
        case "timeout":
            settings.ACCOUNT_LOGIN_TIMEOUT = -1
        case "stranger":
            client = Client()
    user.save()
    assert client.post(CORRECT, {"email": "bo@mail.example"}).url == "/accounts/login/"
    assert [email for email, _ in addresses_of("ana")] == [ANA]
    assert CORRECT not in client.get(VERIFY).text


@pytest.mark.parametrize("way", ["sign-up", "correction"])
def test_naming_anothers_address_gains_nothing(smtp, way):
    verified_account("ana")
    client = sign_up(ANA if way == "sign-up" else "bo@mail.example", "bo")
    if way == "correction":
        saved(client, CORRECT, email=ANA)
    ask_for_reset(ANA)
    work()
    notice, reset = smtp.to(ANA)
    assert link_in(notice) == "/accounts/password/reset/"
    assert "your username is ana" in reset.get_content()
    assert (addresses_of("ana"), addresses_of("bo")) == ([(ANA, True)], [(ANA, False)])
    assert not is_signed_in(sign_in("bo"))
    assert sign_in(ANA).get("/accounts/tokens/").context["user"].username == "ana"


def test_an_unverified_address_is_not_reserved(smtp):
    saved(sign_up("bo@mail.example", "bo"), CORRECT, email=ANA)
    sign_up(ANA, "ana")
    work()
    for_bo, for_ana = map(link_in, smtp.to(ANA))
    Client().post(for_ana)
    Client().post(for_bo)
    assert (addresses_of("ana"), addresses_of("bo")) == ([(ANA, True)], [(ANA, False)])


@pytest.mark.parametrize("reply", [None, "450 Later", "550 No such user"])
@pytest.mark.parametrize("way", ["sign-up", "correction", "reset"])
def test_pages_are_the_same_whether_or_not_an_address_has_an_account(smtp, way, reply):
    def pages_seen(name):
        address, visitor = f"{name}@mail.example", f"visitor-{name}"
        if way == "reset":
            client, page = ask_for_reset(address), RESET_DONE
        elif way == "sign-up":
            client, page = sign_up(address, visitor), VERIFY
        else:
            client, page = sign_up(f"{visitor}@mail.example", visitor), VERIFY
            saved(client, CORRECT, email=address)
        pages = [shown(client, page)]
        work()
        pages.append(shown(client, page))
        if way != "reset":
            pages += [shown(client, CORRECT), shown(sign_in(visitor), VERIFY)]
            pages.append(shown(sign_in(address), VERIFY))
        return [text.replace(name, "") for text in pages]

    owner = verified_account("taken")
    owner.set_password("another one entirely")
    owner.save()
    smtp.replies["RCPT"] = reply
    assert pages_seen("taken") == pages_seen("vacant")


def test_a_typo_that_is_anothers_address_is_corrected_like_any_other(smtp):
    verified_account("anna")
    client = sign_up("anna@mail.example", "ana")
    saved(client, CORRECT, email=ANA)
    work()
    client.post(link_in(smtp.to(ANA)[0]))
    assert is_signed_in(sign_in("ana"))


def test_corrections_are_limited_for_the_account_not_the_session(smtp):
    client = sign_up()
    assert "valid" in problems(resubmit(client, CORRECT, email="ana@"))
    for number in range(5):
        saved(client, CORRECT, email=f"ana{number}@mail.example")
    response = resubmit(sign_in(), CORRECT, email=ANA)
    assert (response.status_code, "too many" in problems(response)) == (429, True)
    assert addresses_of("ana") == [("ana4@mail.example", False)]


def test_an_address_that_is_too_long_in_lower_case_is_refused(smtp):
    address = f"a@{'.'.join(['İ' * 45] * 3)}.example"
    assert len(address) < 254 < len(address.lower())
    client = sign_up(TYPO)
    assert "at most 254" in str(problems(resubmit(client, CORRECT, email=address)))
    assert addresses_of("ana") == [(TYPO, False)]


def test_a_reset_sends_two_mails_however_many_accounts_name_the_address(smtp):
    for name in ("first", "second", "third", "last"):
        user = User.objects.create_user(name, ANA)
        EmailAddress.objects.create(user=user, email=ANA, primary=True)
    ask_for_reset(ANA)
    work()
    mails = [message.get_content() for message in smtp.to(ANA)]
    assert len(mails) == 2
    assert "first" in mails[0]
    assert "last" in mails[1]
