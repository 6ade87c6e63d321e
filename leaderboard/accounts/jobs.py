"""The job that sends a mail."""

from leaderboard.accounts import delivery
from leaderboard.jobs.handlers import Handler
from leaderboard.jobs.performing import register
from leaderboard.models import Job

register(Job.Kind.MAIL, Handler(delivery.deliver))
