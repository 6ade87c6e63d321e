"""Score one submission, and test it against those scored before, from their stored resamples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from django.db.models import QuerySet

from leaderboard.models import Run, Score, Statistics, Submission, TaskVersion
from leaderboard.packing import (
    Blob,
    pack_counts,
    pack_floats,
    require_format,
    unpack_counts,
    unpack_floats,
)
from leaderboard.queries.testsets import Materials, materials
from leaderboard.services import queue, versions
from leaderboard.work import resemblance
from scoring.arrays import Array, optional
from scoring.significance.pairs import PAIR, against
from scoring.significance.samples import Rivals, Sample, measure

# How many numbers of the earlier runs are held at once.
_CELLS_AT_ONCE = 5_000_000
_Key = tuple[str, str]


class _OvertakenError(Exception):
    """Another run of the version finished in the meantime."""


def score(run: Run) -> None:
    version, submission = run.version, run.submission
    assert version is not None
    assert submission is not None
    loaded = materials(version.spec)
    lines = loaded.output(submission).lines
    whole, explanations = loaded.scorer().explain(lines)
    singles = {view.reference for view in loaded.views.values()} - {""}
    scores = {"": whole} | {name: loaded.scorer(name).score(lines) for name in sorted(singles)}
    samples: dict[_Key, Sample] = {}
    for view in loaded.views.values():
        scored = scores[view.reference]
        measured = measure(
            loaded.design(view), [(each.metric, each.statistics) for each in scored.values()]
        )
        samples |= {(view.key, spec): sample for spec, sample in zip(scored, measured, strict=True)}
    statistics = [
        Statistics(
            run=run,
            metric=spec,
            reference=reference,
            signature=each.signature,
            rows=pack_counts(each.statistics),
            segments=pack_floats(each.segments),
        )
        for reference, scored in scores.items()
        for spec, each in scored.items()
    ]
    sketch = resemblance.sketch(lines)
    result = {"explanations": list(map(asdict, explanations))}

    pairs = {key: np.zeros(0, PAIR) for key in samples}
    tested = 0
    while True:
        position = TaskVersion.objects.values_list("scored", flat=True).get(pk=version.pk)
        for key, more in _pairs_with(version, loaded, samples, range(tested, position)).items():
            pairs[key] = np.concatenate([pairs[key], more])
        tested = position
        lookalike = resemblance.closest(version, submission, sketch)
        rows = [_stored(run, key, sample, pairs[key]) for key, sample in samples.items()]
        try:
            with queue.finishing(run, result=result, sketch=sketch, **lookalike):
                if not TaskVersion.objects.filter(pk=version.pk, scored=position).update(
                    scored=position + 1
                ):
                    raise _OvertakenError
                Run.objects.filter(pk=run.pk).update(position=position)
                Statistics.objects.bulk_create(statistics)
                Score.objects.bulk_create(rows)
                Submission.objects.filter(pk=submission.pk, refunded=True).update(refunded=False)
                versions.publish_if_ready(run.task)
            return
        except _OvertakenError:
            continue


def _stored(run: Run, key: _Key, sample: Sample, pairs: Array) -> Score:
    low, high = map(optional, sample.interval)
    return Score(
        run=run,
        view=key[0],
        metric=key[1],
        value=optional(sample.value),
        low=low,
        high=high,
        resamples=pack_floats(sample.resamples),
        pairs=pairs.tobytes(),
    )


def _pairs_with(
    version: TaskVersion, loaded: Materials, samples: dict[_Key, Sample], positions: range
) -> dict[_Key, Array]:
    """A pair for each position. One whose run was deleted is never read."""
    pairs = {key: np.zeros(len(positions), PAIR) for key in samples}
    earlier = version.runs.filter(position__gte=positions.start, position__lt=positions.stop)
    found = iter(
        earlier.order_by("position").values_list("id", "position", "format") if positions else ()
    )
    procedure = loaded.procedure
    cells = (
        len(samples) * procedure.resamples + 3 * len(version.spec["metrics"]) * loaded.test_set.size
    )
    cells *= 1 if procedure.test == "bootstrap" else 20
    while batch := list(islice(found, max(1, _CELLS_AT_ONCE // cells))):
        for _, _, stored in batch:
            require_format(stored)
        places = {
            run: position - positions.start for run, position, _ in batch if position is not None
        }
        runs = sorted(places)
        at = [places[run] for run in runs]
        for key, rivals in _rivals(loaded, samples, runs):
            pairs[key][at] = against(samples[key], rivals, procedure.test)
    return pairs


def _rivals(
    loaded: Materials, samples: dict[_Key, Sample], runs: list[int]
) -> Iterator[tuple[_Key, Rivals]]:
    """`runs` are in order of id, and so are the rows."""
    wanted = ("segments",) if loaded.procedure.test == "bootstrap" else ("segments", "rows")
    statistics = _gathered(Statistics.objects.filter(run__in=runs), "reference", *wanted)
    scores = _gathered(Score.objects.filter(run__in=runs), "view", "value", "resamples")
    for (view, spec), (values, resamples) in scores.items():
        ours = samples[view, spec]
        segments, *rows = statistics[loaded.views[view].reference, spec]
        shown = np.ascontiguousarray(_stacked(segments)[:, ours.design.rows])
        stacked = np.array(values, float), _stacked(resamples), shown
        yield (
            (view, spec),
            Rivals(*stacked, partial(_sample, ours, stacked, rows[0] if rows else ())),
        )


def _gathered(rows: QuerySet[Any], part: str, *fields: str) -> dict[_Key, list[Sequence[Any]]]:
    """The fields' columns for each part and metric. The database is slow to sort large rows."""
    found = defaultdict(list)
    for row in sorted(rows.values_list("run", part, "metric", *fields), key=itemgetter(0)):
        found[row[1:3]].append(row[3:])
    return {key: list(zip(*each, strict=True)) for key, each in found.items()}


def _stacked(blobs: Sequence[Blob]) -> Array:
    return unpack_floats(b"".join(blobs)).reshape(len(blobs), -1)


def _sample(
    ours: Sample, stacked: tuple[Array, Array, Array], rows: Sequence[Blob], at: int
) -> Sample:
    value, resamples, segments = (each[at] for each in stacked)
    statistics = unpack_counts(rows[at])[ours.design.rows]
    return Sample(ours.metric, ours.design, value, resamples, segments, statistics)
