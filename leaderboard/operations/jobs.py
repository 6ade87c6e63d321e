"""The jobs that keep stored data in order."""

from leaderboard.jobs.handlers import Handler
from leaderboard.jobs.performing import register
from leaderboard.models import Job
from leaderboard.operations import tidying, upgrading

register(Job.Kind.UPGRADE, Handler(upgrading.refresh))
register(Job.Kind.TIDY, Handler(tidying.run))
