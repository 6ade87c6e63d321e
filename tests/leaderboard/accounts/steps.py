"""What people do, and see, around an account's mail."""

import re

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from lxml import html

from leaderboard.models import Job
from tests.leaderboard.forms import saved
from tests.leaderboard.world import work

PASSWORD = "seven quiet herons"
ANA = "ana@mail.example"
VERIFY = "/accounts/confirm-email/"
CORRECT = "/accounts/correct-email/"
RESET_DONE = "/accounts/password/reset/done/"


def verified_account(name="ana"):
    user = User.objects.create_user(name, f"{name}@mail.example", PASSWORD)
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    return user


def sign_up(email=ANA, name="ana"):
    client = Client()
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert saved(client, "/accounts/signup/", username=name, email=email, **passwords).url == VERIFY
    return client


def sign_in(name="ana"):
    client = Client()
    saved(client, "/accounts/login/", login=name, password=PASSWORD)
    return client


def is_signed_in(client):
    return client.get("/accounts/tokens/").status_code == 200


def ask_for_reset(email=ANA):
    client = Client()
    assert saved(client, "/accounts/password/reset/", email=email).url == RESET_DONE
    return client


def link_in(message):
    return re.search(r"http://[^/\s]+(/accounts/\S+)", message.get_content())[1]


def shown(client, address):
    """The page's text."""
    page = html.fromstring(client.get(address).text)
    return " ".join(page.find(".//main").text_content().split())


def work_after_the_pause():
    Job.objects.update(not_before=timezone.now())
    work()
