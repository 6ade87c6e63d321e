"""The manual's `sh` and `python` blocks run, and its names and links are real."""

import os
import re
import shutil
import subprocess
import sys
from difflib import SequenceMatcher
from pathlib import Path

import pytest

from leaderboard import models
from leaderboard.exchange.campaign_format import plain_fields
from scoring.metrics.presets import PRESETS
from tests import needs
from tests.servers import Site, eventually

DOCS = needs.ROOT / "docs"
PAGES = [needs.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def anchors(page):
    """As GitHub makes them: without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, (command, result.stderr)
    return result.stdout


def test_the_commands_and_examples_run():
    needs.program("curl")
    with Site() as site:
        folder = shutil.copytree(needs.DEMO, site.folder / "demo")
        (folder / "cup.toml").write_text(blocks(DOCS / "organizers.md", "toml")[0])
        site.run("import_campaign", folder / "campaign.toml", "--wait")
        organizer, team = site.add_teams("demo", 1)
        site.serve()
        environment = site.environment | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "MTBOARD_URL": site.url,
            "MTBOARD_TOKEN": team["Authorization"].split()[1],
            "MTBOARD_ORGANIZER_TOKEN": organizer["Authorization"].split()[1],
            "no_proxy": "127.0.0.1",
        }
        for page in PAGES:
            for language, program in (("sh", ["bash", "-e"]), ("python", [sys.executable])):
                for block in blocks(page, language):
                    run(*program, "-c", block, cwd=folder, env=environment)
        assert (
            len(site.client.get("/api/v1/campaigns/cup/tasks/de-en/leaderboard").json()["systems"])
            == 8
        )
        require_posted_scores(site, organizer, environment)


def require_posted_scores(site, organizer, environment):
    """The manual's script, run again, scores what came since; and the board has its values."""
    task = "/api/v1/campaigns/demo/tasks/de-en"
    (script,) = (x for x in blocks(DOCS / "command-line-and-api.md", "python") if "lacking" in x)

    def board():
        query = {"metric": "Overlap", "entries": "all"}
        return site.client.get(f"{task}/leaderboard", params=query, headers=organizer).json()

    def scores():
        return {each["name"]: each["scores"]["Overlap"] for each in board()["systems"]}

    eventually(lambda: site.python("print(Job.objects.filter(finished=None).count())") == "0\n")
    run(sys.executable, "-c", script, env=environment)
    assert run(sys.executable, "-c", script, env=environment) == ""
    eventually(lambda: {each["status"] for each in scores().values()} == {"done"})
    output, reference = (
        (needs.DEMO / "de-en" / name).read_text().splitlines()
        for name in ("systems/Wren.txt", "reference.txt")
    )
    ratios = [SequenceMatcher(None, *pair).ratio() for pair in zip(output, reference, strict=True)]
    assert scores()["Wren"]["value"] == pytest.approx(sum(ratios) / 60)


def test_another_package_adds_a_metric(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "brevity.py").write_text(*blocks(DOCS / "metrics.md", "python"))
    (package / "pyproject.toml").write_text(*blocks(DOCS / "metrics.md", "toml"))
    offline = ("--no-index", "--no-build-isolation", "--disable-pip-version-check")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "lib", package)
    for name, text in {"ref": "abc\nabc\n", "a": "abcd\nabcdefg\n", "b": "a\nb\n"}.items():
        (tmp_path / name).write_text(text)
    arguments = ("compare", "-r", "ref", "-m", "brevity:slack=1", "--format", "csv", "a", "b")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path / 'lib'}:{needs.ROOT}"}
    table = run(sys.executable, "-m", "scoring", *arguments, cwd=tmp_path, env=environment)
    assert re.findall(r",([ab]),([\d.]+)", table) == [("b", "100.0"), ("a", "50.0")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if anchor:
            assert anchor in anchors(target)


def test_every_setting_key_and_preset_is_documented():
    settings = re.findall(r"LEADERBOARD_\w+", (needs.ROOT / "leaderboard/settings.py").read_text())
    kinds = ("Campaign", "Phase", "Page", "Question", "Team", "Task", "Submission", "JudgmentFile")
    keys = [key for kind in kinds for key in plain_fields(getattr(models, kind))]
    for page, names in {"deployment": settings, "organizers": keys, "metrics": PRESETS}.items():
        text = (DOCS / f"{page}.md").read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
