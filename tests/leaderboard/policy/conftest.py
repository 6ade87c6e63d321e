import pytest

from tests.leaderboard.policy.rules import Cup


@pytest.fixture
def cup(db):
    return Cup()
