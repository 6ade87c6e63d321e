"""Boards of subsets that have few documents."""

import pytest
from lxml import html
from scipy import stats

from tests.leaderboard.results.test_boards import SYSTEMS, assert_as_in_the_library, in_the_library
from tests.leaderboard.world import API, BOARD, REFERENCE, systems, with_reports_at_once

# The domain "some" has 7 documents, and "few" has 4.
ROWS = [("some", f"s{at // 6}") if at < 42 else ("few", f"f{at % 4}") for at in range(60)]
DOCUMENTS = [document for _, document in ROWS]


@pytest.fixture
def world(world):
    files = {"documents.tsv": ["\t".join(row) for row in ROWS]}
    return world.load(SYSTEMS | {"unit": "document"}, files)


def text_at(client, page, subset):
    with with_reports_at_once():
        return html.fromstring(client.get(BOARD + page, {"subset": subset}).content).text_content()


def best_and_worst(client):
    found = systems(client)
    return f"pairs/{found['good']['id']}/{found['poor']['id']}"


def test_seven_documents_tell_a_large_gap_and_are_named(world, client):
    subset, pair = "domain=some", best_and_worst(client)
    assert systems(client, subset=subset)["poor"]["scores"]["bleu"]["rank"] == [3, 3]
    for page in ("", "embed/", "significance/", f"{pair}/"):
        assert "jackknife by document (7 documents)" in text_at(client, page, subset), page
    assert "The difference is significant" in text_at(client, f"{pair}/", subset)
    assert "these 7 documents detect a difference" in text_at(client, "", subset)
    assert client.get(f"{API}/leaderboard", {"subset": subset}).json()["significance"]["units"] == 7
    assert client.get(f"{API}/pairs", {"subset": subset}).json()["units"] == 7
    options = {"documents": DOCUMENTS, "rows": range(42), "unit": "document"}
    expected = in_the_library([REFERENCE], ["bleu", "chrf"], **options)
    assert_as_in_the_library(world.organizer, expected, subset=subset)


def test_a_pairs_interval_agrees_with_its_test(world):
    with with_reports_at_once():
        address = f"{API}/{best_and_worst(world.organizer)}"
        pair = world.organizer.get(address, {"subset": "domain=some"}).json()
    error = (pair["ci"][1] - pair["difference"]) / stats.t.ppf(0.975, 6)
    assert pair["p"] == pytest.approx(2 * stats.t.sf(pair["difference"] / error, 6))
    assert pair["p_values"]["jackknife"] == pytest.approx(pair["p"])


def test_four_documents_allow_no_test_and_no_claim_of_power(world, client):
    for page in ("", "embed/", "significance/", f"{best_and_worst(client)}/"):
        text = text_at(client, page, "domain=few")
        assert "no test is possible on 4 documents" in text, page
        for claim in ("80% power", "could be chance", "no significant difference"):
            assert claim not in text, page
    found = client.get(f"{API}/leaderboard", {"subset": "domain=few"}).json()["significance"]
    assert (found["test"], found["units"]) == (None, 4)
    assert set(found["detectable_difference"].values()) == {None}
