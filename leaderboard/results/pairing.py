"""Test the pairs that a board shows, from their stored resamples, each pair once.

A page does a few quick tests itself. Any more are a worker's job, which stores them.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import batched
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from leaderboard.errors import PendingError
from leaderboard.jobs import reports
from leaderboard.models import Job, Queue, SubsetScore, TaskVersion, TestedPairs
from leaderboard.models.packing import pack_ids, unpack_counts, unpack_floats, unpack_ids
from leaderboard.policy.viewers import Patience, Viewer
from leaderboard.results.pair_tables import PairTable
from leaderboard.tasks.loading import LoadedVersion, procedure_of
from leaderboard.tasks.subsets import subset_facts
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array
from scoring.significance.pairs import PAIR, against
from scoring.significance.samples import Rivals, Sample

# A cell is one number of one pair's test. A core does about a hundred million in a second.
_CELLS_FOR_A_PAGE = 40_000_000
_CELLS_FOR_THE_INTERACTIVE_QUEUE = 2_000_000_000
# How many numbers of the scores are held at once.
_CELLS_HELD = 5_000_000
# How much longer, and larger, any other test is than the bootstrap.
_TIMES_THE_BOOTSTRAP = 50
_STORED_EVERY = timedelta(seconds=2)


class BoardKey(NamedTuple):
    """One metric on one subset of a version."""

    version: TaskVersion
    subset: str
    metric: str

    @property
    def test(self) -> str:
        """All that its pairs depend on, beside the two scores."""
        procedure = procedure_of(self.version.spec)
        is_counted = procedure.test == "randomization"
        return f"{procedure.test} {procedure.trials}" if is_counted else procedure.test


def cells_of_a_pair(version: TaskVersion) -> int:
    """Roughly how much work it is to test one pair of the version."""
    procedure = procedure_of(version.spec)
    trials = procedure.trials if procedure.test == "randomization" else 0
    cells = procedure.resamples + trials + int(version.facts["segments"])
    return cells if procedure.test == "bootstrap" else cells * _TIMES_THE_BOOTSTRAP


def complete(table: PairTable, board: BoardKey, viewer: Viewer) -> None:
    """Fill in the table's missing pairs. Raises `PendingError` if that is left to a job."""
    add_stored(table, board)
    if viewer.patience is Patience.WORKER:
        return test_and_store(table, board, viewer.now + _longest_turn())
    cells = table.count_missing * cells_of_a_pair(board.version)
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
    loaded = load_settled(board.version)
    block = max(1, _CELLS_HELD // cells_of_a_pair(board.version))
    for rows in batched(np.flatnonzero(missing.any(axis=1)).tolist(), block, strict=False):
        ours = _samples(loaded, board, table.ids[list(rows)].tolist())
        wanted = np.flatnonzero(missing[list(rows)].any(axis=0)).tolist()
        for columns in batched(wanted, block, strict=False):
            ids = table.ids[list(columns)]
            others = _samples(loaded, board, [each for each in ids.tolist() if each not in ours])
            samples = [ours.get(each) or others[each] for each in ids.tolist()]
            for row in rows:
                score = int(table.ids[row])
                chosen = np.flatnonzero(missing[row, columns])
                if len(chosen):
                    rivals = Rivals.of([samples[at] for at in chosen.tolist()])
                    yield score, ids[chosen], against(ours[score], rivals, loaded.procedure.test)


def _samples(loaded: LoadedVersion, board: BoardKey, scores: list[int]) -> dict[int, Sample]:
    """The scores with these ids, as the tests take them."""
    reference = subset_facts(board.version)[board.subset].reference
    design = loaded.design(loaded.subsets[board.subset])
    metric = loaded.scorer(reference).metrics[board.metric]
    stored = SubsetScore.objects.filter(
        pk__in=scores, measurement__statistics__reference=reference
    ).values_list("id", "value", "resamples", "measurement__statistics__segments")
    # The bootstrap needs no statistics, which are the largest part.
    statistics = {} if loaded.procedure.test == "bootstrap" else _statistics(scores, reference)
    samples = {}
    for score, value, resampled, segments in stored:
        resamples, replicates = np.split(unpack_floats(resampled), [loaded.procedure.resamples])
        samples[score] = Sample(
            metric=metric,
            design=design,
            value=np.nan if value is None else value,
            resamples=resamples,
            replicates=replicates,
            segments=unpack_floats(segments)[design.rows],
            statistics=statistics[score][design.rows] if statistics else np.empty(0),
        )
    return samples


def _statistics(scores: list[int], reference: str) -> dict[int, Array]:
    stored = SubsetScore.objects.filter(pk__in=scores, measurement__statistics__reference=reference)
    blobs = stored.values_list("id", "measurement__statistics__rows")
    return {score: unpack_counts(blob) for score, blob in blobs}
