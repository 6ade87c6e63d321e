"""The part of an upgrade that needs a task's files, which a migration cannot read."""

import time
from typing import Any

from django.db import transaction

from leaderboard.jobs import queue
from leaderboard.judgments.rereading import changed_files, mark_unsettled
from leaderboard.models import Job, JudgmentFile, Score, Statistics, Task, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.results import rereading
from leaderboard.results.imported import stored_columns
from leaderboard.results.pairing import Key, pairs_with, tested_fields
from leaderboard.tasks import versions
from leaderboard.tasks.facts import has_current_tests, version_facts
from leaderboard.tasks.loading import LoadedVersion, load_version
from leaderboard.tasks.subsets import Subset
from scoring.errors import InputError
from scoring.significance.samples import Sample, measure

# A large version is done in turns of this many seconds, so that none meets the time limit.
TURN = 20


def refresh(job: Job) -> None:
    """Bring a stored version's tests and facts up to date. Scores and signatures stay."""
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
    if not has_current_tests(version) and not _retest_for_a_turn(job, version, loaded):
        queue.postpone(job, 0, "Testing the pairs again")
        return
    if not _reread_for_a_turn(job, version, loaded):
        queue.postpone(job, 0, "Reading the outputs again")
        return
    task = Task.objects.get(pk=version.task_id)
    unsettled, changed = {"outputs": job.arguments["outputs"]}, _changed_judgments(version)
    facts = version_facts(loaded) | {"metrics": version.facts["metrics"], "unsettled": unsettled}
    # Boards trust the stored tests from this commit on.
    with queue.finishing(job):
        _store_facts(version, facts)
        mark_unsettled(changed)
        has_draft = task.versions.filter(state=TaskVersion.State.DRAFT).exists()
        if job.arguments.get("is_misjoined") and not has_draft:
            versions.revise(task, None, again=True)
        if not all(column.has_current_tests for column in stored_columns(version)):
            # Dated as this job is, so that an export which waited for it waits for that too.
            queue.enqueue(
                Job.Kind.JUDGMENTS,
                campaign_id=job.campaign_id,
                task=job.task,
                created=job.created,
                arguments={"is_incidental": True},
            )


def _changed_judgments(version: TaskVersion) -> dict[JudgmentFile, str]:
    """A draft's columns are nobody's results yet."""
    is_published = version.state == TaskVersion.State.PUBLISHED
    return changed_files(version.task, version) if is_published else {}


def _store_facts(version: TaskVersion, facts: dict[str, Any]) -> None:
    TaskVersion.objects.filter(pk=version.pk).update(facts=facts)


def _remember(job: Job, **progress: Any) -> None:
    """Note how far the job has come, for its next turn."""
    job.arguments |= progress
    queue.held(job).update(arguments=job.arguments)


def _reread_for_a_turn(job: Job, version: TaskVersion, loaded: LoadedVersion) -> bool:
    """Find the outputs that are now refused or read differently. Returns whether all are done."""
    causes = job.arguments.setdefault("outputs", {})
    until = time.monotonic() + TURN
    for scored in rereading.scored_jobs(version, job.arguments.get("reread", 0)):
        assert scored.submission is not None
        assert scored.position is not None
        try:
            outcome = rereading.reread(loaded, scored)
            if outcome is not rereading.Outcome.SAME:
                causes[scored.submission.key] = rereading.READ_DIFFERENTLY
            if outcome is rereading.Outcome.SAME_IN_GOLD_ORDER:
                job.arguments["is_misjoined"] = True
        except InputError as refusal:
            causes[scored.submission.key] = str(refusal)
        if time.monotonic() >= until:
            _remember(job, reread=scored.position + 1)
            return False
    return True


def _retest_for_a_turn(job: Job, version: TaskVersion, loaded: LoadedVersion) -> bool:
    """Test the subsets of few documents again, oldest job first. Returns whether all are done.

    Doing one twice changes nothing, and an upload scored meanwhile gets the new tests by itself.
    """
    subsets = [
        subset
        for subset in loaded.subsets.values()
        if loaded.design(subset).summary.are_few_documents
    ]
    waiting = version.jobs.filter(position__gte=job.arguments.get("position", 0))
    until = time.monotonic() + TURN
    for scored, position in waiting.order_by("position").values_list("pk", "position"):
        assert position is not None
        if samples := _stored_samples(scored, loaded, subsets):
            pairs = pairs_with(version, loaded, samples, range(position))
            with transaction.atomic():
                for (subset, spec), sample in samples.items():
                    _replace_score(scored, subset, spec, tested_fields(sample, pairs[subset, spec]))
        if time.monotonic() >= until:
            _remember(job, position=position + 1)
            return False
    _remember(job, position=version.scored)
    return True


def _replace_score(job: int, subset: str, spec: str, changes: dict[str, Any]) -> None:
    """With a new row, since a running backup takes a score that it has copied for final."""
    stored = Score.objects.filter(job=job, subset=subset, metric=spec)
    kept = stored.values("job_id", "subset", "metric", "value", "resamples").get()
    stored.delete()
    Score.objects.create(**{**kept, **changes})


def _stored_samples(job: int, loaded: LoadedVersion, subsets: list[Subset]) -> dict[Key, Sample]:
    stored = Statistics.objects.filter(
        job=job, reference__in={subset.reference for subset in subsets}
    )
    blobs = list(stored.order_by("id").values_list("reference", "metric", "rows"))
    samples: dict[Key, Sample] = {}
    for subset in subsets if blobs else ():
        metrics = loaded.scorer(subset.reference).metrics
        rows = {spec: blob for reference, spec, blob in blobs if reference == subset.reference}
        measured = measure(
            loaded.design(subset), [(metrics[spec], unpack_counts(rows[spec])) for spec in rows]
        )
        samples |= {(subset.key, spec): each for spec, each in zip(rows, measured, strict=True)}
    return samples
