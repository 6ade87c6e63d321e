"""Test the pairs that a board shows, from their stored resamples, each pair once.

A page does a few quick tests itself. Any more are a worker's job, which stores them.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import batched

import numpy as np
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from leaderboard.errors import PendingError
from leaderboard.jobs import reports
from leaderboard.models import Job, Queue, TaskVersion, TestedPairs
from leaderboard.models.packing import pack_ids, unpack_ids
from leaderboard.policy.viewers import Patience, Viewer
from leaderboard.results.pair_tables import PairTable
from leaderboard.results.testers import BoardKey, tester_of
from leaderboard.tasks.loading import procedure_of
from leaderboard.tasks.subsets import subset_facts
from scoring.arrays import Array
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.registry import look_up
from scoring.significance.pairs import PAIR

# A cell is one number of one pair's test. A core does about a hundred million in a second.
_CELLS_FOR_A_PAGE = 40_000_000
_CELLS_FOR_THE_INTERACTIVE_QUEUE = 2_000_000_000
# How many numbers of the scores are held at once.
_CELLS_HELD = 5_000_000
# How much longer, and larger, any other test is than the bootstrap.
_TIMES_THE_BOOTSTRAP = 50
_STORED_EVERY = timedelta(seconds=2)


def cells_of_a_pair(version: TaskVersion) -> int:
    """Roughly how much work and memory one pair of the version takes, apart from any swaps."""
    procedure = procedure_of(version.spec)
    trials = procedure.trials if procedure.test == "randomization" else 0
    cells = procedure.resamples + trials + int(version.facts["segments"])
    return cells if procedure.test == "bootstrap" else cells * _TIMES_THE_BOOTSTRAP


def _cells_to_complete(table: PairTable, board: BoardKey) -> int:
    """Roughly how much work the table's missing pairs are."""
    version = board.version
    cells = table.count_missing * cells_of_a_pair(version)
    procedure = procedure_of(version.spec)
    if procedure.test != "randomization" or not cells:
        return cells
    # Each trial goes through all segments: for each score if the metric adds up, else each pair.
    metric, _ = look_up(board.metric, version.spec["kind"])
    passes = len(table.ids) if issubclass(metric, AdditiveMetric) else table.count_missing
    return cells + passes * procedure.trials * subset_facts(version)[board.subset].segments


def complete(table: PairTable, board: BoardKey, viewer: Viewer) -> None:
    """Fill in the table's missing pairs. Raises `PendingError` if that is left to a job."""
    add_stored(table, board)
    if viewer.patience is Patience.WORKER:
        return test_and_store(table, board, viewer.now + _longest_turn())
    cells = _cells_to_complete(table, board)
    if cells > _CELLS_FOR_A_PAGE:
        request = reports.Request(
            Job.Kind.TESTS,
            board.version,
            {"subset": board.subset, "metric": board.metric, "scores": table.scores.tolist()},
            Queue.INTERACTIVE if cells <= _CELLS_FOR_THE_INTERACTIVE_QUEUE else Queue.BULK,
        )
        reports.await_jobs([request], viewer.patience)
        add_stored(table, board)
    for score, rivals, pairs in _test_missing(table, board):
        table.add(score, rivals, pairs)


def _longest_turn() -> timedelta:
    """How long a job goes on testing. It then starts again, well before its time limit."""
    return timedelta(seconds=settings.RUN_SECONDS / 2)


def add_stored(table: PairTable, board: BoardKey) -> None:
    """Add the missing pairs that a worker has stored."""
    if scores := table.ids[table.missing.any(axis=1)].tolist():
        stored = TestedPairs.objects.filter(score__in=scores, test=board.test)
        for score, rivals, pairs in stored.values_list("score", "rivals", "pairs"):
            table.add(score, unpack_ids(rivals), np.frombuffer(pairs, PAIR))


def test_and_store(table: PairTable, board: BoardKey, until: datetime) -> None:
    """Test the missing pairs, storing them on the way. Raises `PendingError` when time is up."""
    unsaved: list[TestedPairs] = []
    stored_at = timezone.now()
    for score, rivals, pairs in _test_missing(table, board):
        table.add(score, rivals, pairs)
        unsaved.append(
            TestedPairs(
                score_id=score, test=board.test, rivals=pack_ids(rivals), pairs=pairs.tobytes()
            )
        )
        if timezone.now() - stored_at > _STORED_EVERY:
            _store(unsaved)
            unsaved, stored_at = [], timezone.now()
            if stored_at > until:
                raise PendingError
    _store(unsaved)


def _store(rows: list[TestedPairs]) -> None:
    if rows:
        # If their scores were removed meanwhile, nobody needs them.
        with suppress(IntegrityError), transaction.atomic():
            TestedPairs.objects.bulk_create(rows)


def _test_missing(table: PairTable, board: BoardKey) -> Iterator[tuple[int, Array, Array]]:
    """Each score that lacks pairs, with some of its rivals and their pairs."""
    missing = table.missing.copy()
    if not missing.any():
        return
    tester = tester_of(board)
    block = max(1, _CELLS_HELD // cells_of_a_pair(board.version))
    for rows in batched(np.flatnonzero(missing.any(axis=1)).tolist(), block, strict=False):
        ours = tester.read(table.ids[list(rows)].tolist())
        wanted = np.flatnonzero(missing[list(rows)].any(axis=0)).tolist()
        for columns in batched(wanted, block, strict=False):
            ids = table.ids[list(columns)]
            others = tester.read([each for each in ids.tolist() if each not in ours])
            samples = [ours.get(each) or others[each] for each in ids.tolist()]
            for row in rows:
                score = int(table.ids[row])
                chosen = np.flatnonzero(missing[row, columns])
                if len(chosen):
                    rivals = [samples[at] for at in chosen.tolist()]
                    yield score, ids[chosen], tester.test(ours[score], rivals)
