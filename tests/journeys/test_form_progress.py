"""The task form in a browser, while a child process reads its files."""

import re

import pytest
from playwright.sync_api import expect

from tests import needs
from tests.browsing import PASSWORD, Visit
from tests.files import text_file, zip_file
from tests.servers import Site

ADD_TASK = "/admin/leaderboard/task/add/"
SYSTEMS = 3
# It takes its time over the test set and each system, so that the page sees every step.
UNHURRIED = """
import time
import scoring

class Unhurried(scoring.MeanMetric):
    name, kind = "unhurried", "classification"

    def prepare(self, references):
        time.sleep(2)
        return references

    def score_segments(self, prepared, output):
        time.sleep(2)
        return [1] * len(output.lines)
"""
SET_UP = f"""
User.objects.create_superuser("host", password={PASSWORD!r})
Campaign.objects.create(slug="cup", title="Cup")
"""
# A page that is being left cannot be queried, so it notes each change for the next one to read.
NOTE_CHANGES = """() => {
  for (const id of ["form-progress-text", "form-progress-spoken"]) {
    const element = document.getElementById(id);
    sessionStorage[id] = "";
    const note = () => (sessionStorage[id] += `${element.textContent}\\n`);
    new MutationObserver(note).observe(element, { childList: true });
  }
}"""


@pytest.fixture(scope="module")
def site():
    with Site(LEADERBOARD_READ_SECONDS="600") as site:
        site.add_metric("unhurried", UNHURRIED)
        site.python(SET_UP)
        site.serve("--workers", "0")
        yield site


def open_form(browser, site, slug, **options):
    visit = Visit(browser, site, **options).sign_in("host").go(ADD_TASK)
    visit.fill(campaign="Cup", title=slug, slug=slug)
    return visit.fill(references=needs.DEMO / "de-en/reference.txt")


def chosen(file):
    return {"name": file.name, "mimeType": "application/octet-stream", "buffer": file.data}


def large_files():
    """A test set and a zip of systems, each too heavy for the web process to read itself."""
    labels = ["yes", "no"] * 100_000
    systems = [text_file(f"System-{number}.txt", labels) for number in range(1, SYSTEMS + 1)]
    reference = text_file("reference.txt", labels)
    return {"references": chosen(reference), "systems": chosen(zip_file("all.zip", *systems))}


def noted(visit, name):
    return visit.page.evaluate("name => sessionStorage[name]", name).splitlines()


def test_the_steps_are_shown_and_spoken(site, browser):
    visit = open_form(browser, site, "large").fill(**large_files())
    visit.fill(kind="classification", metrics="unhurried")
    visit.page.evaluate(NOTE_CHANGES)
    visit.page.set_default_timeout(300_000)
    visit.press("Save and continue editing").sees("You may edit it again below")

    shown = noted(visit, "form-progress-text")
    spoken = noted(visit, "form-progress-spoken")
    for steps in (shown, spoken):
        assert re.fullmatch(r"Sending the files \([\d.]+ MB\)", steps[0])
        assert "Preparing the metrics" in steps
        assert any(step.startswith("Checking system") for step in steps)
    assert [step for step in shown if step.startswith("Checking system")] == [
        f"Checking system {number} of {SYSTEMS}: System-{number}"
        for number in range(1, SYSTEMS + 1)
    ]
    expect(visit.page.locator("#form-progress")).to_be_hidden()


def test_the_buttons_are_held_until_the_user_comes_back(site, browser):
    visit = open_form(browser, site, "held")
    page = visit.page
    sent = []

    def stay(route):
        sent.append(route.request)
        route.fulfill(status=204)

    # The answer 204 leaves the page as it is while it waits. This hides that it has come.
    page.evaluate(
        "navigation.addEventListener('navigateerror', (e) => e.stopImmediatePropagation(), true)"
    )
    page.route(f"**{ADD_TASK}", stay)
    save = page.get_by_role("button", name="Save", exact=True)
    with page.expect_response(f"**{ADD_TASK}"):
        save.click()
    expect(page.locator("#form-progress")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Preview the files")).to_be_disabled()
    save.click(force=True)
    page.locator("[name=title]").press("Enter")
    assert (visit.violations(), len(sent)) == ([], 1)

    # Playwright turns off the browser's cache of whole pages, which would send this event.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(page.locator("#form-progress")).to_be_hidden()
    page.unroute_all()
    visit.press("Save and add another").sees("You may add another task below")


def test_the_browsers_stop_frees_the_buttons(site, browser):
    visit = open_form(browser, site, "stopped")
    # The request is never answered, and the first question for progress presses Stop.
    visit.page.route(f"**{ADD_TASK}", lambda route: None)
    visit.page.evaluate("() => { window.fetch = async () => window.stop(); }")
    with visit.page.expect_request(f"**{ADD_TASK}"):
        visit.page.get_by_role("button", name="Save", exact=True).click(no_wait_after=True)
    expect(visit.page.locator("#form-progress")).to_be_hidden()
    expect(visit.page.get_by_role("button", name="Save", exact=True)).to_be_enabled()


def test_it_works_without_javascript(site, browser):
    visit = open_form(browser, site, "plain", java_script_enabled=False)
    visit.press("Preview the files").sees("Keep what you chose: reference.txt")
    visit.press("Save").sees("was added successfully")
