"""The mail queue, against a real SMTP server."""

import json

import pytest
from django.contrib.sessions.models import Session
from django.core import serializers
from django.utils import timezone

from leaderboard.accounts import mail
from leaderboard.jobs import failures, queue
from leaderboard.models import CacheEntry, Campaign, Job, Mail
from tests.leaderboard.accounts.steps import (
    ANA,
    RESET_DONE,
    VERIFY,
    ask_for_reset,
    is_signed_in,
    link_in,
    shown,
    sign_in,
    sign_up,
    verified_account,
    work_after_the_pause,
)
from tests.leaderboard.forms import ADMIN, saved
from tests.leaderboard.world import Person, in_days, work

JOBS = f"{ADMIN}/job/"


def mail_many(count, title="Cup"):
    campaign, _ = Campaign.objects.get_or_create(slug="cup", title=title)
    addresses = [f"team{number:03}@mail.example" for number in range(count)]
    mail.send_later(campaign, addresses, "Results", "They are out.")
    return campaign


def statuses():
    return set(Job.objects.values_list("status", flat=True))


@pytest.fixture(params=["sign-up", "reset"])
def asked(request, smtp):
    """Someone who has asked for a mail, and the page that they then see."""
    if request.param == "sign-up":
        return sign_up(), VERIFY
    verified_account()
    return ask_for_reset(), RESET_DONE


def test_a_request_only_queues_and_its_page_follows(smtp, asked):
    client, page = asked
    assert smtp.commands == []
    assert f"{ANA} is on its way" in shown(client, page)
    assert "data-pending" in client.get(page).text
    assert 'http-equiv="refresh"' in client.get(page).text
    work()
    assert f"{ANA} was sent" in shown(client, page)
    assert "data-pending" not in client.get(page).text
    assert 'http-equiv="refresh"' not in client.get(page).text
    assert len(smtp.to(ANA)) == 1


def test_the_links_work(smtp, client):
    sign_up()
    work()
    client.post(link_in(smtp.messages[0]))
    assert is_signed_in(sign_in())
    ask_for_reset()
    work()
    form = client.get(link_in(smtp.messages[1])).url
    saved(client, form, password1="another one entirely", password2="another one entirely")


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
def test_a_550_is_final_at_once(smtp, asked, step):
    smtp.replies[step] = "550 5.1.1 User unknown in relay recipient table"
    work()
    assert "was refused" in shown(*asked)
    work_after_the_pause()
    assert (statuses(), smtp.commands.count(step)) == ({"failed"}, 1)


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        ("MAIL", "421 4.3.2 Shutting down"),
        ("RCPT", "421 4.3.2 Shutting down"),
        ("RCPT", "450 4.2.0 Greylisted"),
        ("DATA", "451 4.3.0 Try again"),
        ("AUTH", "535"),
        ("MAIL", "550 5.7.1 Not your address"),
        ("RCPT", "530 5.7.0 Must issue STARTTLS first"),
        ("RCPT", "554 5.7.1 Relay access denied"),
        ("RCPT", "553 5.7.1 Sender address rejected: not owned by user"),
    ],
)
def test_what_may_pass_or_be_mended_waits(smtp, step, reply):
    client = sign_up()
    smtp.replies[step] = reply
    work()
    assert "is delayed" in shown(client, VERIFY)
    assert f"({reply[:3]})" in Job.objects.get().message
    smtp.replies.clear()
    work()
    assert not smtp.messages
    work_after_the_pause()
    assert "was sent" in shown(client, VERIFY)
    assert len(smtp.messages) == 1


@pytest.mark.parametrize(
    ("fault", "step"), [("silent_at", "DATA"), ("hangs_up_at", "EHLO"), ("hangs_up_at", "DATA")]
)
def test_silence_or_a_cut_connection_waits(smtp, asked, fault, step):
    setattr(smtp, fault, step)
    work()
    assert "is delayed" in shown(*asked)
    setattr(smtp, fault, None)
    work_after_the_pause()
    assert (statuses(), len(smtp.messages)) == ({"done"}, 1)


def test_an_unusable_sender_waits(smtp, settings):
    settings.DEFAULT_FROM_EMAIL = "one@mail.example, two@mail.example"
    mail_many(1)
    work()
    assert "mail settings" in Job.objects.get(status="queued").message


@pytest.mark.parametrize("fault", ["silent_at", "hangs_up_at", "421"])
def test_a_failed_quit_sends_nothing_twice(smtp, fault):
    if fault == "421":
        smtp.replies["QUIT"] = "421 Too late"
    else:
        setattr(smtp, fault, "QUIT")
    mail_many(1)
    work()
    work_after_the_pause()
    assert (statuses(), len(smtp.messages)) == ({"done"}, 1)


