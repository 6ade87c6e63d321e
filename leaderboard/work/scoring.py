"""Score one submission, and test it against those scored before, from their stored resamples."""

from collections import defaultdict
from dataclasses import asdict
from itertools import islice

import numpy as np

from leaderboard.models import Run, Score, Statistics, Submission, TaskVersion
from leaderboard.packing import (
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
from scoring.significance.samples import Sample, measure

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
        for key, others in _earlier_samples(loaded, samples, list(places)).items():
            at = [places[run] for run in others]
            pairs[key][at] = against(samples[key], list(others.values()), procedure.test)
    return pairs


def _earlier_samples(
    loaded: Materials, samples: dict[_Key, Sample], runs: list[int]
) -> dict[_Key, dict[int, Sample]]:
    needs_rows = loaded.procedure.test != "bootstrap"
    stored = Statistics.objects.filter(run__in=runs).values_list(
        "run", "reference", "metric", "segments", *(["rows"] if needs_rows else [])
    )
    arrays = {
        (run, reference, spec): (unpack_floats(segments), *map(unpack_counts, rows))
        for run, reference, spec, segments, *rows in stored
    }
    others: dict[_Key, dict[int, Sample]] = defaultdict(dict)
    scores = Score.objects.filter(run__in=runs).values_list(
        "run", "view", "metric", "value", "resamples"
    )
    for run, view, spec, value, resamples in scores:
        ours = samples[view, spec]
        segments, *rows = (
            each[ours.design.rows] for each in arrays[run, loaded.views[view].reference, spec]
        )
        others[view, spec][run] = Sample(
            ours.metric,
            ours.design,
            np.nan if value is None else value,
            unpack_floats(resamples),
            segments,
            rows[0] if rows else segments,
        )
    return others
