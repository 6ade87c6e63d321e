"""Read one file of judgments, match its names, and report on it."""

import re
from typing import Any

from django.conf import settings

from leaderboard import storage
from leaderboard.jobs import queue
from leaderboard.judgments.importing import read_file
from leaderboard.models import Job, JudgmentFile, Phase, Task, TaskVersion
from leaderboard.models.submissions import SubmissionQuerySet
from leaderboard.policy.finding import as_organizer
from leaderboard.results.evidence import stored_scores
from leaderboard.results.imported import HUMAN_PREFIX
from leaderboard.results.outputs import scored_lines
from leaderboard.tasks.unsettled import load_settled
from scoring.errors import InputError
from scoring.human.correlation import doubt_of_ids
from scoring.human.names import match_names, short_names
from scoring.human.outside import require_scored_text
from scoring.human.pooling import human_scores
from scoring.readers.files import File, single
from scoring.readers.header import HeaderRule
from scoring.readers.judgments import Judgments, read_headings
from scoring.readers.sheets import read_sheet

Names = dict[str, int | None]


def stored_file(row: JudgmentFile) -> File:
    return File(row.file_name, storage.fetch(row.digest))


def resolve_names(task: Task, judgments: Judgments, corrections: Names) -> Names:
    """Each judged name's submission, or None.

    A name that one team used twice is its official entry; one that two teams used is none. A name
    that only a withdrawn or disqualified one has stays with it, and so off the ranking.
    """
    main, standing = as_organizer(task).main_phase, task.submissions.standing()
    known = _by_name(standing.not_failed(), main)
    taken = standing.values("name")
    known |= _by_name(task.submissions.exclude(name__in=taken), main)
    matches = match_names(judgments.rows.system.unique(), known)
    existing = set(task.submissions.values_list("pk", flat=True))
    names = {name: corrections.get(name, known.get(match or "")) for name, match in matches.items()}
    return {name: found if found in existing else None for name, found in names.items()}


def _by_name(submissions: SubmissionQuerySet, main: Phase | None) -> dict[str, int]:
    ascending = submissions.select_related("phase").by_precedence()
    rows = sorted(ascending, key=lambda each: each.phase in (None, main))
    last = {each.name: each for each in rows}
    shared = {each.name for each in rows if each.team_id != last[each.name].team_id}
    return {name: each.pk for name, each in last.items() if name not in shared}


def require_scored_outputs(version: TaskVersion, judgments: Judgments, names: Names) -> None:
    """Where a file quotes the texts that it scored, those must be the matched submissions'."""
    if judgments.translations is None:
        return
    submissions = version.task.submissions.in_bulk(filter(None, names.values()))
    for name, found in names.items():
        if found:
            require_scored_text(judgments, name, scored_lines(version, submissions[found]))


def system_keys(names: Names) -> dict[str, str]:
    """Pooling goes by text, so a submission is written #id and a bare name =name."""
    short = short_names(names)
    return {name: f"#{found}" if found else f"={short[name]}" for name, found in names.items()}


def column_names(judgments: Judgments, choices: dict[str, Any]) -> list[str]:
    if choices["holds"] != JudgmentFile.Holds.HUMAN:
        return [choices["name"]]
    return [f"{HUMAN_PREFIX}{name}" for name in judgments.rows.criterion.unique()]


def make_report(
    version: TaskVersion, judgments: Judgments, choices: dict[str, Any], names: Names
) -> dict[str, Any]:
    counts = judgments.rows.system.value_counts()
    notes = []
    if choices["holds"] == JudgmentFile.Holds.HUMAN:
        scores = stored_scores(version, {found for found in names.values() if found})
        by_key = {f"#{submission}": each for submission, each in scores.items()}
        criteria = human_scores([(judgments, system_keys(names))])
        notes = list(dict.fromkeys(filter(None, (doubt_of_ids(each, by_key) for each in criteria))))
    return {
        "kind": judgments.kind,
        "read": judgments.read,
        "used": len(judgments.rows),
        "reading": judgments.reading,
        "columns": judgments.columns,
        "headings": judgments.headings,
        "first_segment": judgments.first_segment,
        "metrics": column_names(judgments, choices),
        "systems": [[name, found, int(counts[name])] for name, found in sorted(names.items())],
        "notes": notes,
    }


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
    row = JudgmentFile.objects.filter(pk=job.arguments["file"]).first()
    if row is None:
        return queue.finish(job)
    version, choices = as_organizer(row.task).version, job.arguments["choices"]
    file = stored_file(row)
    queue.report_progress(job, 10, "Reading the file")
    try:
        judgments = read_file(file, choices, load_settled(version).test_set)
        queue.report_progress(job, 60, f"Matching {len(judgments.rows):,} judgments")
        report = make_report(
            version, judgments, choices, resolve_names(row.task, judgments, choices["names"])
        )
    except InputError as error:
        report = {"problem": str(error), "headings": _headings(file)}
    report["first_rows"] = _first_rows(file, report["headings"])
    with queue.finishing(job):
        JudgmentFile.objects.filter(pk=row.pk, job=job).update(report=report)
