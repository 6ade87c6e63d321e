"""Backups of sites, stores and releases that are not tidy."""

import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests import needs
from tests.servers import Postgres, Site, eventually
from tests.stand_ins import Bucket

STORED = needs.ROOT / "tests/stored/format-1"
TEAMS = "print(*sorted(Team.objects.filter(name__endswith='quipe').values_list('name', flat=True)))"


@pytest.fixture(scope="module")
def server():
    with Postgres() as server:
        yield server


@pytest.fixture
def on_postgresql(server):
    server.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with Site(DATABASE_URL=server.url) as site:
        yield site


@pytest.fixture
def site():
    with Site() as site:
        shutil.unpack_archive(STORED / "site.zip", site.folder / "data")
        yield site


def sql(site, statement):
    with closing(sqlite3.connect(site.folder / "data/site.db", timeout=60)) as database, database:
        return database.execute(statement).fetchall()


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stored_backup_with(path, changes):
    """The first release's backup, with some members added, replaced or (by None) removed."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members(STORED / "backup.zip") | changes).items():
            if data is not None:
                archive.writestr(name, data)
    return path


def test_an_old_backup_goes_through_the_migrations_into_a_migrated_postgresql(on_postgresql):
    on_postgresql.run("migrate")
    on_postgresql.run("restore", STORED / "backup.zip")
    assert on_postgresql.python(TEAMS).split() == ["Équipe", "équipe"]
    assert on_postgresql.python("print(Campaign.objects.get().phases_only)").strip() == "True"


def test_what_only_sqlite_accepts_reaches_postgresql(site, on_postgresql):
    site.python(r"""
Team.objects.filter(name="équipe").update(name="x" * 150)
Phase.objects.update(total_quota=2**40)
Submission.objects.update(description="a\0b", answers={"k\0": ["\0", "\ud800", "\\u0000"]})
""")
    site.run("backup", backup := site.folder / "backup.zip")
    printed = on_postgresql.run("restore", backup)
    for column in ("team.name", "phase.total_quota", "submission.description", "answers"):
        assert column in printed
    found = on_postgresql.python("""
import json
team = Team.objects.get(name__startswith="xx")
phase, submission = Phase.objects.first(), Submission.objects.first()
for row in (team, phase):
    row.save()
    row.refresh_from_db()
