"""How package.zip was made from site.zip. Like `make.py`, it runs at commit 0026921 alone."""

import os
import shutil
from pathlib import Path

import django

HERE = Path(__file__).parent
shutil.unpack_archive(HERE / "site.zip", os.environ["LEADERBOARD_DATA_DIR"])
os.environ["DJANGO_SETTINGS_MODULE"] = "leaderboard.settings"
django.setup()

from leaderboard.services.campaigns import start_export  # noqa: E402

from leaderboard import storage  # noqa: E402
from leaderboard.models import Campaign, Run  # noqa: E402
from tests.leaderboard.world import work  # noqa: E402

# The upload that is left in the queue has no answers, and so stays out.
Run.objects.filter(status="queued").delete()
run = start_export(Campaign.objects.get(), "package", None)
work()
run.refresh_from_db()
(HERE / "package.zip").write_bytes(storage.fetch(run.result["digest"]))
