"""Settings from the URLs of the database, Redis and the mail server. No error quotes one."""

import re
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env
from kombu.utils.url import parse_url

Parsed = TypeVar("Parsed")

_CREDENTIALS = re.compile(r"(?<=://)(?!/).*(?=@)")
_OPTION = re.compile(r"\?\w+=")
_IMPLICIT_TLS_PORT = 465
_STARTTLS_PORTS = (25, 587)


def database(url: str) -> dict[str, Any]:
    return _read("DATABASE_URL", url, _database, "postgres://user:password@host:5432/name")


def redis(url: str) -> str:
    return _read("REDIS_URL", url, _redis, "redis://:password@host:6379/0")


def mail(url: str) -> dict[str, Any]:
    return _read("EMAIL_URL", url, _mail, "smtp+tls://user:password@host:587")


def _read(name: str, url: str, parse: Callable[[str], Parsed], example: str) -> Parsed:
    try:
        return parse(_CREDENTIALS.sub(_escaped, url, count=1))
    except (ValueError, KeyError, ImproperlyConfigured):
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
    config = dict(Env.email_url_config(url))
    port = config["EMAIL_PORT"]
    # django-environ reads smtps as STARTTLS, to which a server on port 465 never answers.
    is_smtps = urlsplit(url).scheme == "smtps" and port not in _STARTTLS_PORTS
    if is_smtps or port == _IMPLICIT_TLS_PORT:
        config.update(EMAIL_USE_SSL=True, EMAIL_USE_TLS=False)
    return config
