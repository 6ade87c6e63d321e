"""The URLs of Redis, the mail server and the database, against servers on loopback."""

import json
import subprocess

import pytest

from tests.servers import Redis, Site
from tests.stand_ins import MailServer, certificate

ENQUEUE = "from leaderboard.jobs.queue import enqueue; enqueue('tidy')"
SEND = """
from django.core.mail import send_mail
try:
    print(send_mail("Hello", "", None, ["a@mail.example"]))
except OSError:
    print(0)
"""
READ = """
import json
from django.core.mail import mailers
from leaderboard.celery import app
mailer = mailers.default
print(json.dumps([mailer.use_ssl, mailer.use_tls, app.connection().password]))
"""


@pytest.mark.parametrize(
    ("name", "is_trusted", "messages"),
    [("IP:127.0.0.1", False, 0), ("DNS:another.example", True, 0), ("IP:127.0.0.1", True, 1)],
)
def test_rediss_checks_the_certificate_and_its_name(tmp_path, name, is_trusted, messages):
    public, private = certificate(tmp_path, name)
    with Redis(public, private) as redis, Site(REDIS_URL=redis.tls_url) as site:
        if is_trusted:
            site.environment["SSL_CERT_FILE"] = str(public)
        site.python(ENQUEUE)
        assert redis.client.llen("bulk") == messages


def test_so_it_does_in_capitals(tmp_path):
    with Redis(*certificate(tmp_path)) as redis, Site(REDIS_URL=redis.tls_url.upper()) as site:
        site.python(ENQUEUE)
        assert redis.client.llen("bulk") == 0


def test_rediss_takes_a_private_authority_in_the_url(tmp_path):
    public, private = certificate(tmp_path / "ours")
    other, _ = certificate(tmp_path / "other")
    with Redis(public, private) as redis, Site() as site:
        for authority, messages in ((other, 0), (public, 1)):
            site.environment["REDIS_URL"] = f"{redis.tls_url}?ssl_ca_certs={authority}"
            site.python(ENQUEUE)
            assert redis.client.llen("bulk") == messages


def test_smtps_speaks_tls_from_the_start_to_a_server_that_it_trusts(tmp_path):
    public, private = certificate(tmp_path)
    with MailServer(public, private) as server, Site() as site:
        site.environment["EMAIL_URL"] = f"smtps://ana:secret@127.0.0.1:{server.port}"
        assert (site.python(SEND).strip(), server.passwords) == ("0", [])
        site.environment["SSL_CERT_FILE"] = str(public)
        assert site.python(SEND).strip() == "1"
        assert server.messages[0]["Subject"] == "Hello"


def test_a_password_may_hold_any_sign(tmp_path):
    public, private = certificate(tmp_path)
    written, meant = "a/b#c?d@e:f[g%25", "a/b#c?d@e:f[g%"
    with MailServer(public, private) as server, Site(SSL_CERT_FILE=str(public)) as site:
        site.environment["EMAIL_URL"] = f"smtp+ssl://ana:{written}@127.0.0.1:{server.port}"
        site.environment["REDIS_URL"] = f"redis://:{written}@127.0.0.1:{site.port}/0"
        site.python(SEND)
        assert (server.passwords, json.loads(site.python(READ))[2]) == ([meant], meant)
        site.environment["DATABASE_URL"] = f"postgres://ana:{written}@127.0.0.1:{site.port}/board"
        assert f"'PASSWORD': '{meant}'" in site.run("diffsettings")


@pytest.mark.parametrize(
    ("url", "implicit_and_starttls"),
    [
        ("smtps://127.0.0.1:465", [True, False]),
        ("smtps://127.0.0.1", [True, False]),
        ("smtp+tls://127.0.0.1:465", [True, False]),
        ("smtps://127.0.0.1:587", [False, True]),
    ],
)
def test_the_kind_of_tls_fits_the_port(url, implicit_and_starttls):
    with Site(EMAIL_URL=url) as site:
        assert json.loads(site.python(READ))[:2] == implicit_and_starttls


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("EMAIL_URL", "smtp://ana:hushed"),
        ("EMAIL_URL", "hushed:word@127.0.0.1"),
        ("DATABASE_URL", "postgres://ana:hushed?a=b@127.0.0.1/board"),
        ("REDIS_URL", "redis://:hushed/0"),
    ],
)
def test_a_url_that_cannot_be_read_is_named_and_never_quoted(name, url):
    with Site(**{name: url}) as site:
        command = [*site.command, "check"]
        result = subprocess.run(command, env=site.environment, capture_output=True, text=True)
        assert "hushed" not in result.stderr
        assert (result.returncode, f"{name} must look like" in result.stderr) == (2, True)
