import pytest
from django.core.cache import caches

from leaderboard.jobs import reports
from tests.leaderboard.world import World


@pytest.fixture(autouse=True)
def _fresh_site(settings, monkeypatch):
    caches["pages"].clear()
    # No worker runs beside these tests, so there is none to wait for.
    monkeypatch.setattr(reports, "_wait_for", lambda jobs, seconds: None)


@pytest.fixture
def world(db):
    return World()


@pytest.fixture
def shared_world(transactional_db):
    """One that other threads see too."""
    return World()
