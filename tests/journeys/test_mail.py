"""A real site whose mail server stalls, and then recovers."""

import shutil

import pytest

from tests import needs
from tests.browsing import PASSWORD, Visit
from tests.leaderboard.accounts.steps import link_in
from tests.servers import Site, eventually
from tests.stand_ins import MailServer

TASK = "/campaigns/cup/tasks/de-en"
CAMPAIGN = """
slug = "cup"
[[tasks]]
slug = "de-en"
references = ["reference.txt"]
metrics = ["bleu"]
"""
# Only queued here, so that it is the site's own workers that rescore.
NEW_REFERENCE = """
from pathlib import Path
from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
import_campaign(from_path(Path({path!r})), None, True)
"""
SYSTEMS = needs.DEMO / "de-en/systems"


@pytest.fixture(scope="module")
def smtp():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="module")
def site(smtp):
    with Site(EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}") as site:
        shutil.copy(needs.DEMO / "de-en/reference.txt", site.folder)
        (site.folder / "cup.toml").write_text(CAMPAIGN)
        site.run("import_campaign", site.folder / "cup.toml")
        site.serve()
        yield site


def upload(site, team, name):
    files = {"file": (name, (SYSTEMS / name).read_bytes())}
    response = site.client.post(f"/api/v1{TASK}/submissions", files=files, headers=team)
    return response.raise_for_status().json()["id"]


def best_bleu(site):
    systems = site.client.get(f"/api/v1{TASK}/leaderboard").json()["systems"]
    assert len(systems) == 2
    return max(system["scores"]["bleu"]["value"] for system in systems)


def test_a_silent_mail_server_delays_nothing_else(smtp, site, browser):
    _, first_team, second_team = site.add_teams("cup", 2)
    smtp.silent_at = "EHLO"
    visit = Visit(browser, site).go("/").sign_up("ana").sees("Verify your address")
    eventually(lambda: "EHLO" in smtp.commands)

    first, second = upload(site, first_team, "Kestrel.txt"), upload(site, second_team, "Wren.txt")
    assert eventually(lambda: best_bleu(site)) < 100
    eventually(lambda: site.client.get(f"{TASK}/pairs/{first}/{second}/").status_code == 200)
    shutil.copy(SYSTEMS / "Kestrel.txt", site.folder / "reference.txt")
    site.python(NEW_REFERENCE.format(path=str(site.folder / "cup.toml")))
    eventually(lambda: best_bleu(site) == 100)
    visit.sees("The mail to ana@mail.example is delayed")
    assert not visit.violations()
    assert not smtp.to("ana@mail.example")

    smtp.silent_at = None
    eventually(lambda: smtp.to("ana@mail.example"), 300)
    visit.sees("A mail to ana@mail.example was sent")
    (message,) = smtp.to("ana@mail.example")
    visit.go(link_in(message)).press("Confirm").sign_in("ana").sees("Sign out")


def test_a_refused_address_is_corrected_without_javascript(smtp, site, browser):
    smtp.silent_at = None
    smtp.replies["bo@mial.example"] = "550 No such domain"
    visit = Visit(browser, site, java_script_enabled=False).go("/accounts/signup/")
    visit.fill(username="bo", email="bo@mial.example", password1=PASSWORD, password2=PASSWORD)
    visit.press("Sign Up").sees("was refused").follow("Correct the address")
    visit.fill(email="bo@mail.example").press("Send the link").sees("bo@mail.example was sent")
    (message,) = smtp.to("bo@mail.example")
    visit.go(link_in(message)).press("Confirm").sign_in("bo").sees("Sign out")
