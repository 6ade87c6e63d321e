"""The part of an upgrade that needs a task's files, which a migration cannot read."""

import time
from typing import Any

from django.db import transaction

from leaderboard.jobs import queue
from leaderboard.judgments.rereading import changed_files, mark_unsettled
from leaderboard.models import JudgmentFile, Run, Score, Statistics, Task, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.results import rereading
from leaderboard.results.imported import stored_columns
from leaderboard.results.pairing import Key, pairs_with, tested_fields
from leaderboard.tasks import versions
from leaderboard.tasks.facts import has_current_tests, version_facts
from leaderboard.tasks.loading import Materials, materials
from leaderboard.tasks.subsets import View
from scoring.errors import InputError
from scoring.significance.samples import Sample, measure

# A large version is done in turns of this many seconds, so that none meets the time limit.
TURN = 20


def refresh(run: Run) -> None:
    """Bring a stored version's tests and facts up to date. Scores and signatures stay."""
    version = run.version
    assert version is not None
    if "reread" not in run.arguments and (change := rereading.change_of_test_set(version)):
        version.facts["unsettled"] = {"test_set": change}
        changed = _changed_judgments(version)
        with queue.finishing(run):
            _store_facts(version, version.facts)
            mark_unsettled(changed)
        return
    loaded = materials(version.spec)
    if not has_current_tests(version) and not _retest_for_a_turn(run, version, loaded):
        queue.postpone(run, 0, "Testing the pairs again")
        return
    if not _reread_for_a_turn(run, version, loaded):
        queue.postpone(run, 0, "Reading the outputs again")
        return
    task = Task.objects.get(pk=version.task_id)
    unsettled, changed = {"outputs": run.arguments["outputs"]}, _changed_judgments(version)
    facts = version_facts(loaded) | {"metrics": version.facts["metrics"], "unsettled": unsettled}
    # Boards trust the stored tests from this commit on.
    with queue.finishing(run):
        _store_facts(version, facts)
        mark_unsettled(changed)
        has_draft = task.versions.filter(state=TaskVersion.State.DRAFT).exists()
        if run.arguments.get("is_misjoined") and not has_draft:
            versions.revise(task, None, again=True)
        if not all(column.has_current_tests for column in stored_columns(version)):
            # Dated as this run is, so that an export which waited for it waits for that too.
            queue.enqueue(
                Run.Kind.JUDGMENTS,
                campaign_id=run.campaign_id,
                task=run.task,
                created=run.created,
                arguments={"is_incidental": True},
            )


def _changed_judgments(version: TaskVersion) -> dict[JudgmentFile, str]:
    """A draft's columns are nobody's results yet."""
    is_published = version.state == TaskVersion.State.PUBLISHED
    return changed_files(version.task, version) if is_published else {}


def _store_facts(version: TaskVersion, facts: dict[str, Any]) -> None:
    TaskVersion.objects.filter(pk=version.pk).update(facts=facts)


def _remember(run: Run, **progress: Any) -> None:
    """Note how far the run has come, for its next turn."""
    run.arguments |= progress
    queue.held(run).update(arguments=run.arguments)


def _reread_for_a_turn(run: Run, version: TaskVersion, loaded: Materials) -> bool:
    """Find the outputs that are now refused or read differently. Returns whether all are done."""
    causes = run.arguments.setdefault("outputs", {})
    until = time.monotonic() + TURN
    for scored in rereading.scored_runs(version, run.arguments.get("reread", 0)):
        assert scored.submission is not None
        assert scored.position is not None
        try:
            outcome = rereading.reread(loaded, scored)
            if outcome is not rereading.Outcome.SAME:
                causes[scored.submission.key] = rereading.READ_DIFFERENTLY
            if outcome is rereading.Outcome.SAME_IN_GOLD_ORDER:
                run.arguments["is_misjoined"] = True
        except InputError as refusal:
            causes[scored.submission.key] = str(refusal)
        if time.monotonic() >= until:
            _remember(run, reread=scored.position + 1)
            return False
    return True


def _retest_for_a_turn(run: Run, version: TaskVersion, loaded: Materials) -> bool:
    """Test the views of few documents again, oldest run first. Returns whether all are done.

    Doing one twice changes nothing, and an upload scored meanwhile gets the new tests by itself.
    """
    views = [
        view for view in loaded.views.values() if loaded.design(view).summary.are_few_documents
    ]
    waiting = version.runs.filter(position__gte=run.arguments.get("position", 0))
    until = time.monotonic() + TURN
    for scored, position in waiting.order_by("position").values_list("pk", "position"):
        assert position is not None
        if samples := _stored_samples(scored, loaded, views):
            pairs = pairs_with(version, loaded, samples, range(position))
            with transaction.atomic():
                for (view, spec), sample in samples.items():
                    _replace_score(scored, view, spec, tested_fields(sample, pairs[view, spec]))
        if time.monotonic() >= until:
            _remember(run, position=position + 1)
            return False
    _remember(run, position=version.scored)
    return True


def _replace_score(run: int, view: str, spec: str, changes: dict[str, Any]) -> None:
    """With a new row, since a running backup takes a score that it has copied for final."""
    stored = Score.objects.filter(run=run, view=view, metric=spec)
    kept = stored.values("run_id", "view", "metric", "value", "resamples").get()
    stored.delete()
    Score.objects.create(**{**kept, **changes})


def _stored_samples(run: int, loaded: Materials, views: list[View]) -> dict[Key, Sample]:
    stored = Statistics.objects.filter(run=run, reference__in={view.reference for view in views})
    blobs = list(stored.order_by("id").values_list("reference", "metric", "rows"))
    samples: dict[Key, Sample] = {}
    for view in views if blobs else ():
        metrics = loaded.scorer(view.reference).metrics
        rows = {spec: blob for reference, spec, blob in blobs if reference == view.reference}
        measured = measure(
            loaded.design(view), [(metrics[spec], unpack_counts(rows[spec])) for spec in rows]
        )
        samples |= {(view.key, spec): each for spec, each in zip(rows, measured, strict=True)}
    return samples
