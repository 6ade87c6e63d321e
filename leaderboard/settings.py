"""All settings come from the environment; docs/deployment.md lists them."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP
from platformdirs import user_data_dir

from leaderboard import service_urls
from scoring.neural.runtime import DEVICES
from scoring.readers.limits import MEGABYTE, Limits


def _text(name: str, default: str = "") -> str:
    """Read a variable. An empty one counts as unset, since Compose passes those on so."""
    return os.environ.get(name) or default


def _number(name: str, default: int) -> int:
    if not _text(name, "0").isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number.")
    return int(_text(name, str(default)))


def _stored_secret(path: Path) -> str:
    if not path.exists():
        # Linked into place whole, since several processes may start at once.
        with NamedTemporaryFile("w", dir=path.parent) as file, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=file, flush=True)
            os.link(file.name, path)
    return path.read_text().strip()


DATA_DIR = Path(_text("LEADERBOARD_DATA_DIR", user_data_dir("mtboard"))).expanduser().resolve()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
except OSError as error:
    raise ImproperlyConfigured(f"LEADERBOARD_DATA_DIR: {error}") from None

SITE_URL = _text("LEADERBOARD_URL", "http://127.0.0.1:8000").rstrip("/")
SITE_NAME = _text("LEADERBOARD_NAME", "mtboard")
_address = urlsplit(SITE_URL)
if _address.scheme not in ("http", "https") or not _address.hostname or _address.path:
    raise ImproperlyConfigured("LEADERBOARD_URL must look like https://board.example.org.")
PRODUCTION = _address.scheme == "https"
if PRODUCTION:
    _needed = ("LEADERBOARD_SECRET_KEY", "EMAIL_URL", "LEADERBOARD_MAIL_FROM")
    if _missing := [name for name in _needed if not _text(name)]:
        raise ImproperlyConfigured(f"A site on https needs {', '.join(_missing)} to be set.")
    if len(_text("LEADERBOARD_SECRET_KEY")) < 50:
        raise ImproperlyConfigured("LEADERBOARD_SECRET_KEY must be 50 random characters or more.")
SECRET_KEY = _text("LEADERBOARD_SECRET_KEY") or _stored_secret(DATA_DIR / "secret-key")
DEBUG = False
ALLOWED_HOSTS = [_address.hostname, *(() if PRODUCTION else ("localhost", "127.0.0.1", "[::1]"))]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

LIMITS = Limits(
    file_bytes=_number("LEADERBOARD_UPLOAD_MB", 100) * MEGABYTE,
    unpacked_bytes=_number("LEADERBOARD_UNPACKED_MB", 500) * MEGABYTE,
    archive_files=_number("LEADERBOARD_ARCHIVE_FILES", 1000),
    segments=_number("LEADERBOARD_SEGMENTS", 2_000_000),
    segment_characters=_number("LEADERBOARD_SEGMENT_CHARACTERS", 100_000),
)
# The file, and the rest of the form.
REQUEST_BYTES = LIMITS.file_bytes + MEGABYTE
HEAVY_FILES = max(1, _number("LEADERBOARD_HEAVY_FILES", 2))
READ_SECONDS = max(1, _number("LEADERBOARD_READ_SECONDS", 60))
READ_MEGABYTES = _number("LEADERBOARD_READ_MB", 1500)
RUN_SECONDS = _number("LEADERBOARD_RUN_SECONDS", 900)
RUN_MEGABYTES = _number("LEADERBOARD_RUN_MB", 4000)
LEASE_SECONDS = _number("LEADERBOARD_LEASE_SECONDS", 20)
MODEL_SECONDS = _number("LEADERBOARD_MODEL_SECONDS", 6 * 3600)
MODEL_MEGABYTES = _number("LEADERBOARD_MODEL_MB", 64_000)
# What organizers may pick, as metrics with their options; see `tasks/offers.py`.
MODELS = _text("LEADERBOARD_MODELS", "comet,cometkiwi,xcomet,metricx,bertscore")
DEVICE = _text("LEADERBOARD_DEVICE", "auto")
if DEVICE not in DEVICES:
    raise ImproperlyConfigured(f"LEADERBOARD_DEVICE must be one of {', '.join(DEVICES)}.")
# How many exports run at once.
BACKGROUND_RUNS = max(1, _number("LEADERBOARD_BACKGROUND_RUNS", 1))
# How long data is kept once nothing refers to it.
UNUSED_HOURS = max(1, _number("LEADERBOARD_UNUSED_HOURS", 24))
METRICS_TOKEN = _text("LEADERBOARD_METRICS_TOKEN")
REDIS_URL = service_urls.redis(_text("REDIS_URL")) if _text("REDIS_URL") else ""

INSTALLED_APPS = [
    "leaderboard",
    "leaderboard.apps.OrganizerAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    # For the files of the API's page, which Ninja otherwise loads from a CDN.
    "ninja",
]
MIDDLEWARE = [
    "leaderboard.operations.middleware.admit_request",
    "django.middleware.security.SecurityMiddleware",
    "leaderboard.operations.caching.visitor_cache",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "leaderboard.operations.middleware.Outcomes",
]
ROOT_URLCONF = "leaderboard.urls"
WSGI_APPLICATION = "leaderboard.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "leaderboard.templatetags.board",
            ],
        },
    }
]
USE_I18N = False
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "leaderboard.formats"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "site.db"}
if _text("DATABASE_URL"):
    _database = service_urls.database(_text("DATABASE_URL"))
if _database["ENGINE"].endswith("sqlite3"):
    # Writers then queue for the lock, instead of failing when two try to take it.
    _database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
CACHES = {
    # Rate limits are counted in the database, so that they hold while Redis is away.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "leaderboard_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "pages": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "TIMEOUT": None},
}

_files: dict[str, Any] = {
    "BACKEND": "leaderboard.storage.DurableStorage",
    "OPTIONS": {"location": DATA_DIR / "files"},
}
if _text("LEADERBOARD_S3_BUCKET"):
    from botocore.config import Config

    _files = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _text("LEADERBOARD_S3_BUCKET"),
            "endpoint_url": _text("LEADERBOARD_S3_ENDPOINT") or None,
            "client_config": Config(
                connect_timeout=3, read_timeout=20, retries={"max_attempts": 1}
            ),
        },
    }
STORAGES = {
    "default": _files,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# Served straight from the installed packages: there is nothing to collect.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "leaderboard.accounts.backends.UnverifiedAddressBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "leaderboard.accounts.tokens.RevokeTokens"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
HAS_MAIL_SERVER = bool(_text("EMAIL_URL"))
_outbox = {"BACKEND": "leaderboard.accounts.outbox.OutboxBackend"}
MAILERS = {"default": service_urls.mail(_text("EMAIL_URL")) if HAS_MAIL_SERVER else _outbox}
DEFAULT_FROM_EMAIL = _text("LEADERBOARD_MAIL_FROM", "mtboard@localhost")
ACCOUNT_ADAPTER = "leaderboard.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "signup": "leaderboard.accounts.forms.SignupForm",
    "reset_password": "leaderboard.accounts.forms.ResetForm",
}
# Beside allauth's own. The key is the address that gets the mail.
ACCOUNT_RATE_LIMITS = {"correct_email": "5/h/user,10/m/ip,5/m/key"}
ACCOUNT_LOGIN_METHODS = {"email", "username"}
# Not by a mailed code, which would lie in its job, and might expire there.
ACCOUNT_REAUTHENTICATION_METHODS = {"password"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "username*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if HAS_MAIL_SERVER else "optional"
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
# How many an account may make, in how many seconds.
PACES = {"upload": (_number("LEADERBOARD_UPLOADS_A_MINUTE", 60), 60), "invite": (30, 3600)}

PROXIES = ALLAUTH_TRUSTED_PROXY_COUNT = _number("LEADERBOARD_PROXIES", 1 if PRODUCTION else 0)
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if PRODUCTION:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_CSP = {
    **{name: [CSP.NONE] for name in ("default-src", "base-uri", "frame-ancestors")},
    **{f"{name}-src": [CSP.SELF] for name in ("script", "style", "img", "connect")},
    "form-action": [CSP.SELF],
}

LOG_JSON = _text("LEADERBOARD_LOG_FORMAT", "json" if PRODUCTION else "text") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s %(message)s",
        },
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "json" if LOG_JSON else "text"}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "leaderboard": {"level": "INFO" if LOG_JSON else "WARNING"},
    },
}
