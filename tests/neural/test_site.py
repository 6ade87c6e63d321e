"""Networks on the site: pinned revisions, and XCOMET's errors on a pair's page."""

import shutil
import unicodedata

import pytest
from django.test import Client
from lxml import html

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
from leaderboard.models import CachedVerdict, Campaign, Measurement
from leaderboard.tasks import versions
from scoring import InputError, Scorer
from tests.leaderboard.conftest import _fresh_site, world  # noqa: F401
from tests.leaderboard.forms import ADMIN
from tests.leaderboard.world import (
    BOARD,
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    systems,
    with_reports_at_once,
    work,
)

# ruff: noqa: F811


def dashboard(world):
    return world.organizer.get(f"{ADMIN}/campaign/{world.campaign.pk}/dashboard/").text


def test_a_task_keeps_to_its_revision_until_it_is_scored_again(
    world, settings, small_comet, tmp_path
):
    folder = shutil.copytree(small_comet, tmp_path / "ours")
    settings.MODELS = f"comet:model={folder}"
    spec = "comet:model=ours"
    world.load({"metrics": ["bleu", spec], "systems": ["good.txt"]})
    first = systems(world.organizer)["good"]["scores"][spec]
    library = Scorer([REFERENCE], [settings.MODELS], "en", source=SOURCE).score(GOOD)
    assert first["value"] == pytest.approx(library[settings.MODELS].value, abs=1e-6)
    assert first["signature"] == library[settings.MODELS].signature

    with (folder / "hparams.yaml").open("a") as file:
        print("# Retrained.", file=file)
    world.member("ann").submit(POOR, name="late")
    assert systems(world.organizer)["late"]["scores"][spec]["status"] == "failed"
    assert "The files of ours have changed" in dashboard(world)
    assert str(tmp_path) not in dashboard(world)

    versions.revise(world.task, None, again=True, publish_when_scored=True)
    work()
    (signature,) = {each["scores"][spec]["signature"] for each in systems(world.organizer).values()}
    assert signature != first["signature"]


def test_a_findings_package_carries_its_pins(world, settings, small_comet, tmp_path):
    folder = shutil.copytree(small_comet, tmp_path / "ours")
    settings.MODELS = f"comet:model={folder}"
    spec = "comet:model=ours"
    world.load({"metrics": [spec], "systems": ["good.txt"]})
    before = systems(Client())["good"]["scores"][spec]
    (package := tmp_path / "package.zip").write_bytes(world.export("package"))

    def on_an_empty_site():
        for table in (Campaign, Measurement, CachedVerdict):
            table.objects.all().delete()
        import_campaign(from_path(package))
        work()
        return systems(Client())["good"]["scores"][spec]

    assert on_an_empty_site() == before
    (folder / "hparams.yaml").write_text((folder / "hparams.yaml").read_text() + "# Retrained.")
    assert on_an_empty_site()["status"] == "failed"

    for wrong in ({spec: {"model": "main"}}, {spec: {}}, {"bleu": {"model": "0" * 40}}, "x"):
        with pytest.raises(InputError, match="model_revisions must"):
            world.load({"metrics": ["bleu", spec], "model_revisions": wrong})


def test_a_model_that_cannot_be_had_leaves_the_other_scores(world, settings, small_comet, tmp_path):
    settings.MODELS = f"comet:model={tmp_path}/gone"
    world.load({"metrics": ["bleu", "comet:model=gone"], "systems": ["good.txt", "poor.txt"]})

    assert "failed on 2 outputs" in dashboard(world)
    assert "The model gone is neither a folder" in dashboard(world)
    assert str(tmp_path) not in dashboard(world)
    assert systems(Client())["good"]["scores"]["bleu"]["rank"] == [1, 1]

    # It is copied there, and retried both too early and in time.
    shutil.copytree(small_comet, tmp_path / "gone", ignore=shutil.ignore_patterns("*.ckpt"))
    world.step("retry")
    assert "gone is no COMET model" in dashboard(world)
    shutil.copytree(small_comet, tmp_path / "gone", dirs_exist_ok=True)
    world.step("retry")
    assert systems(Client())["good"]["scores"]["comet:model=gone"]["status"] == "done"


@pytest.mark.parametrize("nfc", [False, True])
def test_errors_are_marked_for_those_who_may_see_references(world, settings, small_xcomet, nfc):
    settings.MODELS = f"xcomet:model={small_xcomet}"
    accented = [unicodedata.normalize("NFD", f"Café <b>é</b> 😀 {line}") for line in FAIR]
    task = {"metrics": ["bleu", "xcomet:model=small-xcomet"], "nfc": nfc}
    world.load(task | {"systems": ["fair.txt", "poor.txt"]}, {"fair.txt": accented})
    board = systems(world.organizer)
    address = f"{BOARD}pairs/{board['fair']['id']}/{board['poor']['id']}/?order=line"
    scorer = Scorer([REFERENCE], [settings.MODELS], "en", source=SOURCE, nfc=nfc)
    spans = scorer.score(accented)[settings.MODELS].spans
    read = scorer.encode(accented).lines

    with with_reports_at_once():
        page, public = world.organizer.get(address), Client().get(address)

    marked = 0
    for row, segment in enumerate(html.fromstring(page.text).xpath("//article")):
        marks = segment.xpath(".//dd")[2].xpath("mark")
        shown = ["".join(mark.xpath(".//text()[not(parent::sup)]")) for mark in marks]
        errors = [span for span in spans[row] if read[row][span.start : span.end].strip()]
        assert shown == [read[row][span.start : span.end].strip() for span in errors]
        assert [mark.get("class") for mark in marks] == [span.severity for span in errors]
        marked += len(marks)
    assert marked > 20
    assert "<b>" not in page.text
    assert public.status_code == 200
    assert "<mark" not in public.text
