import pytest

from leaderboard import service_urls
from tests.stand_ins import MailServer


@pytest.fixture
def smtp(db, settings):
    """A mail server on loopback, and a site that is set up to use it."""
    with MailServer() as server:
        mailer = service_urls.mail(f"smtp://site:hushed@127.0.0.1:{server.port}")
        mailer["OPTIONS"]["timeout"] = 2
        settings.MAILERS = {"default": mailer}
        settings.HAS_MAIL_SERVER = True
        settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
        yield server
