"""What some tests need beyond Python. In CI a missing program fails; elsewhere it skips."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "leaderboard" / "demo"
DATA = Path(os.environ.get("MTBOARD_TEST_DATA", ROOT.parent / "shared" / "data"))


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def data(path):
    """A path in the public research data, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the public test data is absent; set MTBOARD_TEST_DATA")
    if not (DATA / path).exists():
        missing(DATA / path)
    return DATA / path
