import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.jobs import queue
from leaderboard.operations.backups.sqlite_files import WRITTEN_ONCE
from tests import needs
from tests.leaderboard.world import FAIR, REFERENCE, work


def test_the_rows_that_a_backup_copies_in_turns_are_never_changed(world):
    task = {"systems": ["Kestrel.txt", "Plover.txt"], "judgments": [{"file": "judgments.csv"}]}
    task["unit"] = "document"
    files = {
        path.name: path.read_bytes() for path in (needs.DEMO / "de-en").rglob("*") if path.is_file()
    }
    with CaptureQueriesContext(connection) as queries:
        member = world.load(task, files).member("a")
        member.act(member.submit(FAIR), "withdraw")
        # As a version of the first release, whose tests an upgrade does again.
        version = world.task.versions.get()
        del version.facts["subsets"][0]["units"]
        version.save()
        version.outputs.update(lines_digest="")
        queue.enqueue("upgrade", campaign=world.campaign, task=world.task, version=version)
        work()
        world.load(task, files | {"ref.txt": ["A corrected line.", *REFERENCE[1:]]})
    written = {
        match.groups()
        for query in queries
        if (
            match := re.match(
                r'(INSERT INTO|UPDATE) "(\w+)"', query["sql"].replace(" OR IGNORE", "")
            )
        )
    }
    assert {each for each in written if each[1] in WRITTEN_ONCE} == {
        ("INSERT INTO", table) for table in WRITTEN_ONCE
    }
