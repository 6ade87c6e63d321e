"""Uploads keep flowing while parts of a site fail. Every acknowledged one must be scored once."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from threading import Event

import psutil
import pytest

import scoring
from tests import needs
from tests.servers import Postgres, Redis, Site, eventually

TASK = "/api/v1/campaigns/night/tasks/de-en"
TEAMS = 3
METRICS = ["bleu", "chrf", "ter"]
REFERENCE, OUTPUT = (
    (needs.DEMO / name).read_text().splitlines() * 50
    for name in ("de-en/reference.txt", "try-me.txt")
)
CAMPAIGN = f"""
slug = "night"
[[tasks]]
slug = "de-en"
references = ["reference.txt"]
metrics = {METRICS}
"""
ONE_SET_EACH = """
from django.db.models import Count
scores = Submission.objects.annotate(n=Count("outputs__results__measurement__scores"))
print(*{each.n for each in scores})
done = Job.objects.filter(kind="score", status="done")
print(done.count() == Output.objects.count() == Submission.objects.count())
"""


def output(number):
    return [*REFERENCE[:number], f"upload {number}", *OUTPUT[number + 1 :]]


class Night(ExitStack):
    """`serve` alone, on SQLite."""

    FAULTS = ("kill_serve", "kill_scoring_processes", "break_storage")

    def set_up(self, **settings):
        settings |= {"LEADERBOARD_UPLOADS_A_MINUTE": "10000", "LEADERBOARD_METRICS_TOKEN": "chaos"}
        site = self.site = self.enter_context(Site(**settings))
        (site.folder / "reference.txt").write_text("\n".join(REFERENCE))
        (site.folder / "night.toml").write_text(CAMPAIGN)
        (site.folder / "data").mkdir()
        (site.folder / "disk").mkdir()
        self.mount("disk")
        site.run("import_campaign", site.folder / "night.toml")
        self.organizer, *self.teams = site.add_teams("night", TEAMS)
        self.start()

    def start(self):
        self.web = self.site.serve()
        self.workers = [self.web]

    def mount(self, name):
        (link := self.site.folder / "link").symlink_to(self.site.folder / name)
        link.replace(self.site.folder / "data/files")

    def figure(self, name):
        text = self.site.client.get("/metrics", headers={"Authorization": "Bearer chaos"}).text
        return float(text.partition(f"\nmtboard_{name} ")[2].split()[0])

    def wait_for_a_run(self):
        with suppress(AssertionError):
            eventually(lambda: self.figure("running_runs"), 15, pause=0)

    def kill_serve(self):
        self.wait_for_a_run()
        children = psutil.Process(self.web.popen.pid).children(recursive=True)
        self.web.restart()
        eventually(lambda: not any(map(is_alive, children)), 20)

    def kill_scoring_processes(self):
        self.wait_for_a_run()
        for worker in self.workers:
            for child in psutil.Process(worker.popen.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()

    def break_storage(self):
        self.mount("night.toml")
        time.sleep(2)
        self.mount("disk")

    def upload_until(self, calm, uploads, team, numbers, pause):
        """As `mtboard submit` does: the same request again, until it is answered."""
        while not calm.is_set() or len(self.acknowledged) < uploads:
            number = next(numbers)
            request = {
                "files": {"file": (f"{number}.txt", "\n".join(output(number)).encode())},
                "headers": team | {"Idempotency-Key": str(number)},
            }

            def send(request=request):
                response = self.site.client.post(f"{TASK}/submissions", **request)
                if response.status_code not in (201, 503):
                    self.surprises.append((response.status_code, response.text[:200]))
                return response.raise_for_status().json()["id"]

            self.acknowledged[eventually(send, 120, pause=0.3)] = number
            time.sleep(pause)

    def play(self, faults, uploads, seed, pause=0.5, longest=60):
        """Returns the seconds from the last upload until all were scored."""
        self.acknowledged, self.surprises, calm, numbers = {}, [], Event(), count()
        chance, planned = random.Random(seed), []
        while len(planned) < faults:
            planned += chance.sample(self.FAULTS, len(self.FAULTS))
        with ThreadPoolExecutor(TEAMS) as pool:
            senders = [
                pool.submit(self.upload_until, calm, uploads, team, numbers, pause)
                for team in self.teams
            ]
            try:
                for fault in planned[:faults]:
                    before = self.figure("scoring_seconds_count")
                    eventually(lambda before=before: self.figure("scoring_seconds_count") > before)
                    getattr(self, fault)()
                    time.sleep(chance.random())
                    eventually(lambda: self.site.client.get("/readyz").is_success)
            finally:
                calm.set()
            for sender in senders:
                sender.result()
        recovered = time.monotonic()
        eventually(lambda: self.figure("scoring_seconds_count") >= len(self.acknowledged), longest)
        seconds = time.monotonic() - recovered
        self.verify()
        return seconds

    def verify(self):
        assert not self.surprises, self.surprises[:3]
        board = self.site.client.get(f"{TASK}/leaderboard?entries=all", headers=self.organizer)
        systems = {each["id"]: each["scores"] for each in board.json()["systems"]}
        assert set(systems) == set(self.acknowledged)
        scorer = scoring.Scorer([REFERENCE], METRICS)
        for key, number in self.acknowledged.items():
            for metric, score in scorer.score(output(number)).items():
                assert systems[key][metric]["value"] == pytest.approx(score.value, abs=1e-9)
        assert self.site.python(ONE_SET_EACH).split() == [str(len(METRICS)), "True"]


class ClusterNight(Night):
    """A web server, two workers and a sweeper, on PostgreSQL and Redis."""

    FAULTS = (
        *("kill_workers", "kill_scoring_processes", "kill_sweeper", "kill_web", "break_storage"),
        *("wipe_redis", "freeze_redis", "restart_redis", "restart_postgres"),
    )

    def set_up(self):
        self.postgres, self.redis = self.enter_context(Postgres()), self.enter_context(Redis())
        super().set_up(DATABASE_URL=self.postgres.url, REDIS_URL=self.redis.url)

    def start(self):
        self.workers = [self.site.start("work", "--concurrency", 1) for _ in range(2)]
        self.sweeper, self.web = self.site.start("sweep"), self.site.serve("--workers", 0)

    def kill_workers(self):
        self.wait_for_a_run()
        for worker in self.workers:
            worker.restart()

    def kill_sweeper(self):
        self.sweeper.restart()

    def kill_web(self):
        self.web.restart()

    def wipe_redis(self):
        eventually(self.redis.client.flushall)

    def freeze_redis(self):
        """While workers are busy and have fetched their next message."""
        for number, pause in ((signal.SIGSTOP, 2), (signal.SIGCONT, 0.2)):
            for worker in self.workers:
                worker.signal(number)
            time.sleep(pause)
        self.redis.process.signal(signal.SIGSTOP)
        time.sleep(4)
        self.redis.process.signal(signal.SIGCONT)

    def restart_redis(self):
        self.redis.process.kill()
        time.sleep(2)
        self.redis.process.start()

    def restart_postgres(self):
        self.wait_for_a_run()
        self.postgres.crash()
        time.sleep(1)
        self.postgres.process.start()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
