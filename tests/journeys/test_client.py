"""`mtboard submit` with one file for several tasks, against a running site."""

import subprocess

from scoring.readers.files import File
from tests import needs
from tests.files import zip_file
from tests.servers import Site


def test_no_file_of_a_zip_is_dropped_in_silence():
    output = (needs.DEMO / "try-me.txt").read_bytes()
    with Site() as site:
        site.run("import_campaign", needs.DEMO / "campaign.toml")
        _, team = site.add_teams("demo", 1)
        site.serve("--workers", 0)
        token = team["Authorization"].removeprefix("Bearer ")

        def submit(*names):
            bundle = zip_file("all.zip", *(File(name, output) for name in names))
            (path := site.folder / bundle.name).write_bytes(bundle.data)
            command = [*site.command, "submit", "demo", path, "--no-wait"]
            environment = site.environment | {"MTBOARD_URL": site.url, "MTBOARD_TOKEN": token}
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        refused = submit("de-en.txt", "revews.csv")
        assert (refused.returncode, refused.stdout) == (2, "")
        assert "revews.csv: Its name and its ids are no task's" in refused.stderr
        accepted = submit("de-en/out.txt", "de-en/README.txt")
        assert (accepted.returncode, accepted.stdout.count("accepted")) == (0, 1)
        assert "left out: de-en/README.txt" in accepted.stderr
