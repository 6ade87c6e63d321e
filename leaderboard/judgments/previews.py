"""Report how a file of judgments is read and matched, for an organizer to check."""

import re
from typing import Any

from django.conf import settings

from leaderboard.jobs import queue
from leaderboard.judgments.importing import read_file, stored_file
from leaderboard.judgments.matching import Names, resolve_names
from leaderboard.judgments.pooling import pool
from leaderboard.models import Job, JudgmentFile, TaskVersion
from leaderboard.policy.finding import as_organizer
from leaderboard.results.evidence import stored_scores
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.human.correlation import doubt_of_ids
from scoring.readers.files import File, single
from scoring.readers.header import HeaderRule
from scoring.readers.judgments import Judgments, read_headings
from scoring.readers.sheets import read_sheet


def _column_names(judgments: Judgments, choices: dict[str, Any]) -> list[str]:
    if choices["holds"] != JudgmentFile.Holds.HUMAN:
        return [choices["name"]]
    return [f"{HUMAN_PREFIX}{name}" for name in judgments.rows.criterion.unique()]


def make_report(
    version: TaskVersion, judgments: Judgments, choices: dict[str, Any], names: Names
) -> dict[str, Any]:
    """The contents of `JudgmentFile.report`."""
    counts = judgments.rows.system.value_counts()
    is_human = choices["holds"] == JudgmentFile.Holds.HUMAN
    notes = _doubts_of_ids(version, judgments, names) if is_human else []
    return {
        "kind": judgments.kind,
        "read": judgments.read,
        "used": len(judgments.rows),
        "reading": judgments.reading,
        "columns": judgments.columns,
        "headings": judgments.headings,
        "first_segment": judgments.first_segment,
        "metrics": _column_names(judgments, choices),
        "systems": [[name, pk, int(counts[name])] for name, pk in sorted(names.items())],
        "notes": notes,
    }


def _doubts_of_ids(version: TaskVersion, judgments: Judgments, names: Names) -> list[str]:
    """Why the file's segment ids seem not to be line numbers, each reason once."""
    stored = stored_scores(version, {pk for pk in names.values() if pk})
    doubts = []
    for criterion in pool([(judgments, names)]):
        metric_scores = {
            label: stored[system]
            for label, system in zip(criterion.scores.systems, criterion.systems, strict=True)
            if isinstance(system, int) and system in stored
        }
        doubt = doubt_of_ids(criterion.scores, metric_scores)
        if doubt and doubt not in doubts:
            doubts.append(doubt)
    return doubts


def _headings(file: File) -> list[str]:
    """Those to choose from after a refusal. A file that is no table has none."""
    try:
        return read_headings(file, settings.LIMITS)
    except InputError:
        return []


def _first_rows(file: File, headings: list[str]) -> list[list[Any]]:
    """The start of a table under the headings that its reader found, to choose columns by."""
    if not headings:
        return []
    has_header = not all(re.fullmatch(r"column \d+", heading) for heading in headings)
    try:
        member = single(file, settings.LIMITS)
        sheet = read_sheet(member, HeaderRule((), stated=has_header), settings.LIMITS)
    except InputError:
        return []
    return [[heading, cells] for heading, cells in sheet.first_rows().items()]


def preview(job: Job) -> None:
    """The job that reads a file and stores its report, or its refusal. It imports nothing."""
    row = JudgmentFile.objects.filter(pk=job.arguments["file"]).first()
    if row is None:
        return queue.finish(job)
    version = as_organizer(row.task).version
    choices = job.arguments["choices"]
    file = stored_file(row)
    queue.report_progress(job, 10, "Reading the file")
    try:
        judgments = read_file(file, choices, load_settled(version).test_set)
        queue.report_progress(job, 60, f"Matching {len(judgments.rows):,} judgments")
        names = resolve_names(row.task, judgments, choices["names"])
        report = make_report(version, judgments, choices, names)
    except InputError as error:
        report = {"problem": str(error), "headings": _headings(file)}
    report["first_rows"] = _first_rows(file, report["headings"])
    with queue.finishing(job):
        JudgmentFile.objects.filter(pk=row.pk, job=job).update(report=report)
