"""The part of an upgrade that needs a task's files, which a migration cannot read."""

import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from leaderboard.jobs import queue
from leaderboard.judgments.rereading import changed_files, mark_unsettled
from leaderboard.models import (
    Job,
    JudgmentFile,
    Measurement,
    Output,
    SegmentStatistics,
    SubsetScore,
    Task,
    TaskVersion,
)
from leaderboard.models.packing import unpack_counts
from leaderboard.results import outputs, rereading
from leaderboard.results.imported import stored_columns
from leaderboard.results.measuring import measurement_key, score_fields
from leaderboard.results.testing_ahead import order_tests
from leaderboard.tasks import versions
from leaderboard.tasks.facts import has_current_tests, version_facts
from leaderboard.tasks.loading import LoadedVersion, load_version
from leaderboard.tasks.subsets import subset_facts
from scoring.errors import InputError
from scoring.metrics.contract import without_release
from scoring.metrics.scorer import Score
from scoring.readers.outputs import SystemOutput
from scoring.significance.samples import measure

# A large version is done in turns of this many seconds, so that none meets the time limit.
TURN = 20


def refresh(job: Job) -> None:
    """Bring a stored version's lines, intervals and facts up to date. Its scores stay."""
    version = job.version
    assert version is not None
    if "reread" not in job.arguments and (change := rereading.change_of_test_set(version)):
        version.facts["unsettled"] = {"test_set": change}
        changed = _changed_judgments(version)
        with queue.finishing(job):
            _store_facts(version, version.facts)
            mark_unsettled(changed)
        return
    loaded = load_version(version.spec)
    if not has_current_tests(version) and not _resample_for_a_turn(job, version, loaded):
        return queue.postpone(job, 0, "Working out the intervals again")
    if not _reread_for_a_turn(job, version, loaded):
        return queue.postpone(job, 0, "Reading the outputs again")
    facts = _current_facts(version, loaded) | {"unsettled": {"outputs": job.arguments["outputs"]}}
    changed = _changed_judgments(version)
    # Boards trust the stored intervals from this commit on.
    with queue.finishing(job):
        _store_facts(version, facts)
        mark_unsettled(changed)
        _order_what_follows(job, version)


def _current_facts(version: TaskVersion, loaded: LoadedVersion) -> dict[str, Any]:
    """Today's facts, but with the descriptions and designs that its scores are stored under."""
    facts = version_facts(loaded) | {"metrics": version.facts["metrics"]}
    for subset, stored in zip(facts["subsets"], version.facts["subsets"], strict=True):
        subset["design"] = stored["design"]
    return facts


def _order_what_follows(job: Job, version: TaskVersion) -> None:
    order_tests(job)
    task = Task.objects.get(pk=version.task_id)
    has_draft = task.versions.filter(state=TaskVersion.State.DRAFT).exists()
    if job.arguments.get("is_misjoined") and not has_draft:
        versions.revise(task, None, again=True)
    if not all(column.has_current_tests for column in stored_columns(version)):
        queue.enqueue(
            Job.Kind.JUDGMENTS,
            campaign_id=job.campaign_id,
            task=task,
            # Dated as this job is, so that an export which waited for it waits for that too.
            created=job.created,
            arguments={"is_incidental": True},
        )


def _changed_judgments(version: TaskVersion) -> dict[JudgmentFile, str]:
    """The files that are read differently now. A draft's columns are nobody's results yet."""
    is_published = version.state == TaskVersion.State.PUBLISHED
    return changed_files(version.task, version) if is_published else {}


def _store_facts(version: TaskVersion, facts: dict[str, Any]) -> None:
    TaskVersion.objects.filter(pk=version.pk).update(facts=facts)


def _remember(job: Job, **progress: Any) -> None:
    """Note how far the job has come, for its next turn."""
    job.arguments |= progress
    queue.held(job).update(arguments=job.arguments)


def _old_outputs(version: TaskVersion, after: int) -> list[Output]:
    """Those of an earlier release that are still to be done, oldest first."""
    waiting = version.outputs.filter(lines_digest="", pk__gt=after)
    return list(waiting.select_related("submission").defer("sketch").order_by("pk"))


