"""How long a backup holds up the writes to a SQLite database of 1 GB."""

import sqlite3
import time
from contextlib import closing

from benchmarks.campaigns import wmt_task, write_campaign
from benchmarks.data import EN_DE, duration, print_header, print_row
from tests.servers import Site

BYTES = 10**9
# Repeats a scored submission's measurements, which is quicker than scoring a thousand.
GROW = f"""
from django.conf import settings
from django.db import transaction
measurements = list(Measurement.objects.all())
rows = {{each.key: [*each.scores.all(), *each.statistics.all()] for each in measurements}}
while (settings.DATA_DIR / "site.db").stat().st_size < {BYTES}:
    with transaction.atomic():
        for key, theirs in rows.items():
            copy = Measurement.objects.create(key=str(Measurement.objects.count()))
            for row in theirs:
                row.pk, row.measurement = None, copy
                row.save()
"""


def main():
    with Site() as site:
        task = wmt_task() | {"systems": [str(EN_DE.system_files[0])]}
        site.run("import_campaign", write_campaign(site.folder, [task]), "--wait")
        site.python(GROW)
        print_header("backup", "writes meanwhile", "slowest write")
        for _ in range(3):
            started, waits = time.monotonic(), []
            backup = site.start("backup", site.folder / "backup.zip").popen
            with closing(sqlite3.connect(site.folder / "data/site.db", timeout=600)) as database:
                while backup.poll() is None:
                    before = time.monotonic()
                    with database:
                        database.execute("UPDATE leaderboard_campaign SET revision = ?", [before])
                    waits.append(time.monotonic() - before)
                    time.sleep(0.05)
            assert backup.returncode == 0, site.log.read_text()
            print_row(duration(time.monotonic() - started), len(waits), duration(max(waits)))


if __name__ == "__main__":
    main()
