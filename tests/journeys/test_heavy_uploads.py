"""Heavy uploads on a real server. `pytest -s` prints how long pages took meanwhile."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from statistics import median

import psutil
import pytest

from scoring.readers.limits import MEGABYTE
from tests import needs
from tests.servers import Site, eventually

CAMPAIGN = "/api/v1/campaigns/demo"
TASK = f"{CAMPAIGN}/tasks/de-en"
OUTPUT = (needs.DEMO / "try-me.txt").read_bytes()
# What docs/deployment.md states for one upload in the web process, and how many it takes at once.
SHARE, PLACES = 300 * MEGABYTE, 2
CHILD_MB = 400


@pytest.fixture(scope="module")
def site():
    with Site(LEADERBOARD_READ_MB=str(CHILD_MB)) as site:
        site.web = psutil.Process(site.serve("--workers", "1", command="demo").popen.pid)
        _, *site.teams = site.add_teams("demo", 8)
        yield site


def send(site, team, path, name, data):
    return site.client.post(path, files={"file": (name, data)}, headers=team, timeout=300)


def readers(site):
    return [each for each in site.web.children() if "leaderboard.web.child" in each.cmdline()]


def test_pages_answer_and_memory_stays_within_the_share(site):
    assert send(site, site.teams[0], f"{TASK}/validate", "out.txt", OUTPUT).is_success
    # One wide character makes every other take four bytes.
    wide = "😀".encode() + (b"words" * 19 + b"\n") * 1_000_000
    packed = gzip.compress(wide, compresslevel=1)
    padded = OUTPUT + (b" " * 50_000 + b"\n") * 1000
    uploads = [
        *[(f"{TASK}/submissions", "wide.txt", wide)] * 3,
        *[(f"{CAMPAIGN}/validate", "de-en.txt", wide)] * 2,
        (f"{TASK}/validate", "wide.txt.gz", packed * 4),
        *[(f"{TASK}/submissions", "padded.txt", padded)] * 2,
    ]
    before, peak, most_readers, waits, meanwhile = site.web.memory_info().rss, 0, 0, [], 0
    with ThreadPoolExecutor(len(uploads)) as pool:
        sent = [
            pool.submit(send, site, team, *each)
            for team, each in zip(site.teams, uploads, strict=True)
        ]
        while not all(each.done() for each in sent):
            started = time.monotonic()
            assert site.client.get(f"{TASK}/leaderboard").is_success
            waits.append(time.monotonic() - started)
            peak = max(peak, site.web.memory_info().rss)
            reading = eventually(lambda: [len(readers(site))])[0]
            most_readers, meanwhile = max(most_readers, reading), meanwhile + (reading == PLACES)
            time.sleep(0.05)
    print(f"pages: median {median(waits):.3f} s, slowest {max(waits):.3f} s of {len(waits)};")
    print(f"web process: {before // MEGABYTE} MB before, {peak // MEGABYTE} MB at most")

    responses = [each.result() for each in sent]
    assert [each.status_code for each in responses] == [413] * 6 + [201] * 2
    assert f"limit of {CHILD_MB} MB of memory" in responses[0].json()["detail"]
    assert (most_readers, readers(site)) == (PLACES, [])
    assert meanwhile >= 10
    assert peak - before < PLACES * SHARE
    address = f"/api/v1/submissions/{responses[-1].json()['id']}"
    eventually(lambda: site.client.get(address, headers=site.teams[-1]).json()["scores"])


def test_an_upload_that_waits_its_turn_counts_from_its_arrival(site):
    heavy = OUTPUT + b" \n" * MEGABYTE
    with ThreadPoolExecutor() as pool:
        held = []
        for team in site.teams[:PLACES]:
            pool.submit(send, site, team, f"{TASK}/validate", "out.txt", heavy)
            held += eventually(lambda known=tuple(held): set(readers(site)).difference(known))
            held[-1].suspend()
        try:
            waiting = pool.submit(send, site, site.teams[2], f"{TASK}/submissions", "a.txt", heavy)
            small = send(site, site.teams[3], f"{TASK}/validate", "a.gz", gzip.compress(heavy))
            assert (small.status_code, small.headers["Retry-After"]) == (503, "10")
            assert send(site, site.teams[3], f"{TASK}/submissions", "a.txt", OUTPUT).is_success
            time.sleep(2)
            assert not waiting.done()
            freed = datetime.now(UTC)
        finally:
            for reader in held:
                reader.resume()
    assert datetime.fromisoformat(waiting.result().json()["received"]) < freed