def _reread_for_a_turn(job: Job, version: TaskVersion, loaded: LoadedVersion) -> bool:
    """Store each output's lines, or note why it is read differently. True once all are done."""
    causes = job.arguments.setdefault("outputs", {})
    until = time.monotonic() + TURN
    for output in _old_outputs(version, job.arguments.get("reread", 0)):
        try:
            aligned = loaded.output(output.submission)
            outcome = rereading.compare_with_scored(loaded, output, aligned)
        except InputError as refusal:
            causes[output.submission.key] = str(refusal)
        else:
            if outcome is rereading.Outcome.SAME:
                _adopt(version, loaded, output, aligned)
            else:
                causes[output.submission.key] = rereading.READ_DIFFERENTLY
            if outcome is rereading.Outcome.SAME_IN_GOLD_ORDER:
                job.arguments["is_misjoined"] = True
        if time.monotonic() >= until:
            _remember(job, reread=output.pk)
            return False
    return True


def _statistics_of(output: Output, reference: str) -> QuerySet[SegmentStatistics]:
    return SegmentStatistics.objects.filter(
        measurement__results__output=output, reference=reference
    )


def _adopt(
    version: TaskVersion, loaded: LoadedVersion, output: Output, aligned: SystemOutput
) -> None:
    """Store an old output's lines, and give its measurements the keys by which they are reused."""
    lines_digest = outputs.store_lines(aligned.all_lines)
    scorer = loaded.scorer()
    encoded = scorer.encode(aligned.lines)
    stored = _statistics_of(output, "").values_list(
        "measurement", "measurement__results__metric", "signature", "rows"
    )
    explanations, keys = {}, {}
    for measurement, spec, signature, rows in stored:
        metric = scorer.metrics[spec]
        # An earlier release kept one list for all metrics.
        parts = scorer.explain_one(spec, encoded, Score.of(metric, unpack_counts(rows)))
        explanations[measurement] = list(map(asdict, parts))
        if without_release(signature) == without_release(metric.signature):
            keys[measurement] = measurement_key(version, spec, lines_digest)
    with transaction.atomic():
        Output.objects.filter(pk=output.pk).update(lines_digest=lines_digest)
        for measurement, explained in explanations.items():
            Measurement.objects.filter(pk=measurement).update(explanations=explained)
        for measurement, key in keys.items():
            # Of two with the same content, the first is the one to be reused.
            with suppress(IntegrityError), transaction.atomic():
                Measurement.objects.filter(pk=measurement).update(key=key)


def _resample_for_a_turn(job: Job, version: TaskVersion, loaded: LoadedVersion) -> bool:
    """Give the subsets of few documents the jackknife's intervals. True once all are done.

    Doing an output twice changes nothing, and one that is scored meanwhile gets them by itself.
    """
    until = time.monotonic() + TURN
    for output in _old_outputs(version, job.arguments.get("resampled", 0)):
        for facts in subset_facts(version).values():
            design = loaded.design(loaded.subsets[facts.key])
            if not design.summary.are_few_documents:
                continue
            metrics = loaded.scorer(facts.reference).metrics
            stored = _statistics_of(output, facts.reference).values_list(
                "measurement", "measurement__results__metric", "rows"
            )
            scored = {each: (metrics[spec], unpack_counts(rows)) for each, spec, rows in stored}
            samples = measure(design, list(scored.values()))
            # With new rows, since a running backup takes a score that it has copied for final.
            with transaction.atomic():
                # Boards remember the scores' ids until their task's next revision.
                queue.lock_for(job)
                SubsetScore.objects.filter(measurement__in=scored, design=facts.design).delete()
                SubsetScore.objects.bulk_create(
                    SubsetScore(measurement_id=each, design=facts.design, **score_fields(sample))
                    for each, sample in zip(scored, samples, strict=True)
                )
        job.arguments["resampled"] = output.pk
        if time.monotonic() >= until:
            _remember(job)
            return False
    return True
