"""Importing many judgments through the admin, into a real worker."""

import re
import time

import numpy as np
import pandas as pd
import psutil

from benchmarks.campaigns import wmt_task, write_campaign
from benchmarks.data import EN_DE, duration, peak_memory, print_header, print_row
from tests.servers import Site, eventually


def ratings(count):
    random, names = np.random.default_rng(1), np.array([path.stem for path in EN_DE.system_files])
    systems = random.integers(0, len(names), count)
    columns = {
        "system": names[systems],
        "segment": random.integers(1, 999, count),
        "annotator": random.integers(0, 500, count),
        "score": (random.normal(60, 15, count) + systems).round(2),
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()


def through_the_admin(site, address, **request):
    """The seconds until the page stops waiting, its address, and the steps that it showed."""
    start, steps = time.perf_counter(), set()
    page = site.post(address, **request).headers["Location"]

    def is_done():
        text = site.client.get(page).text
        steps.update(re.findall(r"</progress> (\w+)", text))
        return "data-pending" not in text and text

    text = eventually(is_done, 600, pause=0.1)
    assert "rows were read" in text, text
    assert "notice error" not in text, text
    return time.perf_counter() - start, page, steps


def main():
    print_header("judgments", "preview", "import", "worker's peak memory", "progress shown")
    with Site() as site:
        task = wmt_task() | {"systems": list(map(str, EN_DE.system_files))}
        site.run("import_campaign", write_campaign(site.folder, [task]), "--wait")
        server = site.serve("--workers", 1)
        site.sign_in_as_administrator()
        # The first import loads SciPy, and is not shown.
        for count in (1000, 100_000, 1_000_000):
            fields, files = {"task": 1, "holds": "human"}, {"file": ("j.csv", ratings(count))}
            preview, page, _ = through_the_admin(
                site, "/admin/leaderboard/judgmentfile/add/", data=fields, files=files
            )
            form = dict(
                re.findall(
                    r'name="(system_\d+)".*?value="(\d+)" selected',
                    site.client.get(page).text,
                    re.S,
                )
            )
            seconds, _, steps = through_the_admin(
                site, page, data=form | {"import": "yes", "replace": "on"}
            )
            memory = peak_memory(psutil.Process(server.popen.pid).children()[0].pid)
            if count > 1000:
                print_row(
                    f"{count:,}",
                    duration(preview),
                    duration(seconds),
                    memory,
                    ", ".join(sorted(steps)),
                )


if __name__ == "__main__":
    main()
