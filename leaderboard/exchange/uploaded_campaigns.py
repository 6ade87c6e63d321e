"""A campaign that was uploaded in the admin."""

from functools import partial

from leaderboard import storage
from leaderboard.errors import RefusedError
from leaderboard.exchange.campaign_import import import_campaign
from leaderboard.exchange.campaign_sources import from_upload
from leaderboard.jobs import queue
from leaderboard.models import Job
from scoring.readers.files import File


def import_upload(job: Job) -> None:
    """The job that imports an uploaded file, with the rights of the account that sent it."""
    if job.user is None:
        raise RefusedError("The account that uploaded it is gone.")
    if queue.gives_way(job, Job.objects.filter(user=job.user)):
        return
    source = from_upload(File(job.arguments["name"], storage.fetch(job.arguments["digest"])))
    campaign = import_campaign(
        source, job.user, publish=False, progress=partial(queue.report_progress, job)
    )
    queue.finish(job, campaign=campaign)
