"""The jobs that read judgments, and compute their agreement with the metrics."""

from leaderboard.jobs.handlers import Handler
from leaderboard.jobs.performing import register
from leaderboard.jobs.reports import report_handler
from leaderboard.judgments import previews, rebuilding
from leaderboard.judgments.agreement import compute_agreement
from leaderboard.models import Job
from leaderboard.tasks.versions import publish_if_ready

register(Job.Kind.PREVIEW, Handler(previews.preview))
register(
    Job.Kind.JUDGMENTS,
    Handler(rebuilding.rebuild, on_failure=lambda job, _: publish_if_ready(job.task)),
)
register(Job.Kind.CORRELATION, report_handler(compute_agreement))
