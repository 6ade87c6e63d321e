"""Test one job against those scored before it, from what is stored of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from django.db.models import QuerySet

from leaderboard.models import Score, Statistics, TaskVersion
from leaderboard.models.packing import (
    Blob,
    pack_floats,
    require_format,
    unpack_counts,
    unpack_floats,
)
from leaderboard.tasks.loading import LoadedVersion
from scoring.arrays import Array, optional
from scoring.significance.pairs import PAIR, against
from scoring.significance.samples import Rivals, Sample, measure

# How many numbers of the earlier jobs are held at once.
_CELLS_AT_ONCE = 5_000_000
# A subset and a metric.
Key = tuple[str, str]


def tested_fields(sample: Sample, pairs: Array) -> dict[str, Any]:
    """The fields of a `Score` that its tests fill. Jackknife replicates follow the resamples."""
    low, high = map(optional, sample.interval)
    return {
        "low": low,
        "high": high,
        "resamples": pack_floats(np.concatenate([sample.resamples, sample.replicates])),
        "pairs": pairs.tobytes(),
    }


def pairs_with(
    version: TaskVersion, loaded: LoadedVersion, samples: dict[Key, Sample], positions: range
) -> dict[Key, Array]:
    """A pair for each position. One whose job was deleted is never read."""
    pairs = {key: np.zeros(len(positions), PAIR) for key in samples}
    earlier = version.jobs.filter(position__gte=positions.start, position__lt=positions.stop)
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
            job: position - positions.start for job, position, _ in batch if position is not None
        }
        jobs = sorted(places)
        at = [places[job] for job in jobs]
        for key, rivals in _rivals(loaded, samples, jobs):
            pairs[key][at] = against(samples[key], rivals, procedure.test)
    return pairs


def _rivals(
    loaded: LoadedVersion, samples: dict[Key, Sample], jobs: list[int]
) -> Iterator[tuple[Key, Rivals]]:
    """`jobs` are in order of id, and so are the rows."""
    wanted = ("segments",) if loaded.procedure.test == "bootstrap" else ("segments", "rows")
    statistics = _gathered(Statistics.objects.filter(job__in=jobs), "reference", *wanted)
    stored = Score.objects.filter(job__in=jobs, subset__in={subset for subset, _ in samples})
    for (subset, spec), (values, blobs) in _gathered(
        stored, "subset", "value", "resamples"
    ).items():
        ours, reference = samples[subset, spec], loaded.subsets[subset].reference
        segments, *rows = statistics[reference, spec]
        shown = np.ascontiguousarray(_stacked(segments)[:, ours.design.rows])
        completed = [
            _with_replicates(blob, ours, job, reference, spec)
            for job, blob in zip(jobs, blobs, strict=True)
        ]
        resamples, replicates = np.hsplit(_stacked(completed), [len(ours.resamples)])
        stacked = np.array(values, float), resamples, replicates, shown
        yield (
            (subset, spec),
            Rivals(*stacked, partial(_sample, ours, stacked, rows[0] if rows else ())),
        )


def _with_replicates(blob: Blob, ours: Sample, job: int, reference: str, spec: str) -> Blob:
    """Add the jackknife's replicates to a first release's resamples, which have none."""
    if len(blob) == ours.resamples.nbytes + ours.replicates.nbytes:
        return blob
    stored = Statistics.objects.values_list("rows", flat=True)
    rows = unpack_counts(stored.get(job=job, reference=reference, metric=spec))
    (theirs,) = measure(ours.design, [(ours.metric, rows)])
    return bytes(blob) + pack_floats(theirs.replicates)


def _gathered(rows: QuerySet[Any], part: str, *fields: str) -> dict[Key, list[Sequence[Any]]]:
    """The fields' columns for each part and metric. The database is slow to sort large rows."""
    found = defaultdict(list)
    for row in sorted(rows.values_list("job", part, "metric", *fields), key=itemgetter(0)):
        found[row[1:3]].append(row[3:])
    return {key: list(zip(*each, strict=True)) for key, each in found.items()}


def _stacked(blobs: Sequence[Blob]) -> Array:
    return unpack_floats(b"".join(blobs)).reshape(len(blobs), -1)


def _sample(ours: Sample, stacked: Sequence[Array], rows: Sequence[Blob], at: int) -> Sample:
    value, resamples, replicates, segments = (each[at] for each in stacked)
    statistics = unpack_counts(rows[at])[ours.design.rows]
    return Sample(ours.metric, ours.design, value, resamples, replicates, segments, statistics)
