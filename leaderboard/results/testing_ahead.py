"""The job that tests a board's pairs: those that a page asked for, or those that one soon will."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from leaderboard.errors import ConflictError, PendingError
from leaderboard.jobs import queue
from leaderboard.models import Job, Phase, Queue, TaskVersion
from leaderboard.policy.finding import as_organizer
from leaderboard.policy.task_access import PUBLIC_PART
from leaderboard.results import pairing
from leaderboard.results.boards import board
from leaderboard.results.columns.computed import ComputedColumn
from leaderboard.results.pair_tables import PairTable
from leaderboard.results.selection import Selection
from leaderboard.results.testers import BoardKey, needs_test_set
from leaderboard.tasks.subsets import SubsetFacts, subset_facts

# After so long, the job lets others have its worker.
TURN = timedelta(seconds=20)
# Where a pair has no more cells than this, pages test the pairs of so many uploads themselves.
_CELLS_OF_A_QUICK_PAIR = 10_000
_UPLOADS_LEFT_TO_PAGES = 10
# A board, and the ids of its rows' scores.
Wanted = tuple[BoardKey, list[int]]


def order_tests(scoring_job: Job) -> None:
    """Have a version's main boards tested after it got new results, unless that is queued."""
    assert scoring_job.version is not None
    if not scoring_job.version.spec["metrics"] or _can_wait(scoring_job):
        return
    queued = Job.objects.filter(status=Job.Status.QUEUED, queue=Queue.BULK, kind=Job.Kind.TESTS)
    if not queued.filter(version=scoring_job.version_id, key="").exists():
        queue.enqueue(
            Job.Kind.TESTS,
            Queue.BULK,
            priority=Job.Priority.LATER,
            campaign_id=scoring_job.campaign_id,
            task_id=scoring_job.task_id,
            version_id=scoring_job.version_id,
        )


def _can_wait(scoring_job: Job) -> bool:
    """Whether it is one of the uploads whose quick tests are stored together with a later one's."""
    version = scoring_job.version
    assert version is not None
    return (
        scoring_job.queue == Queue.UPLOADS
        and pairing.cells_of_a_pair(version) <= _CELLS_OF_A_QUICK_PAIR
        and not any(
            needs_test_set(version, each.referenced_part) for each in _main_subsets(version)
        )
        and version.outputs.count() % _UPLOADS_LEFT_TO_PAGES > 0
    )


def _main_subsets(version: TaskVersion) -> list[SubsetFacts]:
    """Those that a board may open with."""
    return [subset for key, subset in subset_facts(version).items() if key in ("", PUBLIC_PART)]


def run_tests(job: Job) -> None:
    """Test and store the pairs that the job names, or else those of its version's main boards."""
    assert job.version is not None
    until = timezone.now() + TURN
    try:
        for key, scores in _asked_for(job.version, job) or _main_boards(job.version):
            table = PairTable(np.array(scores, np.int64))
            pairing.add_stored(table, key)
            pairing.test_and_store(table, key, until)
    except PendingError:
        return queue.postpone(job, 0, "Testing pairs of systems.")
    except ConflictError:
        # The test set is unsettled, which the dashboard says already.
        pass
    queue.finish(job)


def _asked_for(version: TaskVersion, job: Job) -> list[Wanted]:
    if not (asked := job.arguments):
        return []
    return [(BoardKey(version, asked["subset"], asked["metric"]), asked["scores"])]


def _main_boards(version: TaskVersion) -> list[Wanted]:
    """Each metric of the boards that the phases open with."""
    if version.state == TaskVersion.State.RETIRED:
        return []
    access = as_organizer(version.task)
    phases: list[Phase | None] = [*access.phases] or [None]
    boards = [
        board(access, Selection(phase=phase.slug if phase else "", subset=subset.key), version)
        for phase in phases
        for subset in _main_subsets(version)
    ]
    return [
        (column.board_key, column.scores)
        for each in boards
        for column in each.columns.values()
        if isinstance(column, ComputedColumn) and not column.testing.is_outdated
    ]
