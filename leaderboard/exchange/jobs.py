"""The jobs that import and export campaigns."""

from functools import partial

from leaderboard.exchange.exports import EXPORTS, run_export
from leaderboard.exchange.uploaded_campaigns import import_upload
from leaderboard.jobs.handlers import Handler
from leaderboard.jobs.performing import register
from leaderboard.models import Job

register(Job.Kind.IMPORT, Handler(import_upload))
for _kind, _export in EXPORTS.items():
    register(_kind, Handler(partial(run_export, _export)))
