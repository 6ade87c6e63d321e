import json
import os
import re
import resource
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import psutil
import pytest

from leaderboard.models import Queue
from tests import needs
from tests.chaos import is_alive
from tests.servers import S3, Postgres, Redis, Site, eventually

DEMO, TRY_ME = needs.DEMO / "campaign.toml", needs.DEMO / "try-me.txt"
TASK = "/api/v1/campaigns/demo/tasks/de-en"
PRODUCTION = {
    "LEADERBOARD_URL": "https://board.example.org",
    "LEADERBOARD_SECRET_KEY": os.urandom(30).hex(),
    "EMAIL_URL": "consolemail://",
    "LEADERBOARD_MAIL_FROM": "board@example.org",
}


def submit(site, headers, *arguments, **options):
    token = headers["Authorization"].removeprefix("Bearer ")
    return site.run(
        "submit", "demo/de-en", *arguments, "--url", site.url, f"--token={token}", **options
    )


def test_the_client_submits_waits_and_prints_and_no_child_outlives_serve():
    with Site() as site:
        site.run("import_campaign", DEMO)
        _, team = site.add_teams("demo", 1)
        server = site.serve()
        assert "can be submitted" in submit(site, team, TRY_ME, "--check")
        assert "but the test set has 60" in submit(site, team, DEMO, status=2)
        printed = submit(site, team, TRY_ME, "--name", "ours")
        board = site.client.get(f"{TASK}/leaderboard").json()["systems"]
        bleu = next(each["scores"]["bleu"]["value"] for each in board if each["name"] == "ours")
        assert f"bleu  {bleu} [" in printed

        with pytest.raises(httpx.ConnectError):
            httpx.get(f"http://127.0.0.2:{site.port}/", trust_env=False)
        assert "Try another --port" in site.run("serve", "--port", site.port, status=2)
        children = psutil.Process(server.popen.pid).children(recursive=True)
        server.popen.send_signal(signal.SIGINT)
        server.popen.wait(20)
        assert children
        assert not any(map(is_alive, children))


def test_the_server_refuses_an_oversized_body_however_it_is_sent():
    with Site(LEADERBOARD_UPLOAD_MB="1") as site:
        site.run("import_campaign", DEMO)
        _, team = site.add_teams("demo", 1)
        site.serve("--workers", 0)
        (large := site.folder / "large.txt").write_bytes(b"a\n" * 10**7)
        assert "larger than the" in submit(site, team, large, status=2)
        chunks = (b"a" * 10**5 for _ in range(21))
        response = site.client.post(f"{TASK}/submissions", content=chunks, headers=team)
        assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"LEADERBOARD_RUN_SECONDS": "5"}, "limit of 5 seconds"),
        ({"LEADERBOARD_RUN_MB": "250"}, "250 MB"),
    ],
)
def test_a_run_past_its_limit_fails_alone(limit, message):
    subprocess.run([sys.executable, "-m", "scoring", "compile"], check=True, cwd=needs.ROOT)
    with Site(**limit) as site:
        (site.folder / "long.txt").write_text(TRY_ME.read_text() * 10_000)
        tasks = {"de-en": (TRY_ME, 1000), "long": (site.folder / "long.txt", 50_000)}
        (site.folder / "c.toml").write_text(
            'slug = "demo"\n'
            + "".join(
                f'[[tasks]]\nslug = "{slug}"\nreferences = ["{path}"]\nsamples = {samples}\n'
                for slug, (path, samples) in tasks.items()
            )
        )
        site.run("import_campaign", site.folder / "c.toml")
        _, team = site.add_teams("demo", 1)
        site.serve("--workers", 1)
        files = {"file": (site.folder / "long.txt").read_bytes()}
        sent = site.client.post(
            TASK.replace("de-en", "long") + "/submissions", files=files, headers=team
        )
        assert "bleu  100" in submit(site, team, TRY_ME, timeout=120)
        card = site.client.get(f"/api/v1/submissions/{sent.json()['id']}", headers=team).json()
        assert (card["status"], message in card["message"]) == ("failed", True)


def results(site, headers):
    pages = ("leaderboard?entries=all", "pairs", "human", "files/reference-A")
    return [
        site.client.get(f"{TASK}/{page}", headers=headers).raise_for_status().text for page in pages
    ]