print(json.dumps([team.name, phase.total_quota, submission.description, submission.answers]))
""")
    answers = {"k\ufffd": ["\ufffd", "\ufffd", "\\u0000"]}
    assert json.loads(found) == ["x" * 150, 2**40, "a\ufffdb", answers]


@pytest.mark.parametrize("table", [b"", b"{"], ids=["rows are gone", "cut short"])
def test_a_failed_restore_says_so_and_allows_another(tmp_path, table):
    broken = stored_backup_with(tmp_path / "b.zip", {"tables/leaderboard_team.jsonl": table})
    with Site() as new:
        assert "not a whole backup" in new.run("restore", broken, status=2)
        new.run("restore", STORED / "backup.zip")
        assert new.python(TEAMS).split() == ["Équipe", "équipe"]


def test_stray_files_in_an_old_backup_are_passed_over(tmp_path):
    strays = {"files/README.txt": b"Keep out.", "files/old/": b"", f"files/{'0' * 64}": b"other"}
    with Site() as new:
        new.run("restore", stored_backup_with(tmp_path / "b.zip", strays))
        restored = {f"files/{path.name}" for path in (new.folder / "data/files").iterdir()}
    assert restored == {name for name in members(STORED / "backup.zip") if "files/" in name}


def test_stray_files_in_the_store_stay_out_of_a_backup(site):
    files = site.folder / "data/files"
    ours = {f"files/{path.name}" for path in files.iterdir() if path.stat().st_size}
    (files / "lost+found").mkdir()
    (files / "link").symlink_to("nowhere")
    for name in ("README.txt", "lost+found/1", "0" * 64):
        (files / name).write_text("Keep out.")
    site.run("backup", backup := site.folder / "backup.zip")
    assert {name for name in members(backup) if name.startswith("files/")} == ours


def test_a_backup_that_lacks_a_file_says_so_and_replaces_no_good_one(site):
    site.run("backup", backup := site.folder / "backup.zip")
    good = backup.read_bytes()
    [(output,)] = sql(site, "SELECT digest FROM leaderboard_submission LIMIT 1")
    [(frozen,)] = sql(site, "SELECT digest FROM leaderboard_snapshot")
    [(files,)] = sql(site, "SELECT files FROM leaderboard_task LIMIT 1")
    source = json.loads(files)[0]["digest"]
    (site.folder / "data/files" / output).unlink()
    (site.folder / "data/files" / source).unlink()
    (site.folder / "data/files" / frozen).write_text("damaged")
    printed = site.run("backup", backup, status=2)
    assert set(re.findall("[0-9a-f]{64}", printed)) == {output, frozen, source}
    assert backup.read_bytes() == good
    with Site() as new:
        printed = new.run("restore", site.folder / "backup.incomplete.zip", status=2)
        assert set(re.findall("[0-9a-f]{64}", printed)) == {output, frozen, source}
        assert new.python(TEAMS).split() == ["Équipe", "équipe"]


def test_a_backup_neither_migrates_a_site_nor_makes_one(site):
    applied = sql(site, "SELECT * FROM django_migrations")
    site.run("backup", backup := site.folder / "backup.zip")
    assert sql(site, "SELECT * FROM django_migrations") == applied
    with Site() as new:
        assert "no site here" in new.run("backup", new.folder / "backup.zip", status=2)
        new.run("restore", backup)
        assert new.python("print(Campaign.objects.get().phases_only)").strip() == "True"


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_the_site_writes_while_sqlite_is_copied_and_the_backup_is_of_one_moment(site, is_upgraded):
    table, columns, parent = "leaderboard_statistics", "run_id, metric, reference", "run"
    if is_upgraded:
        site.run("migrate")
        table, columns = "leaderboard_segmentstatistics", "measurement_id, reference"
        parent = "measurement"

    def add_statistics(label, count):
        return f"""
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})
INSERT INTO {table} ({columns}, signature, segments, rows)
SELECT (SELECT min(id) FROM leaderboard_{parent}), {"" if is_upgraded else "'bleu',"}
    '{label}' || n, '', '', zeroblob(500000)
FROM numbers"""

    def share_copied():
        return max(path.stat().st_size for path in site.folder.rglob("copy")) / size

    sql(site, add_statistics("bulk", 400))
    size = (site.folder / "data/site.db").stat().st_size
    backing_up = site.start("backup", backup := site.folder / "backup.zip")
    eventually(lambda: share_copied() > 0.05, pause=0.001)
    with closing(sqlite3.connect(site.folder / "data/site.db", timeout=60)) as database, database:
        database.execute("BEGIN EXCLUSIVE")
        assert share_copied() < 0.9
        database.execute(f"DELETE FROM {table} WHERE reference LIKE 'bulk%'")
        database.execute(add_statistics("late", 2))
        database.execute("UPDATE leaderboard_campaign SET title = 'Changed meanwhile'")
    assert backing_up.popen.wait() == 0
    found = members(backup)
    rows = map(json.loads, found[f"tables/{table}.jsonl"].splitlines())
    assert [(row["id"],) for row in rows] == sql(site, f"SELECT id FROM {table} ORDER BY id")
    assert b"Changed meanwhile" in found["tables/leaderboard_campaign.jsonl"]


def test_the_manual_grants_all_that_the_site_asks_of_a_bucket():
    with Bucket() as bucket, Site(**bucket.settings, no_proxy="127.0.0.1") as site:
        bucket.objects["README.txt"] = b"Keep out."
        site.run("import_campaign", needs.DEMO / "campaign.toml")
        site.run("backup", backup := site.folder / "backup.zip")
        manual = (needs.ROOT / "docs/deployment.md").read_text()
        assert bucket.actions <= set(re.findall(r"s3:\w+", manual))
        assert "files/README.txt" not in members(backup)