def test_the_pauses_grow_up_to_a_limit(smtp, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    smtp.replies["RCPT"] = "450 Later"
    mail_many(1)
    pauses = []
    for _ in range(8):
        work_after_the_pause()
        pauses.append((Job.objects.get().not_before - now).total_seconds())
    assert pauses == [20, 40, 80, 160, 320, 640, 900, 900]


@pytest.mark.parametrize("reply", ["421 Busy", "450 Later"])
def test_mail_is_tried_for_a_day_from_its_first_failure_and_again_after_a_retry(
    smtp, monkeypatch, reply
):
    smtp.replies["RCPT"] = reply
    client = sign_up()
    mail_many(3)
    Job.objects.update(created=in_days(-30))
    work()
    work_after_the_pause()
    assert statuses() == {"queued"}
    later = in_days(1.1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    work()
    assert statuses() == {"failed"}
    assert "has stopped trying" in shown(client, VERIFY)
    failures.retry(Job.objects.first())
    work()
    assert statuses() == {"queued", "failed"}


def test_a_mail_that_no_worker_takes_is_called_delayed(smtp, asked):
    Job.objects.update(created=in_days(-0.01))
    assert "is delayed" in shown(*asked)


def test_awaited_mail_goes_ahead_of_a_campaigns(smtp):
    mail_many(3)
    sign_up()
    ask_for_reset("bo@mail.example")
    work()
    assert [message["To"] for message in smtp.messages[:2]] == [ANA, "bo@mail.example"]


def test_a_silent_server_costs_one_timeout_and_a_later_mail_is_tried_at_once(smtp):
    smtp.silent_at = "EHLO"
    mail_many(300)
    work()
    assert (smtp.commands, statuses()) == (["EHLO"], {"queued"})
    smtp.silent_at = None
    sign_up()
    work()
    assert smtp.messages[0]["To"] == ANA


def test_a_mail_on_which_the_server_hangs_does_not_stay_in_front(smtp, monkeypatch):
    smtp.silent_at = "team000@mail.example"
    mail_many(3)
    work()
    first_due = min(Job.objects.values_list("not_before", flat=True))
    monkeypatch.setattr(timezone, "now", lambda: first_due)
    work()
    assert len(smtp.messages) == 2


@pytest.mark.parametrize("reply", ["450 Mailbox busy", "550 No such user"])
def test_one_recipients_trouble_holds_up_no_other(smtp, reply):
    smtp.replies["team000@mail.example"] = reply
    mail_many(3)
    work()
    assert len(smtp.messages) == 2


def test_a_job_of_an_earlier_release_is_sent(smtp):
    arguments = {"to": ANA, "subject": "Hello", "body": "See <the link>."}
    queue.enqueue("mail", "mail", arguments=arguments, outcome={"failing_since": str(in_days(-1))})
    work()
    assert smtp.messages[0].get_content().strip() == "See <the link>."


@pytest.mark.parametrize(
    ("title", "written"),
    [
        ("Cup\r\nBcc: bo@mail.example", "Cup Bcc: bo@mail.example"),
        ("=?utf-8?q?=0ABcc:_bo?=", "= ?utf-8?q?=0ABcc:_bo?="),
        ("Coupe\x1b d'été\u2028大会", "Coupe d'été 大会"),
    ],
)
def test_a_title_stays_text_in_the_subject(smtp, title, written):
    mail_many(1, title)
    work()
    (message,) = smtp.messages
    assert (message["Subject"], message["Bcc"]) == (f"[{written}] Results", None)


@pytest.mark.parametrize("address", ["=?utf-8?q?bo?=@mail.example", f"{ANA}, bo@mail.example"])
def test_an_address_that_would_be_read_as_another_gets_no_mail(smtp, address):
    mail.send_first(address, "Hello", "")
    work()
    assert (statuses(), smtp.commands) == ({"failed"}, [])


@pytest.mark.parametrize("reply", [None, "451 Later: {body}", "554 Spam: {body}"])
def test_no_link_is_ever_stored(smtp, asked, reply):
    def stored():
        rows = [*Job.objects.all(), *Mail.objects.all(), *CacheEntry.objects.all()]
        sessions = [session.get_decoded() for session in Session.objects.all()]
        return serializers.serialize("json", rows) + json.dumps(sessions)

    before = stored()
    smtp.replies["DATA"] = reply
    work()
    for path in ("/confirm-email/", "/reset/key/"):
        assert path not in before + stored()


def test_a_superuser_sees_why_a_mail_failed_and_retries_it(smtp):
    smtp.replies["RCPT"] = "550 <b>Nobody</b> here"
    campaign = mail_many(1)
    sign_up()
    work()
    root, organizer = Person("root", is_superuser=True), Person("organizer")
    campaign.organizers.add(organizer.user)
    theirs, anas = Job.objects.order_by("id")
    for page in (JOBS, f"{JOBS}{anas.pk}/change/"):
        text = root.get(page).text
        assert ANA in text
        assert "refused the address (550)" in text
        assert "&lt;b&gt;Nobody" in text
    for page in (JOBS, f"{JOBS}{theirs.pk}/change/"):
        text = organizer.get(page).text
        assert "refused the address (550)" in text
        assert "@mail.example" not in text
        assert "Nobody" not in text
    assert organizer.get(f"{JOBS}{anas.pk}/change/").status_code == 302
    smtp.replies.clear()
    root.post(JOBS, {"action": "retry", "_selected_action": [anas.pk]})
    work()
    root.post(link_in(smtp.to(ANA)[0]))
    assert is_signed_in(sign_in())


def test_a_further_address_is_followed_on_its_page(smtp):
    verified_account()
    client = sign_in()
    client.post("/accounts/email/", {"action_add": "", "email": "second@mail.example"})
    assert "second@mail.example is on its way" in shown(client, "/accounts/email/")
    work()
    client.post(link_in(smtp.messages[0]))
    assert "was sent" not in shown(client, "/accounts/email/")


def test_without_a_mail_server_a_campaigns_mail_needs_no_worker(transactional_db, settings):
    settings.MAILERS = {"default": {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}}
    mail_many(2)
    assert (Mail.objects.count(), statuses()) == (2, {"done"})
    assert "sent" not in shown(ask_for_reset(), RESET_DONE)
