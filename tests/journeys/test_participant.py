import pytest

from tests import needs
from tests.browsing import Visit

TRY_ME = needs.DEMO / "try-me.txt"
SUBMIT = "/campaigns/demo/tasks/de-en/submit/"


@pytest.mark.parametrize("scripts", [True, False])
def test_from_sign_up_through_upload_to_the_board(demo, browser, tmp_path, scripts):
    name = f"newcomer{scripts:d}"
    visit = Visit(browser, demo, java_script_enabled=scripts).go("/").follow("Demo campaign")
    visit.sign_up(name).fill(name=f"Team {name}").press("Create the team").follow(
        "German to English"
    )
    with visit.page.expect_download() as download:
        visit.follow("Download the source")
    source = download.value.path().read_text().splitlines()
    assert len(source) == 60

    (short := tmp_path / "short.txt").write_text("\n".join(source[1:]))
    visit.fill(file=short, name=f"{name}'s system").press("Submit")
    visit.sees("It has 59 lines, but the test set has 60")
    visit.fill(file=TRY_ME).press("Check only").sees("It can be submitted")
    if not scripts:
        visit.fill(file=TRY_ME)
    visit.press("Submit").sees("Status: scored").follow("See the board")
    (row,) = (row for row in visit.rows() if f"{name}'s system" in row)
    assert "43.51" in row


def test_a_file_can_be_dropped_and_sent_by_keyboard(demo, browser):
    visit = (
        Visit(browser, demo).sign_in("demo-participant", demo.passwords["participant"]).go(SUBMIT)
    )
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.txt"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    visit.page.evaluate(drop, TRY_ME.read_text())
    for _ in range(40):
        visit.page.keyboard.press("Tab")
        if visit.page.evaluate("document.activeElement.textContent") == "Submit":
            break
    visit.page.keyboard.press("Enter")
    visit.sees("Status: scored").sees("dropped")
