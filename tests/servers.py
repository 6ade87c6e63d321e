"""Real servers and sites on loopback, for the journeys and the benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import boto3
import httpx
import psycopg
import redis

from tests import needs

_OF_A_SITE = ("LEADERBOARD_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "DJANGO_", "MTBOARD_")
_ports_given = set()


def free_port():
    """A port that is free, and was not given before: its server may not have started yet."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def eventually(check, seconds=60, pause=0.05):
    """The first true result. Until the time is up, an error counts as false."""
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        with suppress(Exception):
            if result := check():
                return result
        time.sleep(pause)
    result = check()
    assert result, f"not within {seconds} seconds"
    return result


class Process:
    """A program and its children, which can be killed and started again."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = list(map(str, command)), log, options
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.popen.wait()

    def restart(self):
        self.kill()
        self.start()


class Server(AbstractContextManager):
    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="mtboard-")), free_port()
        self.log, self.processes = self.folder / "log", []

    def launch(self, *command, **options):
        self.processes.append(Process(command, self.log, **{"cwd": self.folder} | options))
        return self.processes[-1]

    def wait_for(self, check):
        try:
            eventually(check, 120)
        except Exception as error:
            log = self.log.read_text()[-3000:]
            self.__exit__()
            raise AssertionError(log) from error

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


class Postgres(Server):
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        programs = Path(needs.program(*map(str, debian), "initdb")).parent
        super().__init__()
        user = {"user": "nobody"} if os.getuid() == 0 else {}
        if user:
            shutil.chown(self.folder, **user)
        data = self.folder / "data"
        create = [programs / "initdb", "-U", "mtboard", "-A", "trust", "-E", "UTF8", "-N", data]
        subprocess.run(create, check=True, capture_output=True, cwd=self.folder, **user)
        address = ("-h", "127.0.0.1", "-p", self.port, "-k", "")
        self.process = self.launch(programs / "postgres", "-D", data, *address, **user)
        self.url = f"postgres://mtboard@127.0.0.1:{self.port}/postgres"
        self.wait_for(lambda: self.query("SELECT 1"))

    def query(self, sql):
        with psycopg.connect(self.url, autocommit=True, connect_timeout=5) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def crash(self):
        """PostgreSQL's own immediate stop, which reaches its children and needs recovery."""
        self.process.popen.send_signal(signal.SIGQUIT)
        self.process.popen.wait()

    def __exit__(self, *_):
        self.crash()
        super().__exit__()


class Redis(Server):
    """With a certificate and its key, it also speaks TLS, at `tls_url`."""

    def __init__(self, public=None, private=None):
        program = needs.program("redis-server")
        super().__init__()
        options = ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        if public:
            options += ["--tls-port", port := free_port(), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", public, "--tls-key-file", private]
            self.tls_url = f"rediss://127.0.0.1:{port}/0"
        self.process = self.launch(program, *options)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.wait_for(self.client.ping)


class S3(Server):
    """SeaweedFS, with one private bucket."""

    def __init__(self):
        program = needs.program("weed")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        keys = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": os.urandom(8).hex()}
        self.settings = keys | {
            "LEADERBOARD_S3_BUCKET": "board",
            "LEADERBOARD_S3_ENDPOINT": self.url,
        }
        credentials = [dict(zip(("accessKey", "secretKey"), keys.values(), strict=True))]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"-{part}.port{kind}={self.port if part + kind == 's3' else free_port()}"
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        ]
        options = ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=s3.json"]
        options += ["-master.telemetry=false", "-master.volumeSizeLimitMB=50", "-s3.port.iceberg=0"]
        self.launch(program, "server", *options, *ports)
        self.client = boto3.client(
            "s3", endpoint_url=self.url, **{name.lower(): key for name, key in keys.items()}
        )
        self.wait_for(lambda: self.client.create_bucket(Bucket="board"))


class Site(Server):
    """A data folder, and the `mtboard` command on it."""

    def __init__(self, **settings):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(_OF_A_SITE)
        }
        self.environment |= {"LEADERBOARD_DATA_DIR": str(self.folder / "data"), **settings}
        self.command = [sys.executable, needs.ROOT / "manage.py"]
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def run(self, *arguments, status=0, **options):
        command = list(map(str, [*self.command, *arguments]))
        result = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, **options
        )
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr * bool(status)

    def python(self, code):
        return self.run("shell", "--verbosity", "0", "--command", code)

    def add_metric(self, name, code):
        """Install a plug-in: a module of that name, with a class of that name in title case."""
        (info := self.folder / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        entry = f"{name} = {name}:{name.title()}"
        (info / "entry_points.txt").write_text(f"[mtboard.metrics]\n{entry}\n")
        (self.folder / f"{name}.py").write_text(code)
        self.environment["PYTHONPATH"] = os.pathsep.join([str(self.folder), str(needs.ROOT)])

    def start(self, *arguments):
        return self.launch(*self.command, *arguments, env=self.environment)

    def serve(self, *arguments, command="serve"):
        process = self.start(command, "--port", self.port, *arguments)
        self.wait_for(lambda: self.client.get("/readyz").is_success)
        return process

    def add_teams(self, campaign, count):
        """Returns an organizer's headers, then those of a member of each team."""
        code = f"""
from leaderboard.accounts.tokens import issue_token
campaign = Campaign.objects.get(slug={campaign!r})
print(issue_token(User.objects.get_or_create(username="root", is_superuser=True)[0], "tests"))
for number in range({count}):
    name = f"team-{{User.objects.count()}}"
    user, team = User.objects.create(username=name), campaign.teams.create(name=name)
    Member.objects.create(campaign=campaign, team=team, user=user)
    print(issue_token(user, "tests"))
"""
        return [{"Authorization": f"Bearer {token}"} for token in self.python(code).split()]

    def sign_in_as_administrator(self):
        self.python(
            'user, _ = User.objects.get_or_create(username="root", is_superuser=True)\n'
            'user.set_password("for tests")\nuser.save()'
        )
        self.client.get("/accounts/login/")
        assert self.post(
            "/accounts/login/", data={"login": "root", "password": "for tests"}
        ).is_redirect

    def post(self, address, **request):
        return self.client.post(
            address, headers={"X-CSRFToken": self.client.cookies["csrftoken"]}, **request
        )

    def __exit__(self, *_):
        self.client.close()
        super().__exit__()


if __name__ == "__main__":
    # Runs a command with DATABASE_URL set to a PostgreSQL server that lasts as long as it does.
    with Postgres() as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}))
