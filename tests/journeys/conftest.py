import re

import pytest

from tests.browsing import chromium
from tests.servers import Site, eventually


@pytest.fixture
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def demo():
    with Site() as site:
        site.serve(command="demo")
        printed = eventually(lambda: "Serving" in site.log.read_text() and site.log.read_text())
        site.passwords = dict(re.findall(r"demo-(\w+) +password: (\w+)", printed))
        yield site
