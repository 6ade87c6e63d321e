"""Turn a task's judgment files into columns: scores, intervals and the tests of all pairs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from leaderboard.campaigns.changes import record
from leaderboard.jobs import queue
from leaderboard.judgments import matching as files
from leaderboard.judgments.importing import read_file
from leaderboard.models import ImportedScores, Job, JudgmentFile, Task, TaskVersion
from leaderboard.models.packing import pack
from leaderboard.policy.finding import as_organizer
from leaderboard.results.imported import HUMAN_PREFIX, outside_procedure, outside_rows
from leaderboard.tasks import versions
from leaderboard.tasks.loading import load_version
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.human import ranking
from scoring.human.outside import outside_metric, outside_score, outside_segments
from scoring.human.pooling import human_scores
from scoring.human.scores import HumanScores
from scoring.readers.judgments import Judgments
from scoring.significance.comparison import compare
from scoring.significance.pairs import UNTESTED_PAIR
from scoring.significance.ranking import UNTESTED

_HUMAN_FACTS = ("criterion", "kind", "on_lines", "standardized", "agreement", "judged_twice")
_HUMAN_ARRAYS = ("items", "matrix", "raw", "z", "judgments")


class _OutdatedError(Exception):
    """The task or its files changed while the columns were computed."""


def _inputs(task_id: int) -> list[object]:
    return [
        list(Task.objects.filter(pk=task_id).values_list(*Task.HUMAN_FIELDS)),
        list(TaskVersion.objects.filter(task=task_id).order_by("pk").values_list("key")),
        list(
            JudgmentFile.objects.filter(task=task_id)
            .exclude(applied={})
            .values_list("pk", "applied")
        ),
    ]


def rebuild(job: Job) -> None:
    """If the job names a file, that file is imported by the same commit."""
    if queue.gives_way(job, Job.objects.filter(task=job.task_id)):
        return
    while True:
        try:
            return _rebuild(job, _inputs(job.task_id or 0))
        except _OutdatedError:
            continue


def _rebuild(job: Job, inputs: list[object]) -> None:
    task = Task.objects.get(pk=job.task_id or 0)
    published = as_organizer(task).version
    rows = {row.pk: row for row in task.judgment_files.all()}
    new, replaced = rows.get(job.arguments.get("file")), []
    read: dict[tuple[int, int], Judgments] = {}

    def reading(row: JudgmentFile, version: TaskVersion, choices: dict[str, Any]) -> Judgments:
        if (row.pk, version.pk) not in read:
            queue.report_progress(job, 10, f"Reading {row.file_name}")
            test_set = load_settled(version).test_set
            read[row.pk, version.pk] = read_file(files.stored_file(row), choices, test_set)
        return read[row.pk, version.pk]

    if new:
        choices = job.arguments["choices"]
        judgments = reading(new, published, choices)
        queue.report_progress(job, 40, f"Matching {len(judgments.rows):,} judgments")
        names = files.resolve_names(task, judgments, choices["names"])
        files.require_scored_outputs(published, judgments, names)
        new.report = files.make_report(published, judgments, choices, names)
        new.applied = choices | {"names": names, "metrics": new.report["metrics"]}
        if job.arguments["replace"] or choices["holds"] != JudgmentFile.Holds.HUMAN:
            earlier = [row for row in rows.values() if row.applied and row is not new]
            replaced = [
                row.pk
                for row in earlier
                if set(row.applied["metrics"]) & set(new.applied["metrics"])
            ]
    active = [row for row in rows.values() if row.applied and row.pk not in replaced]

    def columns_of(version: TaskVersion) -> tuple[list[ImportedScores], set[str]]:
        """The new columns, and the metrics whose stored ones stay.

        Those of an unsettled file stay as they are published. A draft, which is reviewed, has
        what the file gives now, if it can be read.
        """
        loaded, kept = [], set()
        for row in active:
            if row.unsettled and version == published:
                kept.update(row.applied["metrics"])
                continue
            try:
                loaded.append((reading(row, version, row.applied), row.applied))
            except InputError:
                if not row.unsettled:
                    raise
                kept.update(row.applied["metrics"])
        queue.report_progress(job, 60, "Testing every pair of systems")
        return [each for each in _columns(task, version, loaded) if each.metric not in kept], kept

    current = task.versions.exclude(state=TaskVersion.State.RETIRED)
    rebuilt = {each: columns_of(each) for each in current if not _keeps_its_columns(each, job)}
    with queue.finishing(job):
        if _inputs(task.pk) != inputs or (
            new and not task.judgment_files.filter(pk=new.pk).exists()
        ):
            raise _OutdatedError
        if new:
            new.save(update_fields=["applied", "report"])
            task.judgment_files.filter(pk__in=replaced).delete()
            record(task.campaign_id, job.arguments["who"], "imported", new, f"into {task}")
        ImportedScores.objects.filter(version__task=task).exclude(
            version__in=list(current)
        ).delete()
        for version, (columns, kept) in rebuilt.items():
            version.imported.exclude(metric__in=kept).delete()
            ImportedScores.objects.bulk_create(columns)
        versions.publish_if_ready(task)


def _keeps_its_columns(version: TaskVersion, job: Job) -> bool:
    """Without its test set, or unasked before an upgrade has compared its files."""
    is_too_early = not version.is_reread and job.arguments.get("is_incidental")
    return bool(version.unsettled["test_set"] or is_too_early)


def _columns(
    task: Task, version: TaskVersion, loaded: list[tuple[Judgments, dict[str, Any]]]
) -> Iterator[ImportedScores]:
    human = []
    for judgments, applied in loaded:
        if applied["holds"] == JudgmentFile.Holds.HUMAN:
            human.append((judgments, files.system_keys(current_names(judgments, applied))))
        else:
            yield from _outside_columns(version, judgments, applied)
    for scores in human_scores(human, task.standardize) if human else ():
        yield _human_column(task, version, scores)


def current_names(judgments: Judgments, applied: dict[str, Any]) -> files.Names:
    """Read again for another version or release, a file may yield other systems than it did."""
    return {name: applied["names"].get(name) for name in judgments.rows.system.unique()}


def stored_systems(scores: HumanScores) -> list[int | str]:
    return [int(key[1:]) if key[0] == "#" else key[1:] for key in scores.systems]


def _human_column(task: Task, version: TaskVersion, scores: HumanScores) -> ImportedScores:
    test = ranking.choose_test(scores, task.human_test)
    pairs = ranking.human_pairs(scores, test, task.human_two_sided)
    facts = {
        "description": asdict(ranking.describe_scores(scores)),
        "method": "" if test else UNTESTED,
        "test": test,
        "units": len(scores.items),
        "two_sided": task.human_two_sided,
        "systems": stored_systems(scores),
        "human": {name: getattr(scores, name) for name in _HUMAN_FACTS},
    }
    return ImportedScores(
        version=version,
        metric=HUMAN_PREFIX + scores.criterion,
        is_human=True,
        facts=facts,
        results=pack(values=scores.values, intervals=ranking.mean_intervals(scores), pairs=pairs),
        segments=pack(**{name: getattr(scores, name) for name in _HUMAN_ARRAYS}),
    )


def _outside_columns(
    version: TaskVersion, judgments: Judgments, applied: dict[str, Any]
) -> Iterator[ImportedScores]:
    loaded, name = load_version(version.spec), applied["name"]
    segments = outside_segments(judgments, loaded.test_set.size)
    names = current_names(judgments, applied)
    matched = {found: segments[judged] for judged, found in names.items() if found}
    if not matched or len(matched) < sum(map(bool, names.values())):
        raise InputError("Match at least one name to a submission, and no two to the same one.")
    metric = outside_metric(name, applied["holds"] == JudgmentFile.Holds.HIGHER)
    scores = {str(found): {name: outside_score(metric, row)} for found, row in matched.items()}
    matrix, count = np.array(list(matched.values())), len(matched)
    facts = {"description": asdict(metric.describe()), "systems": list(matched), "method": ""}
    if judgments.kind == "system":
        untested = np.full((count, count), UNTESTED_PAIR)
        results = pack(values=matrix[:, 0], intervals=np.full((count, 2), np.nan), pairs=untested)
        facts["method"] = UNTESTED
        yield ImportedScores(
            version=version,
            metric=name,
            is_human=False,
            facts=facts,
            results=results,
            segments=pack(matrix=matrix),
        )
        return
    procedure = asdict(outside_procedure(loaded.procedure))
    for subset in loaded.subsets.values():
        if not subset.reference:
            rows = outside_rows(loaded, subset, matrix[0])
            found = compare(scores, loaded.test_set.documents, rows=rows, **procedure).rankings[
                name
            ]
            assert found.basis.units is not None
            yield ImportedScores(
                version=version,
                metric=name,
                subset=subset.key,
                is_human=False,
                facts=facts | {"units": asdict(found.basis.units)},
                results=pack(values=found.values, intervals=found.intervals, pairs=found.pairs),
                segments=b"" if subset.key else pack(matrix=matrix),
            )
