"""An organizer adds COMET to a running task, with real workers, PostgreSQL, Redis and a browser."""

import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scoring import Scorer
from tests import needs
from tests.browsing import Visit, chromium
from tests.neural import texts
from tests.servers import Postgres, Redis, Site, eventually

TASK = "/api/v1/campaigns/cup/tasks/en-de"
SPEC = "comet:model=small-comet"
FIRST = ["GPT-4", "ONLINE-B", "CycleL"]
CAMPAIGN = """
slug = "cup"
[[tasks]]
slug = "en-de"
source = "{0}/source.txt"
references = ["{0}/reference.A.txt"]
documents = "{0}/documents.tsv"
target_language = "de"
metrics = ["bleu"]
systems = {1}
"""


@pytest.fixture
def site(small_comet):
    folder = needs.data("wmt24-en-de")
    with ExitStack() as stack:
        redis, database = stack.enter_context(Redis()), stack.enter_context(Postgres())
        settings = {"REDIS_URL": redis.url, "DATABASE_URL": database.url}
        settings |= {"LEADERBOARD_MODELS": f"comet:model={small_comet}"}
        site = stack.enter_context(Site(**settings, LEADERBOARD_LEASE_SECONDS="4"))
        site.database = database
        outputs = [f"{folder}/systems/{name}.txt" for name in FIRST]
        (site.folder / "cup.toml").write_text(CAMPAIGN.format(folder, outputs))
        site.run("import_campaign", site.folder / "cup.toml", "--wait")
        site.web = site.serve("--workers", 0)
        site.sign_in_as_administrator()
        site.organizer, site.team = site.add_teams("cup", 1)
        site.start("sweep")
        site.start("work", "--queues", "uploads,interactive,bulk", "--concurrency", 1)
        yield site


def scores(site, **query):
    board = site.client.get(f"{TASK}/leaderboard", params=query, headers=site.organizer).json()
    return {system["name"]: system["scores"] for system in board["systems"]}


def verdicts(site):
    return site.database.query("SELECT count(*) FROM leaderboard_cachedverdict")[0][0]


def test_comet_is_added_fills_its_column_and_ranks(site, small_comet):
    with chromium() as browser:
        organizer = Visit(browser, site).sign_in("root", "for tests")
        organizer.go("/admin/leaderboard/task/1/change/")
        organizer.page.get_by_label("COMET (small-comet)").check()
        organizer.press("Save").press("Publish this version")
        eventually(lambda: "No worker serves" in organizer.page.reload().text(), pause=0.5)
        assert not organizer.violations()

        visitor = Visit(browser, site).go("/campaigns/cup/tasks/en-de/")
        visitor.sees("COMET (small-comet): 0 of 3 done.")
        visitor.page.evaluate("window.isTheSamePage = true")
        assert all("still to come" in row for row in visitor.rows())
        assert not visitor.violations()

        # The worker is held in the middle of an output, while an upload comes and is scored.
        worker = site.start("work", "--queues", "models")
        eventually(lambda: verdicts(site) > 100, 300, pause=0.005)
        worker.signal(signal.SIGSTOP)
        files = {"file": needs.data("wmt24-en-de/systems/Aya23.txt").read_bytes()}
        site.client.post(
            f"{TASK}/submissions", files=files, data={"name": "Aya23"}, headers=site.team
        )
        late = eventually(lambda: scores(site)["Aya23"])
        assert (late["bleu"]["status"], late[SPEC]["status"]) == ("done", "waiting")
        visitor.sees(re.compile(r"of 4 done"))

        # It dies. Another goes on from its saved verdicts, one of which is raised so as to tell.
        worker.kill()
        site.database.query(
            "UPDATE leaderboard_cachedverdict SET text = '[7, false, []]'"
            " WHERE key = (SELECT min(key) FROM leaderboard_cachedverdict)"
        )
        site.start("work", "--queues", "models")
        expect(visitor.page.locator("#state")).not_to_contain_text("still to come", timeout=300_000)
        assert visitor.page.evaluate("window.isTheSamePage")

        visitor.page.get_by_title("Rank by COMET (small-comet)").click()
        visitor.sees("ranked by COMET (small-comet)")
        ranked = [row.split("\t")[1].split()[0] for row in visitor.rows()]

    source, reference, *_ = texts.real("wmt24-en-de", slice(None))
    spec = f"comet:model={small_comet}"
    scorer = Scorer([reference], [spec], "de", source=source)
    board = {name: own[SPEC]["value"] for name, own in scores(site, metric=SPEC).items()}
    assert ranked == sorted(board, key=board.get, reverse=True)
    gaps = [
        value - scorer.score(texts.lines(f"wmt24-en-de/systems/{name}.txt"))[spec].value
        for name, value in board.items()
    ]
    assert min(gaps) > -1e-6
    assert all(gap < 1e-6 or gap > 5 / len(source) for gap in gaps)
    assert max(gaps) > 5 / len(source)
    assert "libtorch" not in Path(f"/proc/{site.web.popen.pid}/maps").read_text()
