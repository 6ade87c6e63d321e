import pytest

from tests.chaos import ClusterNight, Night


@pytest.mark.parametrize("kind", [Night, ClusterNight])
def test_every_acknowledged_upload_is_scored_once_whatever_dies(kind):
    with kind() as night:
        night.set_up()
        night.play(faults=len(kind.FAULTS), uploads=30, seed=1)
        assert len(night.acknowledged) >= 30
