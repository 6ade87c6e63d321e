"""Frozen results: the tables as a visitor saw them, stored as they were written."""

import json
import zipfile
from functools import lru_cache
from io import BytesIO

from django.http import Http404

from leaderboard import storage
from leaderboard.campaigns.changes import record
from leaderboard.errors import RefusedError
from leaderboard.exchange.tables import every_table
from leaderboard.jobs import queue
from leaderboard.models import Job, Snapshot
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.results.boards import board
from leaderboard.results.columns.computed import TESTS_LACKING
from leaderboard.results.selection import Selection
from leaderboard.tasks.unsettled import refusal
from leaderboard.web.responses import FORMATS, table_file, zipped
from scoring.readers.files import File
from scoring.reports.table import Column, Table

_INDEX = "tables.json"


def freeze(job: Job, in_campaign: CampaignAccess) -> None:
    """Store the tables that visitors see now as a new snapshot, and finish the job."""
    campaign = in_campaign.campaign
    for access in each_task(in_campaign):
        ranked = board(access, Selection())
        if ranked.metric and ranked.ranked_column.ranking.basis is TESTS_LACKING:
            raise refusal(access.version)
    tables = [table for _, table in every_table(in_campaign, variants=False) if table.rows]
    if not tables:
        raise RefusedError("Visitors see no results yet. Publish them first, then freeze them.")
    index = {"format": 1, "titles": [table.title for table in tables]}
    files = (file for at, table in enumerate(tables, 1) for file in _files(table, at))
    digest = storage.store(zipped([File(_INDEX, json.dumps(index).encode()), *files]))
    with queue.finishing(job):
        snapshot = campaign.snapshots.create(number=campaign.snapshots.count() + 1, digest=digest)
        record(campaign.pk, job.user, "froze", snapshot)


def _files(table: Table, number: int) -> list[File]:
    """Its downloads, and its cells as the page shows them."""
    shown = vars(table) | {"rows": table.shown_rows(), "rules": sorted(table.rules)}
    downloads = (table_file(table, str(number), extension) for extension in FORMATS)
    return [File(f"shown/{number}.json", json.dumps(shown).encode()), *downloads]


@lru_cache(maxsize=4)
def _stored(digest: str) -> bytes:
    return storage.fetch(digest)


def frozen_file(snapshot: Snapshot, name: str) -> bytes:
    """One file of a snapshot's zip, or a 404."""
    with zipfile.ZipFile(BytesIO(_stored(snapshot.digest))) as archive:
        if name not in archive.namelist():
            raise Http404("These results have no such table.")
        return archive.read(name)


def frozen_titles(snapshot: Snapshot) -> list[str]:
    return list(json.loads(frozen_file(snapshot, _INDEX))["titles"])


def frozen_table(snapshot: Snapshot, number: int) -> Table:
    shown = json.loads(frozen_file(snapshot, f"shown/{number}.json"))
    shown["columns"] = [Column(*column) for column in shown["columns"]]
    return Table(**shown)
