"""Every route and command, on a small site and a large one: `python -m benchmarks.pages [FOLDER]`.

The large site has 50 tasks, 300 teams and 10,000 submissions, 500 of them on one board, and a test
set of 100,000 segments. Making it takes minutes; with FOLDER, it is kept there for the next run.
"""

import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.campaigns import mixed_outputs, wmt_task, write_campaign
from benchmarks.data import JA_EN, duration, lines, print_header, print_row, timed, times
from tests import needs
from tests.servers import Site, eventually

BOARD = "/campaigns/cup/tasks/main/"
ADDRESSES = """
import json
from collections import defaultdict
from tests.leaderboard.routes import addresses, routes
def keys(task):
    return [each.key for each in Submission.objects.filter(task__slug=task, primary=True)[:2]]
rows = defaultdict(lambda: 1)
values = dict(campaign=["cup"], slug=["rules"], number=[1], extension=["csv"])
values |= dict(app_label=["leaderboard"], job=[Job.objects.filter(kind="package").last().pk])
values |= dict.fromkeys(("secret", "url", "uidb36"), ["x"])
found = {}
for task in ("main", "long"):
    first, second = keys(task)
    values |= dict(task=[task], key=[first], first=[first], second=[second])
    for route in routes():
        for address in addresses(route, values, rows):
            found.setdefault(address, address.replace(first, f"A-of-{task}").replace(second, "B"))
print(json.dumps(found))
"""


def entries(folder, slug, systems, count, teams):
    for at, data in enumerate(mixed_outputs(systems, count, slug)):
        (path := folder / f"{slug}-{at}.txt").write_bytes(data)
        yield {"file": path.name, "team": f"Team {at % teams}", "primary": at < teams}


def campaign_file(folder, on_board, tasks, each, copies):
    systems, demo = list(JA_EN.systems().values()), needs.DEMO / "de-en"
    teams = min(300, on_board)
    main = wmt_task("main", JA_EN) | {"human_published": True}
    main["submissions"] = list(entries(folder, "main", systems, on_board, teams))
    for entry, path in zip(main["submissions"], JA_EN.system_files, strict=False):
        entry |= {"file": str(path)}
    main["judgments"] = [{"file": str(JA_EN.folder / "human/judgments.tsv")}]
    (folder / "long.txt").write_text("\n".join(JA_EN.references()[0] * copies))
    long = {"slug": "long", "references": ["long.txt"]}
    long["submissions"] = list(entries(folder, "long", [s * copies for s in systems], 4, teams))
    short = list(map(lines, demo.glob("systems/*")))
    others = [
        {
            "slug": f"task-{at}",
            "references": [str(demo / "reference.txt")],
            "submissions": list(entries(folder, f"task-{at}", short, each, teams)),
        }
        for at in range(tasks - 2)
    ]
    pages = [{"slug": "rules", "title": "Rules", "body": "Be fair."}]
    return write_campaign(folder, [main, long, *others], pages=pages)


def export(site, kind):
    dashboard = "/admin/leaderboard/campaign/1/dashboard/"
    site.post(dashboard, data={"step": kind, "confirmed": "yes"})
    text = eventually(
        lambda: (t := site.client.get(dashboard).text) and "data-pending" not in t and t, 1800, 1
    )
    assert "Failed" not in text, re.findall("Failed.*", text)


def first_answer(site, address):
    """Including any wait for a worker."""
    start = time.perf_counter()
    while (status := site.client.get(address).status_code) == 202:
        time.sleep(0.05)
    return status, time.perf_counter() - start


def measure(site, size):
    """By name: the first time, and the median of the next three."""
    found, data = {}, Path(site.environment["LEADERBOARD_DATA_DIR"])
    file = data / "inputs/campaign.toml"
    if not file.exists():
        file.parent.mkdir(parents=True)
        found["`import_campaign`"] = [
            timed(site.run, "import_campaign", campaign_file(file.parent, *size))
        ]
        with ThreadPoolExecutor(2) as pool:
            command = ("import_campaign", file, "--wait")
            found["scoring it all, with two `import_campaign --wait`"] = [
                max(pool.map(lambda _: timed(site.run, *command), range(2)))
            ]
    site.serve()
    site.sign_in_as_administrator()
    time.sleep(8)
    for kind in ("freeze", "package", "archive"):
        found[f"export: {kind}"] = [timed(export, site, kind)]
    for address, name in json.loads(site.python(ADDRESSES)).items():
        status, first = first_answer(site, address)
        if status == 200:
            name = re.sub(r"exports/\d+", "exports/N", name)
            found[f"`{name}`"] = [first, timed(site.client.get, address, rounds=3)]
    judgments = JA_EN.folder / "human/judgments.tsv"
    found["`import_judgments`"] = [timed(site.run, "import_judgments", "cup/main", judgments)]
    found["`backup`"] = [timed(site.run, "backup", site.folder / "backup.zip")]
    with Site() as empty:
        found["`restore`"] = [timed(empty.run, "restore", site.folder / "backup.zip")]
    return found


def rate(site, address, seconds=2):
    """Requests in a second from one visitor, with the lightest client that there is."""
    connection, count, until = HTTPConnection("127.0.0.1", site.port), 0, time.monotonic() + seconds
    while time.monotonic() < until:
        connection.request("GET", address)
        assert connection.getresponse().read()
        count += 1
    return count / seconds


def board_costs(site):
    """Serving the full board: signed in, just after a new score, and to a visitor."""
    address, (_, *teams) = f"{BOARD}?entries=all", site.add_teams("cup", 7)
    steady, fresh, scored = timed(site.client.get, address, rounds=31), [], []
    for team, data in zip(teams, mixed_outputs(list(JA_EN.systems().values()), 7), strict=True):
        start = time.perf_counter()
        key = site.client.post(
            f"/api/v1{BOARD}submissions", files={"file": data}, headers=team
        ).json()["id"]
        eventually(
            lambda key=key: site.client.get(f"/api/v1/submissions/{key}").json()["scores"],
            pause=0.02,
        )
        scored.append(time.perf_counter() - start)
        fresh.append(timed(site.client.get, address))
    site.python("Submission.objects.exclude(uploader=None).update(withdrawn=True)")
    shares = [rate(site, address) / rate(site, "/healthz") for _ in range(3)]
    return steady, median(fresh), median(scored), median(shares)


def main(kept):
    times_of, boards = [], []
    for name, size in {"small": (50, 3, 5, 1), "large": (500, 50, 198, 100)}.items():
        with Site(**{"LEADERBOARD_DATA_DIR": f"{kept}/{name}"} if kept else {}) as site:
            times_of.append(measure(site, size))
            boards.append(board_costs(site))
    print_header("as an organizer, slowest first", "small: first", "again", "large: first", "again")
    for name in sorted(times_of[1], key=lambda name: -times_of[1][name][0]):
        cells = ([*map(duration, each.get(name, ())), "", ""][:2] for each in times_of)
        print_row(name, *(cell for pair in cells for cell in pair))
    print_header("board", "of 50", "of 500", "ratio")
    titles = ("signed in", "the first view after a new score", "from upload to score")
    for title, small, large in zip(titles, *boards, strict=False):
        print_row(title, duration(small), duration(large), times(large / small))
    print_row(
        "a visitor's request rate, over that of `/healthz`",
        *(f"{each[3]:.2f}" for each in boards),
        "",
    )


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
