import json
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_path
from leaderboard.exchange.tables import every_table
from leaderboard.models import Campaign, Submission, Task
from leaderboard.policy.finding import acting_as
from scoring import InputError
from scoring.readers.files import File
from tests import needs
from tests.files import SAVED_AS, text_file, zip_file
from tests.latex import assert_compiles
from tests.leaderboard.forms import saved
from tests.leaderboard.world import (
    FAIR,
    GOOD,
    POOR,
    REFERENCE,
    Person,
    phase,
    systems,
    upload,
    with_reports_at_once,
    work,
)

DEMO = needs.DEMO / "campaign.toml"


def all_rows():
    rows = {
        model: list(model.objects.order_by("pk").values())
        for model in apps.get_app_config("leaderboard").get_models()
    }
    for row in [*rows[Campaign], *rows[Task]]:
        del row["revision"]
    return rows


def test_importing_twice_changes_nothing(db):
    call_command("import_campaign", DEMO, wait=True)
    before = all_rows()
    call_command("import_campaign", DEMO, wait=True)
    assert all_rows() == before
    assert Submission.objects.count() == 12


def test_without_phases_the_board_is_public_and_the_texts_are_hidden(world, client):
    world.load({"systems": ["*o*d.txt"]})
    (system,) = systems(client).values()
    assert (system["name"], system["team"]) == ("good", "good")
    assert client.get(f"/submissions/{system['id']}/files/output").status_code == 404
    assert client.get("/campaigns/cup/tasks/de-en/files/reference-A").status_code == 404


def test_a_changed_file_or_metric_takes_the_place_of_the_old(world, client):
    world.load({"systems": ["good.txt"]})
    world.load({"systems": ["good.txt"], "metrics": ["wer"]}, {"good.txt": REFERENCE})
    (system,) = systems(client, entries="all").values()
    assert {name: score["value"] for name, score in system["scores"].items()} == {"wer": 0}


@pytest.mark.parametrize(
    ("task", "fields", "message"),
    [
        ({"metric": ["bleu"]}, {}, "Unknown key 'metric'. Is it metrics"),
        ({}, {"colour": "red"}, "Unknown key 'colour'"),
        ({"kind": "parsing"}, {}, "kind must be one of"),
        ({"alpha": "low"}, {}, "alpha must be a number"),
        ({"systems": ["absent/*"]}, {}, "No file matches"),
        ({"submissions": [{"file": "good.txt", "phase": "x"}]}, {}, "no phase 'x'"),
        ({}, {"phases": [phase(tasks=["x"])]}, "no task 'x'"),
        ({}, {"phases": [phase(opens="soon")]}, "opens must be a date"),
        ({}, {"phases": [{"slug": "x"}]}, "opens"),
        ({}, {"organizers": ["nobody"]}, "No account"),
        ({"slug": "a b"}, {}, "slug"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(world, task, fields, message):
    with pytest.raises(InputError, match=message):
        world.load(task, **fields)
    assert not Campaign.objects.exists()


@pytest.mark.parametrize("way", ["windows", "utf-8 mark", "utf-16 little"])
def test_a_campaign_file_may_be_saved_in_any_way(db, tmp_path, way):
    lines = [
        'slug = "cup"',
        'title = "Bücher"',
        "[[tasks]]",
        'slug = "a"',
        "references = ['in\\r.txt']",
    ]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/r.txt").write_text("a b c\n")
    (tmp_path / "c.toml").write_bytes(SAVED_AS[way](text_file("", lines)).data)
    assert import_campaign(from_path(tmp_path / "c.toml")).title == "Bücher"


def test_the_command_exits_2_on_bad_input(db, tmp_path):
    (tmp_path / "c.toml").write_text("slug = “cup”")
    with pytest.raises(CommandError, match=r"c\.toml: It is not valid TOML") as error:
        call_command("import_campaign", tmp_path / "c.toml")
    assert error.value.returncode == 2


def imported_in_the_admin(person, file):
    saved(person, "/admin/leaderboard/campaign/import/", file=upload(file.data, file.name))
    work()
    return person.get("/admin/leaderboard/campaign/import/").context["jobs"][0]


def test_an_upload_cannot_name_the_servers_files_or_anothers_campaign(world):
    person = Person("a", is_staff=True)
    lines = ['slug = "new"', "[[tasks]]", 'slug = "a"', f'references = ["{needs.DEMO}/try-me.txt"]']
    for file in (text_file("c.toml", lines), zip_file("c.zip", text_file("campaign.toml", lines))):
        assert "No file matches" in imported_in_the_admin(person, file).message
    world.load()
    assert (
        "cannot create or change"
        in imported_in_the_admin(person, text_file("c.toml", ['slug = "cup"'])).message
    )


def test_one_xml_file_is_a_campaign(db, client):
    call_command("import_campaign", needs.data("wmt21-ja-en/newstest2021.ja-en.all.xml"), wait=True)
    expected = json.loads(needs.data("wmt21-ja-en/expected.json").read_text())
    board = client.get("/api/v1/campaigns/newstest2021-ja-en/tasks/ja-en/leaderboard").json()
    assert board["significance"]["unit"] == "document"
    assert {each["name"]: each["scores"]["bleu"]["value"] for each in board["systems"]} == {
        name: round(values["bleu"], 2) for name, values in expected.items()
    }


def test_the_findings_package_gives_the_same_results_on_an_empty_site(world, tmp_path):
    def tables():
        with with_reports_at_once():
            return dict(every_table(acting_as("organizer", Campaign.objects.get()), variants=True))

    judgments = (needs.DEMO / "de-en/judgments.csv").read_bytes()
    task = {"public_part": "40%", "submissions": [{"file": "poor.txt", "baseline": True}]}
    world.load(task, phases=[phase()], questions=[{"slug": "data", "text": "Data?"}])
    first, second = world.member("a"), world.member("b")
    first.submit(GOOD, name="Kestrel", primary="true", description="50% & more", answer_data="web")
    first.submit(POOR, name="Wren", constrained="true")
    second.submit(SAVED_AS["gzip"](text_file("", FAIR)).data, file="out.gz", name="Plover")
    second.act(second.submit(GOOD), "withdraw")
    world.load(task | {"judgments": [{"file": "j.csv"}]}, {"j.csv": judgments})
    before, package = tables(), world.export("package")

    archive = ZipFile(BytesIO(package))
    names = archive.namelist()
    assert {
        "signatures.txt",
        "systems.csv",
        "plots/de-en/scores.pdf",
        "text/de-en/reference.A.txt",
    } <= set(names)
    assert {f"tables/{name}.{form}" for name in before for form in ("csv", "tex")} <= set(names)
    assert "50% & more,web" in archive.read("systems.csv").decode()
    assert not re.search(rb"@mail\.example", b"".join(map(archive.read, names)))
    sources = (archive.read(name).decode() for name in names if name.endswith(".tex"))
    assert_compiles("\\clearpage\n".join(sources), tmp_path)

    world.campaign.delete()
    run = imported_in_the_admin(Person("c", is_staff=True), File("p.zip", package))
    assert run.status == "done", run.message
    assert tables() == before
