"""Submissions, for one viewer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.http import Http404

from leaderboard.models import Run, Score, Statistics, Submission
from leaderboard.models.packing import unpack_floats
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.boards import descriptions, visible_views
from leaderboard.submissions.entries import public_names, public_time, team_entries
from leaderboard.tasks.unsettled import version_materials
from scoring.arrays import Array, optional
from scoring.metrics.description import Description
from scoring.metrics.explanation import Breakdown, Curve, Explanation
from scoring.reports.table import Estimate

_STATUS = {"queued": "queued", "running": "scoring", "done": "scored", "failed": "failed"}


@dataclass
class SubmissionCard:
    key: str
    task: str
    task_title: str
    phase: str
    name: str
    team: str
    received: datetime
    status: str
    primary: bool
    constrained: bool
    system_type: str
    baseline: bool
    withdrawn: bool
    # Under an alias, `received` is the start of its day in AoE.
    has_exact_time: bool
    description: str = ""
    # Empty where the viewer may not see them.
    scores: dict[str, tuple[Description, Estimate]] = field(default_factory=dict)
    # For the team and the organizers only.
    disqualified: str = ""
    message: str = ""
    file_name: str = ""
    warnings: list[str] = field(default_factory=list)
    # How its file was read, once it is scored.
    reading: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def is_pending(self) -> bool:
        return self.status in ("queued", "scoring")


def cards(tasks: Iterable[TaskAccess], submissions: Iterable[Submission]) -> list[SubmissionCard]:
    """`submissions` are ones that the viewer may know of, with their teams and phases loaded."""
    rows = list(submissions)
    used = {submission.task_id for submission in rows}
    by_id = {task.task.pk: task for task in tasks if task.task.pk in used}
    runs = Run.objects.filter(
        submission__in=rows, version__in=[each.version for each in by_id.values()]
    )
    stored_states = runs.values_list("submission", "status", "message", "result__reading")
    states = {row[0]: row[1:] for row in stored_states}
    visible = Q(pk__in=[])
    for task in by_id.values():
        view = next(iter(visible_views(task)))
        visible |= Q(
            run__version=task.version, view=view, run__submission__in=task.scored().values("pk")
        )
    figures: dict[int, dict[str, Any]] = {}
    stored = Score.objects.filter(visible, run__in=runs.values("pk"))
    for submission_id, metric, *found in stored.values_list(
        "run__submission", "metric", "value", "low", "high"
    ):
        figures.setdefault(submission_id, {})[metric] = found
    teams = {each.team_id for each in rows}
    entries = team_entries(by_id.values(), Submission.objects.filter(team__in=teams).not_failed())
    return [
        _card(
            by_id[each.task_id],
            each,
            *states.get(each.pk, ("queued", "", None)),
            figures.get(each.pk, {}),
            is_entry=each.pk in entries,
        )
        for each in rows
    ]


def newest_first(task: TaskAccess, submissions: QuerySet[Submission]) -> list[int]:
    """Their ids, in an order that says no more than the times that the viewer may know."""
    rows = submissions.values_list("pk", "key", "received", "team", "baseline")
    dated = (
        (public_time(task.access, received, team, baseline), key, pk)
        for pk, key, received, team, baseline in rows
    )
    return [pk for _, _, pk in sorted(dated, reverse=True)]


def _card(
    task: TaskAccess,
    submission: Submission,
    status: str,
    message: str,
    reading: list[tuple[str, str]] | None,
    figures: dict[str, Any],
    is_entry: bool,
) -> SubmissionCard:
    access, team = task.access, submission.team
    name, team_name = public_names(
        access, submission.key, submission.name, team.pk, team.name, team.alias, submission.baseline
    )
    phase = submission.phase or task.main_phase
    card = SubmissionCard(
        key=submission.key,
        task=task.task.slug,
        task_title=task.task.title,
        phase=phase.slug if phase else "",
        name=name,
        team=team_name,
        received=public_time(access, submission.received, team.pk, submission.baseline),
        status=_STATUS[status],
        primary=is_entry and (submission.primary or submission.picked is not None),
        constrained=submission.constrained,
        system_type=submission.system_type,
        baseline=submission.baseline,
        withdrawn=submission.withdrawn,
        has_exact_time=access.sees_names(team.pk, submission.baseline),
    )
    for spec, metric in descriptions(task.version).items() if figures else ():
        shown = shown_precision(task).scores(np.array(figures[spec], float), metric)
        value, low, high = map(optional, shown)
        card.scores[spec] = (
            metric,
            Estimate(value, None if low is None or high is None else (low, high)),
        )
    if access.sees_names(team.pk, submission.baseline):
        card.description = submission.description
    if access.is_insider(team.pk):
        card.disqualified, card.message = submission.disqualified, message
        card.file_name = submission.member or submission.file_name
        card.warnings, card.answers = submission.warnings, submission.answers
        card.reading = dict(reading or ())
    return card


def card(task: TaskAccess, submission: Submission) -> SubmissionCard:
    return cards([task], [submission])[0]


def _detailed_run(task: TaskAccess, submission: Submission) -> Run | None:
    if not task.sees_details or not task.scored().filter(pk=submission.pk).exists():
        return None
    return submission.runs.filter(version=task.version, status=Run.Status.DONE).first()


def explanations(task: TaskAccess, submission: Submission) -> list[Explanation] | None:
    """None where the viewer may not see them."""
    run = _detailed_run(task, submission)
    if run is None:
        return None
    return [(Curve if "x" in part else Breakdown)(**part) for part in run.result["explanations"]]


def segment_scores(task: TaskAccess, submission: Submission) -> dict[str, Array]:
    """In the order of the files, which may be a secret."""
    run = _detailed_run(task, submission)
    if run is None:
        raise Http404("Segment scores are not shown.")
    stored = dict(
        Statistics.objects.filter(run=run, reference="").values_list("metric", "segments")
    )
    return {spec: unpack_floats(stored[spec]) for spec in task.version.spec["metrics"]}


def scores_by_line(task: TaskAccess, submission: Submission) -> dict[str, Array]:
    """The segments' scores in the public order."""
    scores = segment_scores(task, submission)
    may_be_reordered = task.version.spec["kind"] != "translation"
    rows = (may_be_reordered and version_materials(task.version).public_order) or slice(None)
    return {spec: values[rows] for spec, values in scores.items()}
