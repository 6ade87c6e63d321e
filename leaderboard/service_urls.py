"""Settings from the URLs of the database, Redis and the mail server. No error quotes one."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env
from kombu.utils.url import parse_url

_CREDENTIALS = re.compile(r"(?<=://)(?!/).*(?=@)")
_OPTION = re.compile(r"\?\w+=")
_SMTP_PORT = 25
_IMPLICIT_TLS_PORT = 465
_STARTTLS_PORTS = (_SMTP_PORT, 587)


def database(url: str) -> dict[str, Any]:
    return _read("DATABASE_URL", url, _database, "postgres://user:password@host:5432/name")


def redis(url: str) -> str:
    return _read("REDIS_URL", url, _redis, "redis://:password@host:6379/0")


def mail(url: str) -> dict[str, Any]:
    return _read("EMAIL_URL", url, _mail, "smtp+tls://user:password@host:587")


def _read[Parsed](name: str, url: str, parse: Callable[[str], Parsed], example: str) -> Parsed:
    try:
        return parse(_CREDENTIALS.sub(_escaped, url, count=1))
    except ValueError, KeyError, ImproperlyConfigured:
        # The parsers' own messages quote the part that they stumble on, often the password.
        raise ImproperlyConfigured(
            f"{name} must look like {example}. Percent-encode any other sign, as in %40 for @."
        ) from None


def _escaped(credentials: re.Match[str]) -> str:
    """Encode the signs in a user and password that would end them early, such as / and #."""
    if _OPTION.search(credentials[0]):
        raise ValueError("The @ may be part of an option.")
    return quote(credentials[0], safe="%:")


def _database(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in Env.DB_SCHEMES:
        raise ValueError("Unknown scheme.")
    return dict(Env.db_url_config(url))


def _redis(url: str) -> str:
    if not parse_url(url)["transport"].startswith(("redis", "sentinel")):
        raise ValueError("Unknown scheme.")
    return url


def _mail(url: str) -> dict[str, Any]:
    """An entry of Django's `MAILERS`."""
    config, scheme = Env.email_url_config(url), urlsplit(url).scheme
    if not scheme.startswith("smtp"):
        options = {"file_path": config["EMAIL_FILE_PATH"]} if scheme == "filemail" else {}
        return {"BACKEND": config["EMAIL_BACKEND"], "OPTIONS": options}
    if not config["EMAIL_HOST"]:
        raise ValueError("No host.")
    port = config["EMAIL_PORT"]
    # django-environ reads smtps as STARTTLS, to which a server on port 465 never answers.
    is_smtps = scheme == "smtps" and port not in _STARTTLS_PORTS
    use_ssl = bool(is_smtps or port == _IMPLICIT_TLS_PORT or config.get("EMAIL_USE_SSL"))
    return {
        "BACKEND": config["EMAIL_BACKEND"],
        "OPTIONS": {
            "host": config["EMAIL_HOST"],
            "port": port or (_IMPLICIT_TLS_PORT if use_ssl else _SMTP_PORT),
            "username": config["EMAIL_HOST_USER"],
            "password": config["EMAIL_HOST_PASSWORD"],
            "use_ssl": use_ssl,
            "use_tls": bool(config.get("EMAIL_USE_TLS")) and not use_ssl,
            "timeout": 10,
        },
    }
