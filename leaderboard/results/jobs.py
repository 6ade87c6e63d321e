"""The jobs that score outputs, and test their pairs."""

from leaderboard.jobs.handlers import Handler
from leaderboard.jobs.performing import register
from leaderboard.jobs.reports import report_handler
from leaderboard.models import Job
from leaderboard.results import evaluating, testing_ahead
from leaderboard.results.pair_details import compute_pair_details

register(Job.Kind.SCORE, Handler(evaluating.score_submission, on_failure=evaluating.refund))
register(
    Job.Kind.METRIC,
    Handler(
        evaluating.score_on_one_metric,
        on_failure=evaluating.mark_result_failed,
        on_retry=evaluating.mark_result_waiting,
    ),
)
register(Job.Kind.TESTS, Handler(testing_ahead.run_tests))
register(Job.Kind.PAIR, report_handler(compute_pair_details))
