"""A task of 2,600 uploads beside one of 26: `python -m benchmarks.growth [FOLDER]`.

Both have 100 teams and 40 boards. Making the site takes minutes; with FOLDER, it is kept there.
"""

import json
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks.campaigns import mixed_outputs, wmt_task, write_campaign
from benchmarks.data import EN_DE, duration, print_header, print_row, times
from tests.servers import Site, eventually, free_port

TEAMS = 100
# Every tenth upload has its pairs stored, so ten in a row hold each cost once.
ROUNDS = 10
# The timed uploads are the five before the 26th or the 2,600th, that one, and the four after.
EARLIER = {"early": 20, "late": 2594, "other": 12}
DASHBOARD = "/admin/leaderboard/campaign/1/dashboard/"
TOKENS = """
from leaderboard.accounts.tokens import issue_token
for team in Team.objects.order_by("-name"):
    user = User.objects.create(username=team.name)
    Member.objects.create(campaign=team.campaign, team=team, user=user)
    print(issue_token(user, "benchmark"))
"""


def make_data(folder):
    systems = list(EN_DE.systems().values())
    with Site() as site:
        tasks = []
        for slug, uploads in EARLIER.items():
            entries = []
            for at, data in enumerate(mixed_outputs(systems, uploads, seed=slug)):
                (path := site.folder / f"{slug}-{at}.txt").write_bytes(data)
                entries.append({"file": path.name, "team": f"team-{at % TEAMS:03}"})
            tasks.append(wmt_task(slug) | {"submissions": entries})
        site.run("import_campaign", write_campaign(site.folder, tasks))
        tokens = site.python(TOKENS).split()
        server = site.serve()
        eventually(lambda: is_idle(site), 3600, pause=2)
        server.kill()
        shutil.copytree(site.folder / "data", folder)
    (folder / "tokens.json").write_text(json.dumps(tokens))


def ask(site, query, *values):
    with closing(sqlite3.connect(site.folder / "data/site.db", timeout=60)) as database:
        return database.execute(query, values).fetchone()[0]


def is_idle(site):
    return not ask(
        site, "SELECT count(*) FROM leaderboard_job WHERE status IN ('queued', 'running')"
    )


def bytes_stored(site):
    pages = ask(site, "PRAGMA page_count") - ask(site, "PRAGMA freelist_count")
    files = sum(path.stat().st_size for path in (site.folder / "data/files").iterdir())
    return pages * ask(site, "PRAGMA page_size") + files


def processor_seconds(server):
    process = psutil.Process(server.popen.pid)
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])


def board_of(slug):
    return f"/campaigns/cup/tasks/{slug}/"


def send(site, slug, token, data):
    address, headers = f"/api/v1{board_of(slug)}submissions", {"Authorization": f"Bearer {token}"}
    return (
        site.client.post(address, files={"file": data}, headers=headers)
        .raise_for_status()
        .json()["id"]
    )


def one_upload(site, server, slug, token, data):
    """The seconds until it is scored and until its row is ranked, its processor time and bytes."""
    stored, worked, start = bytes_stored(site), processor_seconds(server), time.perf_counter()
    key = send(site, slug, token, data)
    has_output = (
        "SELECT count(*) FROM leaderboard_output o JOIN leaderboard_submission s"
        " ON s.id = o.submission_id WHERE s.key = ?"
    )
    eventually(lambda: ask(site, has_output, key), pause=0.01)
    scored = time.perf_counter() - start
    site.client.get(board_of(slug)).raise_for_status()
    ranked = time.perf_counter() - start
    eventually(lambda: is_idle(site), pause=0.02)
    worked = processor_seconds(server) - worked
    assert key in site.client.get(f"/api/v1{board_of(slug)}leaderboard").text
    return scored, ranked, worked, bytes_stored(site) - stored


