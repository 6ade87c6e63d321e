"""Score one submission, and test it against those scored before, from their stored resamples."""

from dataclasses import asdict

import numpy as np

from leaderboard.jobs import queue
from leaderboard.models import Job, Score, Statistics, Submission, TaskVersion
from leaderboard.models.packing import pack_counts, pack_floats
from leaderboard.policy.task_access import UNSETTLED_TEST_SET
from leaderboard.results import rereading, resemblance
from leaderboard.results.pairing import Key, pairs_with, tested_fields
from leaderboard.tasks import versions
from leaderboard.tasks.unsettled import load_settled
from scoring.arrays import Array, optional
from scoring.errors import InputError
from scoring.significance.pairs import PAIR
from scoring.significance.samples import Sample, measure


class _OvertakenError(Exception):
    """Another job of the version finished in the meantime."""


def score(job: Job) -> None:
    version, submission = job.version, job.submission
    assert version is not None
    assert submission is not None
    loaded = load_settled(version)
    if not version.is_reread and rereading.change_of_test_set(version):
        raise InputError(UNSETTLED_TEST_SET)
    output = loaded.output(submission)
    lines = output.lines
    whole, explanations = loaded.scorer().explain(lines)
    singles = {subset.reference for subset in loaded.subsets.values()} - {""}
    scores = {"": whole} | {name: loaded.scorer(name).score(lines) for name in sorted(singles)}
    samples: dict[Key, Sample] = {}
    for subset in loaded.subsets.values():
        scored = scores[subset.reference]
        measured = measure(
            loaded.design(subset), [(each.metric, each.statistics) for each in scored.values()]
        )
        samples |= {
            (subset.key, spec): sample for spec, sample in zip(scored, measured, strict=True)
        }
    statistics = [
        Statistics(
            job=job,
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
    result = {
        "explanations": list(map(asdict, explanations)),
        "reading": list(output.reading.details().items()),
    }

    pairs = {key: np.zeros(0, PAIR) for key in samples}
    tested = 0
    while True:
        position = TaskVersion.objects.values_list("scored", flat=True).get(pk=version.pk)
        for key, more in pairs_with(version, loaded, samples, range(tested, position)).items():
            pairs[key] = np.concatenate([pairs[key], more])
        tested = position
        lookalike = resemblance.closest(version, submission, sketch)
        rows = [_stored(job, key, sample, pairs[key]) for key, sample in samples.items()]
        try:
            with queue.finishing(job, result=result, sketch=sketch, **lookalike):
                if not TaskVersion.objects.filter(pk=version.pk, scored=position).update(
                    scored=position + 1
                ):
                    raise _OvertakenError
                Job.objects.filter(pk=job.pk).update(position=position)
                Statistics.objects.bulk_create(statistics)
                Score.objects.bulk_create(rows)
                Submission.objects.filter(pk=submission.pk, refunded=True).update(refunded=False)
                versions.publish_if_ready(job.task)
            return
        except _OvertakenError:
            continue


def _stored(job: Job, key: Key, sample: Sample, pairs: Array) -> Score:
    subset, spec = key
    value = optional(sample.value)
    return Score(job=job, subset=subset, metric=spec, value=value, **tested_fields(sample, pairs))
