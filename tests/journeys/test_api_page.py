"""The API's page in a browser. `Visit.sees` fails on another host, or on a breach of the policy."""

from playwright.sync_api import expect

from tests import needs
from tests.browsing import Visit


def test_an_output_is_submitted_from_the_page_with_a_token(demo, browser):
    _, member = demo.add_teams("demo", 1)
    visit = Visit(browser, demo).go("/").follow("API").sees(f"export MTBOARD_URL={demo.url} ")
    visit.press("Authorize")
    visit.page.get_by_label("auth-bearer-value").fill(member["Authorization"].split()[1])
    visit.press("Apply credentials").press("Close")

    path = visit.page.locator("[data-path$='{task}/submissions']")
    request = visit.page.locator(".opblock-post", has=path)
    request.locator(".opblock-summary-control").click()
    visit.press("Try it out")
    request.get_by_placeholder("campaign").fill("demo")
    request.get_by_placeholder("task").fill("de-en")
    request.locator("input[type=file]").set_input_files(needs.DEMO / "try-me.txt")
    visit.press("Execute")
    expect(request.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    visit.sees('"name": "try-me"')


def test_without_javascript_it_still_says_how_to_submit(demo, browser):
    visit = Visit(browser, demo, java_script_enabled=False).go("/api/v1/docs")
    assert "mtboard submit CAMPAIGN/TASK" in visit.page.locator("main pre").inner_text()


def test_its_policy_differs_from_the_sites_in_images_alone(demo):
    def policy(address):
        return set(demo.client.get(address).headers["Content-Security-Policy"].split("; "))

    assert policy("/api/v1/docs") ^ policy("/") == {"img-src 'self'", "img-src 'self' data:"}