def uploads(site, server, tokens, outputs):
    costs = {"early": [], "late": []}
    # So that the processes have loaded their code.
    for token in tokens[:4]:
        one_upload(site, server, "other", token, next(outputs))
    for slug in costs:
        site.client.get(f"/api/v1{board_of(slug)}leaderboard").raise_for_status()
    for token in tokens[:ROUNDS]:
        for slug, measured in costs.items():
            measured.append(one_upload(site, server, slug, token, next(outputs)))
    print_header(f"an upload, mean of {ROUNDS}", "the 26th", "the 2,600th", "ratio")
    titles = (
        "until scored",
        "until its ranked row is shown",
        "processor time, all told",
        "bytes stored",
    )
    for at, title in enumerate(titles):
        early, late = (mean(each[at] for each in measured) for measured in costs.values())
        show = (lambda size: f"{size / 1e3:.0f} KB") if "bytes" in title else duration
        print_row(title, show(early), show(late), f"{late / early:.2f}×")


def cached_page(site, tokens, outputs):
    def seconds():
        return site.client.get(board_of("other")).raise_for_status().elapsed.total_seconds()

    waits = {"none": [], "late": [], "other": []}
    for token in tokens[:5]:
        for slug, measured in waits.items():
            seconds()
            if slug != "none":
                send(site, slug, token, next(outputs))
                eventually(lambda: is_idle(site))
            time.sleep(0.3)
            measured.append(seconds())
    print_header(
        "a visitor's board", "after no upload", "after one to another task", "after one to this"
    )
    print_row("median of 5", *(duration(median(each)) for each in waits.values()))


class Mailbox:
    def __init__(self):
        self.received = 0

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received += 1
        return "250 OK"


def beside_an_export(site, mailbox):
    keys = [
        each["id"]
        for each in site.client.get(f"/api/v1{board_of('early')}leaderboard").json()["systems"]
    ]
    numbers = count(1)

    def pair_page():
        address = f"{board_of('early')}pairs/{keys[0]}/{keys[next(numbers)]}/"
        eventually(lambda: site.client.get(address).status_code == 200)

    def mail():
        before = mailbox.received
        site.post("/accounts/password/reset/", data={"email": f"{next(numbers)}@mail.example"})
        eventually(lambda: mailbox.received > before, pause=0.01)

    def rescore():
        task = ask(site, "SELECT id FROM leaderboard_task WHERE slug = 'other'")
        site.post(
            "/admin/leaderboard/task/", data={"action": "score_again", "_selected_action": task}
        )
        review = f"/admin/leaderboard/task/{task}/review/"
        eventually(lambda: "Publish this version" in site.client.get(review).text, pause=0.2)

    def timed():
        medians = []
        for action in (pair_page, mail, rescore):
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                action()
                seconds.append(time.perf_counter() - start)
            medians.append(median(seconds))
        return medians

    site.sign_in_as_administrator()
    # So that each process has read the test set.
    for _ in range(6):
        pair_page()
    idle, start = timed(), time.perf_counter()
    for step in ("package", "archive"):
        site.post(DASHBOARD, data={"step": step})
    eventually(lambda: "<progress" in site.client.get(DASHBOARD).text)
    busy = timed()
    assert "Download cup-" not in site.client.get(DASHBOARD).text, "the export ended too soon"
    eventually(lambda: "Download cup-findings" in site.client.get(DASHBOARD).text, 1800, pause=2)
    export = duration(time.perf_counter() - start)
    print_header("median of 3", "on an idle site", f"during an export of {export}", "ratio")
    titles = ("a pair's first view", "a mail", "scoring a task of 21 uploads again")
    for title, alone, beside in zip(titles, idle, busy, strict=True):
        print_row(title, duration(alone), duration(beside), times(beside / alone))


def main():
    from aiosmtpd.controller import Controller

    mail_server = Controller(mailbox := Mailbox(), hostname="127.0.0.1", port=free_port())
    mail_server.start()
    with Site(EMAIL_URL=f"smtp://127.0.0.1:{mail_server.port}") as site:
        folder = Path(sys.argv[1]) if sys.argv[1:] else site.folder / "made"
        if not folder.exists():
            make_data(folder)
        shutil.copytree(folder, site.folder / "data")
        tokens = json.loads((folder / "tokens.json").read_text())
        outputs = mixed_outputs(list(EN_DE.systems().values()), 100, seed="timed")
        server = site.serve()
        uploads(site, server, tokens, outputs)
        cached_page(site, tokens, outputs)
        beside_an_export(site, mailbox)
    mail_server.stop()


if __name__ == "__main__":
    main()