def test_a_backup_moves_a_running_site_to_postgresql_and_s3():
    with Postgres() as postgres, S3() as s3, Site() as old:
        old.run("import_campaign", DEMO, "--wait")
        organizer, team = old.add_teams("demo", 1)
        old.serve()
        submit(old, team, TRY_ME)
        old.run("backup", backup := old.folder / "backup.zip")
        assert "not empty" in old.run("restore", backup, status=2)
        with Site(DATABASE_URL=postgres.url, **s3.settings) as new, Site() as third:
            new.run("restore", backup)
            new.serve()
            assert results(new, organizer) == results(old, organizer)
            assert "bleu" in submit(new, team, needs.DEMO / "de-en/systems/Wren.txt")
            assert not (new.folder / "data/files").exists()
            stored = s3.client.list_objects_v2(Bucket="board")["Contents"][0]["Key"]
            assert httpx.get(f"{s3.url}/board/{stored}", trust_env=False).status_code == 403
            new.run("backup", backup)
            third.run("restore", backup)
            third.serve("--workers", 0)
            assert results(third, organizer) == results(new, organizer)


def test_production_settings_are_checked():
    with Site(**PRODUCTION | {"EMAIL_URL": "smtp+tls://127.0.0.1:587"}) as site:
        assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
        assert "No changes" in site.run("makemigrations", "--check", "--dry-run")
        del site.environment["LEADERBOARD_SECRET_KEY"]
        assert "needs LEADERBOARD_SECRET_KEY" in site.run("serve", status=2)


def test_prometheus_scrapes_a_site_on_https_without_the_proxy():
    with Site(**PRODUCTION, LEADERBOARD_METRICS_TOKEN="scraper") as site:
        site.serve("--workers", 0)
        scraped = site.client.get("/metrics", headers={"Authorization": "Bearer scraper"})
        assert (scraped.status_code, "mtboard_queue_depth" in scraped.text) == (200, True)
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert site.client.get("/metrics", headers=headers).status_code == 404


@pytest.mark.parametrize(
    ("limit", "sent"), [("-n 256", b""), ("-Sn 256", b""), ("-n 600", b"GET / HT")]
)
def test_idle_connections_do_not_hang_the_server(limit, sent):
    with Site() as site, ExitStack() as idle:
        site.command = ["bash", "-c", f'ulimit {limit} && exec "$@"', "bash", *site.command]
        site.serve("--workers", 0)
        for _ in range(int(limit.split()[1]) + 4):
            idle.enter_context(socket.create_connection(("127.0.0.1", site.port))).sendall(sent)
        assert httpx.get(site.url, timeout=90, trust_env=False).status_code == 200
        assert "Too many open files" not in site.log.read_text()


def test_an_upload_outlasts_a_full_disk():
    with Site(LEADERBOARD_LEASE_SECONDS="1") as site:
        site.run("import_campaign", DEMO, "--wait")
        _, team = site.add_teams("demo", 1)
        web = site.serve("--workers", 0)
        files = {"file": TRY_ME.read_bytes()}
        key = site.client.post(f"{TASK}/submissions", files=files, headers=team).json()["id"]
        web.kill()
        path = site.folder / "data/site.db"

        def hurried_run():
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.execute("UPDATE leaderboard_job SET not_before = created")
                last = "SELECT status, strikes, attempt FROM leaderboard_job WHERE queue = ?"
                return database.execute(last, ["uploads"]).fetchone()

        # Room for a claim, but not for the scores.
        room = (path.stat().st_size + 16_384, resource.RLIM_INFINITY)
        with_room = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)}
        command = [*site.command, "serve", "--port", site.port, "--workers", 1]
        server = site.launch(*command, env=site.environment, **with_room)
        eventually(lambda: (run := hurried_run())[0] == "failed" or run[2] > 10, 120, pause=0.3)
        assert hurried_run()[:2] in (("queued", 0), ("running", 0))
        for worker in psutil.Process(server.popen.pid).children(recursive=True):
            worker.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        eventually(lambda: hurried_run()[0] == "done")
        assert site.client.get(f"/api/v1/submissions/{key}", headers=team).json()["scores"]


def test_help_loads_neither_numba_nor_pandas():
    with Site() as site:
        for arguments in (["--help"], ["serve", "--help"], ["import_judgments", "--help"]):
            command = [sys.executable, "-X", "importtime", needs.ROOT / "manage.py", *arguments]
            imported = subprocess.run(
                command, env=site.environment, capture_output=True, text=True
            ).stderr
            assert {"django", "numba", "pandas"} & set(imported.split()) == {"django"}


def compose(**variables):
    command = [
        needs.program("docker-compose"),
        "-f",
        "docker-compose.yml",
        "config",
        "--format",
        "json",
    ]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=needs.ROOT, env=environment, capture_output=True, text=True)


def test_compose_has_no_default_secret():
    for name in (*PRODUCTION, "POSTGRES_PASSWORD"):
        assert name in compose(**PRODUCTION | {"POSTGRES_PASSWORD": "x", name: ""}).stderr


