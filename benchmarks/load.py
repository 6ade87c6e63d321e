"""Deadline night, on loopback: `python -m benchmarks.load [idle] [night] [workers]`."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median
from threading import Event

import numpy as np
import psutil

from benchmarks.campaigns import mixed_outputs, wmt_task, write_campaign
from benchmarks.commands import seconds, theirs
from benchmarks.data import EN_DE, duration, peak_memory, print_header, print_row, times
from tests.servers import Postgres, Redis, Site, eventually

BOARD = "/campaigns/cup/tasks/en-de/"
TEAMS, VISITORS = 200, 10
MODES = ("SQLite, embedded", "PostgreSQL, Redis")
RUNS = """
import json
rows = Job.objects.filter(kind="score", queue="uploads", status="done").order_by("finished")
moments = rows.values_list("submission__received", "started", "finished")
print(json.dumps([[moment.timestamp() for moment in row] for row in moments]))
"""


@contextmanager
def running_site(mode, workers=2, systems=()):
    with ExitStack() as stack:
        settings = {"LEADERBOARD_METRICS_TOKEN": "load"}
        if mode == MODES[1]:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).url
            settings["REDIS_URL"] = stack.enter_context(Redis()).url
        site = stack.enter_context(Site(**settings))
        task = wmt_task() | {"systems": list(map(str, systems))}
        site.run("import_campaign", write_campaign(site.folder, [task]), "--wait")
        _, *site.teams = site.add_teams("cup", TEAMS)
        site.serve("--workers", workers if mode == MODES[0] else 0)
        if mode == MODES[1]:
            site.start("sweep")
            for _ in range(workers):
                site.start("work", "--concurrency", 1)
        time.sleep(8)
        yield site


def outputs(count):
    return list(mixed_outputs(list(EN_DE.systems().values()), count))


def upload(site, team, data):
    response = site.client.post(f"/api/v1{BOARD}submissions", files={"file": data}, headers=team)
    return response.raise_for_status().json()["id"]


def wait_until_scored(site, count):
    def is_done():
        text = site.client.get("/metrics", headers={"Authorization": "Bearer load"}).text
        return f"mtboard_scoring_seconds_count {count}.0" in text

    eventually(is_done, 600, pause=1)
    return np.array(json.loads(site.python(RUNS)))


def idle():
    print_header(
        "idle site, board of 26",
        "first upload to ranked row",
        "median of 15",
        "one sacrebleu process",
        "ratio",
    )
    for mode in MODES:
        with running_site(mode, systems=EN_DE.system_files) as site:
            ours, other = [], []
            for team, data in zip(site.teams, outputs(15), strict=False):
                start = time.perf_counter()
                key = upload(site, team, data)
                eventually(
                    lambda key=key: key in site.client.get(f"/api/v1{BOARD}leaderboard").text,
                    pause=0.02,
                )
                ours.append(time.perf_counter() - start)
                (file := site.folder / "output.txt").write_bytes(data)
                other.append(seconds(*theirs(EN_DE, [file])))
            figures = map(duration, (ours[0], median(ours), median(other)))
            print_row(mode, *figures, times(median(other) / median(ours)))


def spread(waits):
    return " / ".join(map(duration, np.percentile(waits, [50, 95])))


def night(mode):
    with running_site(mode) as site:
        calm, start = Event(), time.monotonic()

        def send(at, team, data):
            time.sleep(max(0, start + at - time.monotonic()))
            upload(site, team, data)
            return time.monotonic() - start - at

        def visit():
            waits = []
            while not calm.wait(1):
                waits.append(site.client.get(BOARD).raise_for_status().elapsed.total_seconds())
            return waits

        moments = np.sort(np.random.default_rng(1).uniform(1, 60, TEAMS))
        with ThreadPoolExecutor(TEAMS + VISITORS) as pool:
            visits = [pool.submit(visit) for _ in range(VISITORS)]
            try:
                uploads = list(pool.map(send, moments, site.teams, outputs(TEAMS)))
                received, _, finished = wait_until_scored(site, TEAMS).T
            finally:
                calm.set()
            reads = [wait for each in visits for wait in each.result()]
        assert len(site.client.get(f"/api/v1{BOARD}leaderboard").json()["systems"]) == TEAMS
        drained = duration(finished.max() - received.max())
        print_row(mode, spread(uploads), spread(finished - received), spread(reads), drained)
        web = psutil.Process(site.processes[0].popen.pid)
        if mode == MODES[0]:
            sizes = [
                sum(path.stat().st_size for path in site.folder.glob(f"data/{name}"))
                for name in ("site.db", "files/*")
            ]
            return (
                peak_memory(web.pid),
                peak_memory(
                    max(web.children(recursive=True), key=lambda each: each.memory_info().rss).pid
                ),
                *(f"{size / TEAMS / 1e6:.2f} MB" for size in sizes),
            )
    return None


def nights():
    print_header(
        "200 uploads in a minute; median / 95th percentile",
        "upload",
        "until scored",
        "board",
        "queue drained after",
    )
    footprint, _ = map(night, MODES)
    print_header(
        "peak memory: web", "a worker", "database for each upload", "files for each upload"
    )
    print_row(*footprint)


def throughput(workers, count=120):
    """The uploads are queued first, so that only the workers and the database need the cores."""
    with running_site(MODES[1], workers=0) as site:
        for team, data in zip(site.teams, outputs(count), strict=False):
            upload(site, team, data)
        for _ in range(workers):
            site.start("work", "--concurrency", 1)
        finished = wait_until_scored(site, count)[10:, 2]
        return 60 * (len(finished) - 1) / (finished[-1] - finished[0])


def workers():
    print_header("uploads scored in a minute: one worker", "two workers", "ratio")
    one, two = throughput(1), throughput(2)
    print_row(f"{one:.0f}", f"{two:.0f}", f"{two / one:.2f}×")


if __name__ == "__main__":
    for name, part in {"idle": idle, "night": nights, "workers": workers}.items():
        if name in (sys.argv[1:] or [name]):
            part()
