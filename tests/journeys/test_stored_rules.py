"""What the migrations make of the first release's rules, on changed copies of its stored site."""

import shutil
import sqlite3
from contextlib import closing

from tests.journeys.test_stored_data import STORED
from tests.servers import Site

BOTH = "(SELECT id FROM leaderboard_task WHERE slug = 'both')"


def after_upgrading(statements, code):
    with Site() as site:
        shutil.unpack_archive(STORED / "site.zip", site.folder / "data")
        with closing(sqlite3.connect(site.folder / "data/site.db")) as database:
            database.executescript(statements)
        return site.python(code).split()


def test_a_source_that_is_not_out_yet_gets_the_public_order():
    assert after_upgrading(
        f"DELETE FROM leaderboard_phase_tasks WHERE task_id = {BOTH}",
        "print(Task.objects.get(slug='both').keeps_file_order)",
    ) == ["False"]


def test_a_released_task_whose_only_phase_is_for_development_is_closed():
    assert after_upgrading(
        "DELETE FROM leaderboard_phase WHERE slug = 'after';"
        "UPDATE leaderboard_phase SET kind = 'development';"
        f"UPDATE leaderboard_task SET references_released = 1 WHERE id = {BOTH}",
        "from leaderboard.policy.finding import as_organizer\n"
        "for slug in ('both', 'sorted'):\n"
        "    print(as_organizer(Task.objects.get(slug=slug)).is_open_now)",
    ) == ["False", "True"]
