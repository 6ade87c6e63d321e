"""Move what each scoring job held into outputs and results, and put the jobs on their queues."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

PAIR_BYTES = np.dtype((np.void, 25))
UPLOAD, AWAITED, BULK = range(3)


class Tables:
    """Each model's rows, as in `tables.Job`."""

    def __init__(self, apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        self.apps, self.alias = apps, editor.connection.alias

    def __getattr__(self, name: str) -> Any:
        return self.apps.get_model("leaderboard", name).objects.using(self.alias)


def assign_queues(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    jobs = Tables(apps, editor).Job
    # They are computed again when someone asks.
    jobs.filter(kind__in=("pair", "correlation")).delete()
    jobs.filter(priority=UPLOAD).update(queue="uploads")
    jobs.filter(kind="preview").update(queue="interactive")
    jobs.filter(kind="mail").update(queue="mail")
    jobs.filter(priority=AWAITED).update(priority=0)
    jobs.filter(priority=BULK).update(priority=3)
    jobs.update(slot=None)


def move_results(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """A retired version's results were never shown, and stay behind."""
    tables = Tables(apps, editor)
    for version in tables.TaskVersion.select_related("task"):
        version.facts["subsets"] = version.facts.pop("views")
        for subset in version.facts["subsets"]:
            # Its real design is in the test set's files, which a migration cannot read.
            subset["design"] = digest(version.key, subset["key"])[:32]
        version.save(update_fields=["facts"])
        if version.state != "retired":
            move_version(tables, version)
            order_upgrade(tables, version)
    tables.Job.filter(kind="score").update(outcome={})


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def move_version(tables: Tables, version: Any) -> None:
    designs = {subset["key"]: subset["design"] for subset in version.facts["subsets"]}
    test = version.spec["test"]
    if test == "randomization":
        test += f" {version.spec['samples'] or 10_000}"
    # For each subset and metric, the new scores' ids. A job's pairs are with those before it.
    earlier: dict[tuple[str, str], list[int]] = defaultdict(list)
    positions: list[int] = []
    for job in tables.Job.filter(version=version, position__isnull=False).order_by("position"):
        measurements = move_output(tables, version, job)
        old_scores = list(tables.Score.filter(run=job))
        new_scores = tables.SubsetScore.bulk_create(
            tables.SubsetScore.model(
                measurement=measurements[old.metric],
                design=designs[old.view],
                value=old.value,
                low=old.low,
                high=old.high,
                resamples=bytes(old.resamples),
            )
            for old in old_scores
        )
        tested = []
        for old, new in zip(old_scores, new_scores, strict=True):
            rivals = earlier[old.view, old.metric]
            if rivals:
                pairs = np.frombuffer(old.pairs, PAIR_BYTES)[positions].tobytes()
                ids = np.array(rivals, "<i8").tobytes()
                tested.append(
                    tables.TestedPairs.model(score=new, test=test, rivals=ids, pairs=pairs)
                )
            rivals.append(new.pk)
        tables.TestedPairs.bulk_create(tested)
        positions.append(job.position)
        # At once, so that SQLite can use their room for the next.
        tables.Score.filter(run=job).delete()
        tables.Statistics.filter(run=job).delete()


def move_output(tables: Tables, version: Any, job: Any) -> dict[str, Any]:
    """Make a job's output, with its results and statistics. Returns each metric's measurement."""
    output = tables.Output.create(
        version=version,
        submission_id=job.submission_id,
        format=job.format,
        reading=job.outcome.get("reading", []),
        resembles_id=job.resembles_id,
        resemblance=job.resemblance,
        sketch=bytes(job.sketch),
    )
    measurements = {}
    explanations = job.outcome["explanations"]
    for spec in version.spec["metrics"]:
        # The upgrade's job gives it the key of its content, and its own explanations.
        measurement = tables.Measurement.create(
            key=digest(version.key, job.pk, spec), explanations=explanations
        )
        tables.Result.create(output=output, metric=spec, status="done", measurement=measurement)
        measurements[spec], explanations = measurement, []
    tables.SegmentStatistics.bulk_create(
        tables.SegmentStatistics.model(
            measurement=measurements[old.metric],
            reference=old.reference,
            signature=old.signature,
            segments=bytes(old.segments),
            rows=bytes(old.rows),
        )
        for old in tables.Statistics.filter(run=job)
    )
    return measurements


def order_upgrade(tables: Tables, version: Any) -> None:
    """Have a worker store the version's lines. One that is under way starts again."""
    unfinished = tables.Job.filter(kind="upgrade", version=version).exclude(status="done")
    if not unfinished.update(status="queued", arguments={}, finished=None, message=""):
        task = version.task
        tables.Job.create(kind="upgrade", campaign_id=task.campaign_id, task=task, version=version)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0008_results_and_queues")]

    operations = [migrations.RunPython(assign_queues), migrations.RunPython(move_results)]