def test_under_compose_a_backup_lands_in_a_volume():
    web = json.loads(compose(**PRODUCTION, POSTGRES_PASSWORD="x").stdout)["services"]["web"]
    volumes = {each["target"] for each in web["volumes"] if each["type"] == "volume"}
    image_folder = re.findall(r"^WORKDIR (.*)", (needs.ROOT / "Dockerfile").read_text(), re.M)[-1]
    assert {web.get("working_dir", image_folder), image_folder} <= volumes
    manual = (needs.ROOT / "docs/deployment.md").read_text()
    (path,) = set(re.findall(r"compose exec web mtboard backup (\S+)", manual))
    assert str(Path(path).parent) in volumes


def test_composes_profiles_add_one_worker_for_models():
    def services(profile):
        configured = compose(**PRODUCTION, POSTGRES_PASSWORD="x", COMPOSE_PROFILES=profile)
        return json.loads(configured.stdout)["services"]

    usual = services("")
    for profile, has_gpu in (("neural", False), ("neural-gpu", True)):
        (worker,) = (each for name, each in services(profile).items() if name not in usual)
        assert worker["command"][-2:] == ["--queues", "models"]
        assert ("gpus" in worker) == has_gpu
        assert "\ntorch==" in (needs.ROOT / worker["build"]["args"]["REQUIREMENTS"]).read_text()
    assert "torch" not in (needs.ROOT / "requirements.txt").read_text()


def test_composes_commands_run_a_site_behind_a_tls_proxy():
    variables = {"POSTGRES_PASSWORD": "secret", "COMPOSE_PROFILES": "neural"}
    services = json.loads(compose(**PRODUCTION, **variables).stdout)["services"]
    with Postgres() as postgres, Redis() as redis, Site() as site:
        postgres.query("CREATE DATABASE mtboard")

        def local(text):
            """Only where things are differs from a container."""
            for theirs, ours in {
                "postgres:5432": f"127.0.0.1:{postgres.port}",
                "redis:6379": f"127.0.0.1:{redis.port}",
                "0.0.0.0": "127.0.0.1",
                "/tmp/swept": str(site.folder / "swept"),
                "$$": "$",
            }.items():
                text = text.replace(theirs, ours)
            return text.replace("1:8000", f"1:{site.port}").replace(
                "--port 8000", f"--port {site.port}"
            )

        site.environment |= {
            key: local(value) for key, value in services["web"]["environment"].items()
        }
        site.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        site.environment["no_proxy"] = "127.0.0.1"
        commands = {
            name: shlex.split(local(shlex.join(services[name]["command"])))
            for name in services
            if name not in ("postgres", "redis")
        }
        assert {each[-1] for each in commands.values() if "work" in each} == set(Queue)
        subprocess.run(
            commands.pop("migrate"), env=site.environment, check=True, capture_output=True
        )
        for name, command in commands.items():
            assert services[name]["environment"] == services["web"]["environment"]
            check = ["sh", "-c", local(services[name]["healthcheck"]["test"][1])]
            assert subprocess.run(check, env=site.environment, capture_output=True).returncode
            site.launch(*command, env=site.environment)
            eventually(lambda check=check: not subprocess.call(check, env=site.environment))

        site.run("import_campaign", DEMO)
        _, team = site.add_teams("demo", 1)
        site.client.headers["Host"] = "board.example.org"
        assert site.client.get("/").headers["Location"] == "https://board.example.org/"
        site.client.headers.update({"X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.9"})
        login = site.client.get("/accounts/login/")
        assert "Secure" in login.headers["Set-Cookie"]
        assert "default-src 'none'" in login.headers["Content-Security-Policy"]
        sent = site.client.post(
            f"{TASK}/submissions", files={"file": TRY_ME.read_bytes()}, headers=team
        )
        address = f"/api/v1/submissions/{sent.json()['id']}"
        eventually(lambda: site.client.get(address).json()["scores"])
        logged = [
            json.loads(line) for line in site.log.read_text().splitlines() if line.startswith("{")
        ]
        assert {"request", "job ended"} <= {each["message"] for each in logged}


@pytest.mark.parametrize("module", ["urls", "templatetags.mail", "accounts.jobs"])
def test_any_part_of_the_site_can_be_the_first_to_load(module):
    with Site(DJANGO_SETTINGS_MODULE="leaderboard.settings") as site:
        code = f"import django; django.setup(); import leaderboard.{module}"
        loaded = subprocess.run([sys.executable, "-c", code], env=site.environment, cwd=needs.ROOT)
        assert loaded.returncode == 0
