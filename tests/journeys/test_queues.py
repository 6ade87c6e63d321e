"""Real workers on each queue, with Redis and without."""

import json
from contextlib import ExitStack
from textwrap import dedent

import pytest

from tests import needs
from tests.servers import Postgres, Redis, Site, eventually

TASK = "/api/v1/campaigns/cup/tasks/de-en"
FOLDER = needs.DEMO / "de-en"
CAMPAIGN = f"""
slug = "cup"
[[tasks]]
slug = "de-en"
source = "{FOLDER}/source.txt"
references = ["{FOLDER}/reference.txt"]
systems = ["{FOLDER}/systems/Kestrel.txt"]
metrics = ["bleu", "gated"]
"""
# A slow metric, and an export, that last for as long as a file is there.
PLUG_IN = """
import os, time
import scoring

def wait_at(gate):
    while os.path.exists(os.path.join(os.environ["GATES"], gate)):
        time.sleep(0.05)

class Gated(scoring.MeanMetric):
    name = "gated"
    is_slow = needs_source = True

    def score_segments(self, prepared, output):
        wait_at("models")
        return [100 * (len(a) < len(b)) for a, b in zip(output.lines, prepared.source)]
"""
SETTINGS = """
from leaderboard.settings import *
INSTALLED_APPS += ["gated_exports.Config"]
"""
EXPORTS = """
from django.apps import AppConfig
from gated import wait_at

class Config(AppConfig):
    name = "gated_exports"

    def ready(self):
        from leaderboard.exchange import archive, package
        for module in (archive, package):
            module.store = lambda data, store=module.store: wait_at("exports") or store(data)
"""


def new_site(stack, with_redis):
    site = stack.enter_context(Site())
    if with_redis:
        site.redis = stack.enter_context(Redis())
        database = stack.enter_context(Postgres())
        site.environment |= {"REDIS_URL": site.redis.url, "DATABASE_URL": database.url}
    site.add_metric("gated", PLUG_IN)
    (site.folder / "gated_settings.py").write_text(SETTINGS)
    (site.folder / "gated_exports.py").write_text(EXPORTS)
    site.environment |= {"DJANGO_SETTINGS_MODULE": "gated_settings", "GATES": str(site.folder)}
    (site.folder / "cup.toml").write_text(CAMPAIGN)
    site.run("import_campaign", site.folder / "cup.toml", "--wait")
    site.organizer, site.team = site.add_teams("cup", 1)
    return site


def upload(site, name):
    files = {"file": (FOLDER / f"systems/{name}.txt").read_bytes()}
    sent = site.client.post(f"{TASK}/submissions", files=files, headers=site.team)
    return sent.raise_for_status().json()["id"]


def statuses(site, key):
    card = site.client.get(f"/api/v1/submissions/{key}", headers=site.team).json()
    return [score["status"] for score in card["scores"].values()]


def test_a_worker_takes_its_own_queues_alone_and_a_message_names_its_task_and_job():
    with ExitStack() as stack:
        site = new_site(stack, with_redis=True)
        assert "Unknown queue 'upload'" in site.run("work", "--queues", "upload", status=2)
        site.redis.client.flushall()
        site.serve("--workers", 0)
        key = upload(site, "Plover")
        (message,) = map(json.loads, site.redis.client.lrange("uploads", 0, -1))
        job = int(site.python("print(Job.objects.get(queue='uploads').pk)"))
        assert (message["headers"]["task"], message["headers"]["argsrepr"]) == (
            "leaderboard.score",
            f"[{job}]",
        )
        # With no sweeper, so that the messages alone do it.
        site.start("work", "--queues", "uploads,mail")
        eventually(lambda: statuses(site, key) == ["done", "waiting"])
        eventually(lambda: site.redis.client.llen("models") == 1)
        site.redis.client.flushall()
        site.start("sweep", "--heartbeat", heartbeat := site.folder / "swept")
        for _ in range(4):
            eventually(heartbeat.exists)
            heartbeat.unlink()
        assert site.redis.client.llen("models") == 1
        site.start("work", "--queues", "models")
        eventually(lambda: statuses(site, key) == ["done", "done"])


@pytest.mark.parametrize("with_redis", [False, True], ids=["embedded", "Redis"])
def test_two_long_exports_and_a_slow_metric_delay_nothing_else(with_redis):
    with ExitStack() as stack:
        site = new_site(stack, with_redis)
        gates = [site.folder / name for name in ("exports", "models")]
        for gate in gates:
            gate.touch()
        site.serve("--workers", 0 if with_redis else 1)
        if with_redis:
            site.start("work")
            site.start("sweep")
        site.sign_in_as_administrator()
        dashboard = "/admin/leaderboard/campaign/1/dashboard/"
        for step in ("package", "archive"):
            site.post(dashboard, data={"step": step})
        eventually(lambda: "<progress" in site.client.get(dashboard).text)

        key = upload(site, "Plover")
        eventually(lambda: statuses(site, key) == ["done", "waiting"])
        first, second = (
            each["id"] for each in site.client.get(f"{TASK}/leaderboard").json()["systems"]
        )
        eventually(lambda: site.client.get(f"{TASK}/pairs/{first}/{second}").json()["p_values"])
        site.python(
            dedent("""
            from leaderboard.tasks.saving import save_task
            task = Task.objects.get()
            task.metrics = ["chrf"]
            save_task(task, ["metrics"], "tests", publish_when_scored=True)
            from leaderboard.accounts import mail
            mail.send_later(task.campaign, ["a@mail.example"], "Meanwhile", "")
            """)
        )
        eventually(lambda: site.client.get(f"{TASK}/leaderboard").json()["ranked_by"] == "chrf")
        eventually(lambda: "Meanwhile" in site.client.get("/admin/leaderboard/mail/").text)
        assert "Download cup-" not in site.client.get(dashboard).text

        for gate in gates:
            gate.unlink()
        eventually(lambda: site.client.get(dashboard).text.count("Download cup-") == 2)


def test_a_job_that_lacks_its_message_gets_one_however_long_its_queue_is():
    with Redis() as redis, Site(REDIS_URL=redis.url) as site:
        printed = site.python(
            dedent("""
            import json, redis
            from leaderboard.jobs import queue, sweeping
            for _ in range(3):
                queue.enqueue_all([Job(kind="mail", queue="mail", priority=3) for _ in range(150)])
            urgent = Job.objects.create(kind="mail", queue="mail")
            client, counts = redis.Redis.from_url(settings.REDIS_URL), []
            for attempt in (0, 0, 1, 1):
                Job.objects.filter(pk=urgent.pk).update(attempt=attempt)
                sweeping.sweep()
                counts.append(client.llen("mail"))
            print(*counts)
            """)
        )
    # That list has the urgent messages alone.
    assert printed.split() == ["1", "1", "2", "2"]
