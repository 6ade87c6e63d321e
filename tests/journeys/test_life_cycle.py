from datetime import datetime, timedelta
from zipfile import ZipFile

from playwright.sync_api import expect

from tests import needs
from tests.browsing import PASSWORD, Visit
from tests.servers import Site

DATA = needs.DEMO / "de-en"
BOARD = "/campaigns/cup/tasks/de-en/"
ORGANIZERS = f"""
for name in ("host", "neighbour"):
    User.objects.create_user(name, password={PASSWORD!r}, is_staff=True)
"""


def in_days(days):
    return f"{datetime.now() + timedelta(days=days):%Y-%m-%dT%H:%M}"


def confirm(host, dashboard, *steps):
    for step in steps:
        host.go(dashboard).press(step).press("Yes, go ahead").sees("done")


def set_up_the_campaign(host):
    host.follow("Organize", "Create a campaign")
    host.fill(slug="cup", title="Cup", visibility="public", approve_teams=True, terms="Be fair.")
    host.page.get_by_text("Add another Phase").click()
    phase = {
        "slug": "test",
        "title": "Test",
        "opens": in_days(-3),
        "closes": in_days(3),
        "total_quota": "2",
    }
    host.fill(**{f"phases-0-{name}": value for name, value in phase.items()}).press("Save")
    dashboard = host.page.url
    host.follow("Add a task").fill(slug="de-en", title="German to English", preset="wat")
    host.fill(references=DATA / "reference.txt", source=DATA / "judgments.csv")
    host.press("Preview the files")
    expect(host.page.locator("div.reading").get_by_text("is repeated")).to_be_in_viewport()
    host.fill(source=DATA / "source.txt").page.locator("[name=title]").press("Enter")
    host.sees("was added successfully")
    return dashboard


def take_part(visit, name, host, dashboard):
    visit.go("/campaigns/cup/").sign_up(name.lower()).fill(name=f"Team {name}").press(
        "Create the team"
    )
    visit.sees("waiting for an organizer's approval")
    host.go(dashboard).press("Approve")
    visit.follow("accept the terms").press("I accept these terms").follow("Open: submit")
    visit.sees("2 left in all").fill(file=DATA / f"systems/{name}.txt", primary=True).press(
        "Submit"
    )
    return visit.sees("Status: scored").follow("See the board")


def test_a_campaign_from_registration_to_the_findings_package(browser):
    with Site() as site:
        site.python(ORGANIZERS)
        site.serve()
        host, neighbour, visitor, *teams = (Visit(browser, site) for _ in range(5))
        dashboard = set_up_the_campaign(host.sign_in("host"))
        neighbour.sign_in("neighbour").follow("Organize", "Create a campaign")
        neighbour.fill(slug="other", title="Other").press("Save").sees("No task yet")
        assert neighbour.page.goto(dashboard).status == 404

        for visit, name in zip(teams, ("Kestrel", "Wagtail"), strict=True):
            (row,) = take_part(visit, name, host, dashboard).rows()
            assert name in row
        for outsider in (visitor, neighbour):
            outsider.go(BOARD).sees("nothing to show")

        host.go(dashboard).follow("German to English").fill(metrics="chrf, bleu").press("Save")
        host.sees("How scores and ranks would move").press("Publish this version").sees(
            "Version 2 is published"
        )

        host.follow("add judgments").fill(file=DATA / "judgments.csv").press("Preview")
        host.sees("This is a preview").sees("Segment numbers start at 1").press("Import")
        host.sees("It is imported")
        assert visitor.page.goto(f"{BOARD}human/").status == 404

        # These forms stay open while the campaign ends.
        old_tabs = [Visit(browser, site).sign_in("host").go(dashboard) for _ in range(2)]
        old_tabs[0].follow("German to English").fill(description="One.\nTwo.")
        old_tabs[1].follow("Rules, phases and pages").fill(summary="A cup.")
        confirm(
            host,
            dashboard,
            "Close to submissions",
            "Publish the results",
            "Publish the human results",
        )
        assert len(visitor.go(BOARD).sees("ranked by chrF").rows()) == 2
        assert "Kestrel" not in visitor.page.content()
        confirm(
            host, dashboard, "Reveal the names", "Release the references", "Release the outputs"
        )
        for tab in old_tabs:
            tab.press("Save").sees("was changed successfully")
        assert "Team Kestrel" in visitor.go(BOARD).rows()[0]
        assert "Word-by-word" in visitor.follow("Human ranking").rows()[-1]
        visitor.follow("Metrics and people").sees("Segment level")
        teams[1].go(BOARD).follow("Significance", "is better than").sees(
            "The difference is significant"
        )
        teams[1].sees("Reference A")

        host.go(dashboard).press("Freeze the results").press("Yes, go ahead").sees("queued")
        host.sees("listed on the campaign's page")
        visitor.go("/campaigns/cup/").follow("Frozen results 1").sees("Team Wagtail")
        host.press("Make the findings package").sees("Download cup-findings.zip")
        with host.page.expect_download() as download:
            host.follow("Download cup-findings.zip")
        assert (
            "Team Kestrel"
            in ZipFile(download.value.path()).read("tables/de-en/ranking.tex").decode()
        )
