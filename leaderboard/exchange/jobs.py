"""A campaign that was uploaded in the admin."""

from functools import partial

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_upload
from leaderboard.jobs import queue
from leaderboard.models import Run
from scoring.readers.files import File


def import_upload(run: Run) -> None:
    if run.user is None:
        raise RefusedError("The account that uploaded it is gone.")
    source = from_upload(File(run.arguments["name"], storage.fetch(run.arguments["digest"])))
    campaign = import_campaign(
        source, run.user, publish=False, progress=partial(queue.report_progress, run)
    )
    queue.finish(run, campaign=campaign)
