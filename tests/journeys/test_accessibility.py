import pytest

from tests.browsing import Visit

TASK, ADMIN = "/campaigns/demo/tasks/de-en/", "/admin/leaderboard/"
LISTS = ("campaign", "task", "team", "submission", "judgmentfile", "job", "auditentry", "mail")


def pages(demo):
    """Who looks at which."""
    board = demo.client.get(f"/api/v1{TASK}leaderboard").json()
    first, second, *_ = (each["id"] for each in board["systems"])
    return {
        "visitor": [
            *("/", "/absent/", "/api/v1/docs", "/accounts/login/", "/accounts/signup/"),
            *(
                f"/campaigns/demo/{page}"
                for page in ("", "pages/try-it/", "overall/", "correlations/")
            ),
            *(TASK + page for page in ("", "embed/", "significance/", "human/", "correlations/")),
            *("/campaigns/demo/tasks/reviews/folds/", "/accounts/password/reset/"),
        ],
        "participant": [
            *(f"{TASK}submit/", "/campaigns/demo/submit/", "/campaigns/demo/team/"),
            *("/accounts/tokens/", "/accounts/email/", "/accounts/password/change/"),
        ],
        "organizer": [
            *(f"{TASK}pairs/{first}/{second}/", f"/submissions/{first}/", "/admin/"),
            *(f"{ADMIN}{name}/" for name in LISTS),
            *(f"{ADMIN}{name}/1/change/" for name in LISTS[:6]),
            *(
                f"{ADMIN}{page}/"
                for page in ("campaign/1/dashboard", "campaign/import", "task/add")
            ),
            *(f"{ADMIN}judgmentfile/add/", f"{ADMIN}task/1/delete/", "/admin/auth/user/"),
        ],
    }


def each_page(demo, browser, **options):
    for role, addresses in pages(demo).items():
        visit = Visit(browser, demo, **options)
        if role != "visitor":
            visit.sign_in(f"demo-{role}", demo.passwords[role])
        for address in addresses:
            visit.go(address).page.wait_for_selector("[data-pending]", state="detached")
            visit.page.wait_for_load_state()
            if address == "/api/v1/docs":
                # A script draws it, once it has the schema.
                visit.page.wait_for_selector(".opblock")
            yield address, visit


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_no_page_has_a_violation_or_is_wider_than_the_screen(demo, browser, scheme, width):
    found, options = {}, {"color_scheme": scheme, "viewport": {"width": width, "height": 800}}
    for address, visit in each_page(demo, browser, **options):
        found[address] = visit.violations() + visit.faults
        if visit.page.evaluate("document.documentElement.scrollWidth") > width:
            found[address].append("too wide")
    assert {address: faults for address, faults in found.items() if faults} == {}
