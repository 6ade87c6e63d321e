"""Pages and downloads say what they are of."""

import pytest
from lxml import html

from tests import needs
from tests.leaderboard.world import API, BOARD, in_days, phase, systems, with_reports_at_once

NAMES = ("Kestrel", "Heron", "Plover", "Wren", "Word-by-word")
OF_THE_BOARD = [
    ({"track": "constrained"}, "constrained track", "constrained"),
    ({"track": "unconstrained"}, "unconstrained track", "unconstrained"),
    ({"entries": "all"}, "all entries", "all-entries"),
    ({"subset": "domain=news"}, "Domain news", "domain-news"),
    ({"phase": "dev"}, "Practice", "dev"),
    ({"metric": "chrf"}, "chrF", "chrf"),
]
OF_THE_JUDGMENTS = [
    ({"criterion": "fluency"}, "fluency", "fluency"),
    ({"without": "llm"}, "without llm", "without-llm"),
    ({"segments": "judged"}, "judged segments only", "judged-only"),
]
OF_THE_CAMPAIGN = [
    ("overall", {"track": "constrained"}, "constrained track", "constrained"),
    ("overall", {"method": "rank"}, "mean rank", "rank"),
    ("correlations", {"statistic": "kendall"}, "Kendall", "kendall"),
]
NOTICE = "everyone else sees the public part only"


@pytest.fixture
def cup(world):
    folder = needs.DEMO / "de-en"
    files = {f"{name}.txt": (folder / f"systems/{name}.txt").read_bytes() for name in NAMES}
    submissions = [
        {"file": file, "constrained": at < 2, "system_type": "neural" if at else "llm"}
        for at, file in enumerate(files)
    ]
    files["j.csv"] = (folder / "judgments.csv").read_bytes()
    files["folds.csv"] = ["fold", *[1, 2] * 30]
    task = {"submissions": submissions, "judgments": [{"file": "j.csv"}], "subsets": "folds.csv"}
    practice = phase(slug="dev", title="Practice", kind="development", opens=in_days(-2))
    world.load(task, files, phases=[practice, phase(title="Test")])
    with with_reports_at_once():
        yield world.organizer


def assert_says(client, address, query, words, part):
    """In its title and its file's name, and not without that selection."""
    for asked, expected in ((query, True), ({}, False)):
        response = client.get(address, asked)
        name = response["Content-Disposition"].split('"')[1]
        said = (words in response.json()["title"], part in name.split("."))
        assert said == (expected, expected), (address, asked, name)


def test_a_boards_downloads_say_their_selection(cup):
    for query, words, part in OF_THE_BOARD:
        for name in ("ranking", "matrix", "pairs", *(["folds"] * ("subset" not in query))):
            for address in (f"{BOARD}tables/{name}.json", f"{API}/tables/{name}"):
                assert_says(cup, address, query, words, part)
    latex = cup.get(f"{BOARD}tables/ranking.tex", {"track": "constrained"}).text
    assert "constrained track: ranked by BLEU" in latex


def test_a_pairs_download_says_its_selection(cup):
    first, second = (each["id"] for each in systems(cup, track="constrained").values())
    for query, words, part in OF_THE_BOARD:
        if part not in ("unconstrained", "dev"):
            assert_says(cup, f"{BOARD}pairs/{first}/{second}/tests.json", query, words, part)


def test_the_downloads_about_judgments_say_their_selection(cup):
    for name in ("human", "human-matrix", "human-pairs"):
        assert_says(cup, f"{BOARD}tables/{name}.json", *OF_THE_JUDGMENTS[0])
    for name in ("correlations", "segment-correlations", "metric-comparison"):
        for case in OF_THE_JUDGMENTS:
            for address in (f"{BOARD}tables/{name}.json", f"{API}/tables/{name}"):
                assert_says(cup, address, *case)


def test_a_campaigns_downloads_say_their_selection(cup):
    for name, *case in OF_THE_CAMPAIGN:
        assert_says(cup, f"/campaigns/cup/tables/{name}.json", *case)
        assert_says(cup, f"/api/v1/campaigns/cup/tables/{name}", *case)


def test_pages_and_the_api_say_their_selection(cup):
    track = {"track": "constrained"}
    pages = [BOARD + page for page in ("", "embed/", "significance/", "folds/")]
    for page in (*pages, "/campaigns/cup/overall/"):
        assert "constrained track" in cup.get(page, track).text, page
    for answer in ("leaderboard", "pairs"):
        found = cup.get(f"{API}/{answer}", track).json()
        assert (found["track"], found["phase"]) == ("constrained", "test")


def test_which_metric_is_better_says_who_was_left_out(cup):
    query = {"without": "llm", "segments": "judged"}
    page = html.fromstring(cup.get(f"{BOARD}correlations/", query).content)
    (section,) = page.xpath("//section[h2='Which metric is better?']")
    assert "without llm" in section.text_content()
    found = cup.get(f"{API}/correlations", query).json()
    assert (found["left_out"]["systems"], found["judged_only"]) == ("without llm", True)


def test_a_default_that_is_not_the_whole_is_named_too(world, client):
    world.load({"systems": ["good.txt"], "public_part": "domain=news"})
    for viewer, words, part in (
        (client, "Public part", "public"),
        (world.organizer, "Final part", "final"),
    ):
        response = viewer.get(f"{BOARD}tables/ranking.json")
        assert words in response.json()["title"]
        assert f"ranking.{part}.json" in response["Content-Disposition"]
    assert "Public part" in client.get(f"{BOARD}embed/").text
    assert "Public part" in client.get("/campaigns/cup/tables/overall.json").json()["columns"][-1]


@pytest.mark.parametrize(("published", "drafted"), [("", "domain=news"), ("domain=news", "")])
def test_the_notice_of_a_public_part_follows_the_published_version(world, published, drafted):
    world.load({"systems": ["good.txt"], "public_part": published})
    world.load({"systems": ["good.txt"], "public_part": drafted}, publish=False)
    assert world.task.versions.get(state="draft").spec["public_part"] == drafted
    assert (NOTICE in world.organizer.get(BOARD).text) == bool(published)
