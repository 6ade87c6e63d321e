"""A site and a backup of each released format open whole, through every migration since."""

import hashlib
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests import needs
from tests.servers import Postgres, Site, eventually

STORED = needs.ROOT / "tests" / "stored" / "format-1"
ANSWERS = json.loads((STORED / "answers.json").read_text())
GOLD = needs.DEMO / "reviews" / "gold.csv"
TASKS = "/api/v1/campaigns/cup/tasks"


# A site of that release on PostgreSQL, from the backup's rows. There, one team's name was taken.
AS_ON_POSTGRESQL = f"""
import django, json, zipfile
django.setup()
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from leaderboard.operations.backups import contents, restoring
archive = zipfile.ZipFile({str(STORED / "backup.zip")!r})
migrations = list(map(tuple, json.loads(archive.read("manifest.json"))["migrations"]))
MigrationExecutor(connection).migrate(migrations)
def rows(table):
    for row in restoring._rows_in_archive(archive, table):
        yield row | {{"name": "taken"}} if row.get("name") == "équipe" else row
with transaction.atomic():
    restoring._replace_rows(contents.tables_at(migrations), rows)
restoring._restore_files(archive)
"""
WAYS = ["folder", "backup", "backup into PostgreSQL", "in place on PostgreSQL"]


@pytest.fixture(scope="module", params=WAYS)
def site(request):
    with ExitStack() as stack:
        settings = {}
        if "PostgreSQL" in request.param:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).url
        site = stack.enter_context(Site(**settings))
        if request.param == "folder":
            shutil.unpack_archive(STORED / "site.zip", site.folder / "data")
        elif request.param.startswith("backup"):
            site.run("restore", STORED / "backup.zip")
        else:
            environment = site.environment | {"DJANGO_SETTINGS_MODULE": "leaderboard.settings"}
            command = [sys.executable, "-c", AS_ON_POSTGRESQL]
            subprocess.run(command, env=environment, cwd=needs.ROOT, check=True)
            site.python("Team.objects.filter(name='taken').update(name='équipe')")
        site.serve("--workers", 1)
        waiting = "print(Job.objects.exclude(status='done').count())"
        eventually(lambda: site.python(waiting).strip() == "0", 120)
        yield site


def get(site, address, who="organizer"):
    return site.client.get(address, headers=ANSWERS["tokens"].get(who)).raise_for_status()


def without_intervals(rows):
    return {key: row[:3] + [score[:2] for score in row[3:]] for key, row in rows.items()}


def rows_of(board):
    return {
        each["id"]: [each["name"], each["team"], each["primary"]]
        + [[spec, score["value"], score["ci"]] for spec, score in each["scores"].items()]
        for each in board["systems"]
        if each["id"] != ANSWERS["queued"]
    }


def test_every_board_has_its_rows_and_scores(site):
    for address, expected in ANSWERS["scores"].items():
        board = get(site, address).json()
        found = rows_of(board)
        # On few documents, the upgrade replaces the bootstrap's intervals with the jackknife's.
        if board["significance"]["test"] == "jackknife":
            found, expected = without_intervals(found), without_intervals(expected)
        assert found == expected, address


def test_the_tests_and_the_human_ranking_are_as_they_were(site):
    for address, key in (("human", "systems"), ("pairs", "pairs")):
        found = get(site, f"{TASKS}/de-en/{address}").json()[key]
        for now, then in zip(found, ANSWERS[address], strict=True):
            assert {name: now[name] for name in then} == then


def test_files_and_frozen_results_are_the_same_bytes(site):
    site.sign_in_as_administrator()
    try:
        for address, digest in ANSWERS["downloads"].items():
            assert hashlib.sha256(get(site, address).content).hexdigest() == digest, address
        assert "Kestrel" in get(site, "/campaigns/cup/results/1/").text
    finally:
        site.client.cookies.clear()


def test_what_was_queued_is_scored(site):
    card = get(site, f"/api/v1/submissions/{ANSWERS['queued']}", "upper").json()
    assert (card["status"], card["team"], list(card["scores"])) == (
        "scored",
        "Équipe",
        ["bleu", "chrf"],
    )
    assert get(site, "/api/v1/campaigns/cup", "lower").json()["team"] == "équipe"


def test_the_rules_hold_as_they_did(site):
    tasks = get(site, TASKS, "visitor").json()["tasks"]
    assert [task["slug"] for task in tasks if not task["open"]] == ["later"]
    assert site.client.get(f"{TASKS}/later/files/source").status_code == 403


def test_what_that_release_gave_away_is_hidden(site):
    subsets = get(site, f"{TASKS}/de-en", "visitor").json()["subsets"]
    assert [key for key in subsets if key.startswith("length")] == ["length=long"]
    assert get(site, f"{TASKS}/both/files/source", "visitor").text.startswith("id,text\r\n")


def test_teams_that_have_a_source_keep_its_order(site):
    source = get(site, f"{TASKS}/both/files/source", "visitor").text
    gold = dict(line.split(",")[:2] for line in GOLD.read_text().splitlines()[1:])
    assert [line.split(",")[0] for line in source.splitlines()[1:]] == sorted(gold, key=gold.get)


def test_outputs_that_were_joined_wrongly_are_scored_again_for_review(site):
    def accuracies():
        board = get(site, f"{TASKS}/sorted/leaderboard").json()
        return board["version"], {
            each["name"]: each["scores"]["accuracy"]["value"] for each in board["systems"]
        }

    _, before = accuracies()
    site.python(
        "from leaderboard.tasks.versions import publish\n"
        "publish(Task.objects.get(slug='sorted'), 'tests', 2)"
    )
    # One followed the template, and the other, an organizer's, the gold file.
    assert before["plain"] < 50
    assert accuracies() == (2, before | {"plain": 100})


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_its_findings_package_gives_its_scores_and_intervals(database):
    def by_name(rows):
        # That release gave the subsets of few documents the bootstrap's intervals.
        return sorted(without_intervals(rows).values() if is_few else rows.values())

    with ExitStack() as stack:
        settings = {}
        if database == "PostgreSQL":
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).url
        site = stack.enter_context(Site(**settings))
        site.run("import_campaign", STORED / "package.zip", "--wait")
        site.serve("--workers", 1)
        site.sign_in_as_administrator()
        for address, expected in ANSWERS["scores"].items():
            board = site.client.get(address).raise_for_status().json()
            is_few = board["significance"]["test"] == "jackknife"
            assert by_name(rows_of(board)) == by_name(expected), address
        human = site.client.get(f"{TASKS}/de-en/human").json()["systems"]
        for now, then in zip(human, ANSWERS["human"], strict=True):
            assert {name: now[name] for name in then} == then


def test_the_upgrade_rescores_nothing_and_nor_does_a_metric_that_is_added_afterwards():
    with Site() as site:
        shutil.unpack_archive(STORED / "site.zip", site.folder / "data")
        printed = site.python(
            "from tests.journeys.upgrade_steps import count_scoring as run; run()"
        )
    upgrade, addition = json.loads(printed.splitlines()[-1])
    # One output is scored as a witness that the test set is still read as it was.
    assert upgrade == {"bleu": 1, "chrf": 1}
    assert set(addition) == {"ter"}
