"""Submissions with their status and scores, as one viewer may know them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from leaderboard.models import Job, Output, Result, Submission
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.cells import Cell, read_cells
from leaderboard.submissions.entries import public_names, public_time, team_entries
from leaderboard.tasks.facts import descriptions
from leaderboard.tasks.subsets import opening_subset
from scoring.arrays import optional
from scoring.metrics.description import Description
from scoring.reports.table import Estimate

_STATUS = {"queued": "queued", "running": "scoring", "done": "scored", "failed": "failed"}


class ShownScore(NamedTuple):
    # With the result's own signature.
    metric: Description
    estimate: Estimate
    status: str
    # Why it has no value, if so.
    reason: str | None


@dataclass
class SubmissionCard:
    """What pages and the API show of one submission."""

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
    # False if its task only collects outputs.
    has_metrics: bool
    description: str = ""
    # Empty where the viewer may not see them.
    scores: dict[str, ShownScore] = field(default_factory=dict)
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

    @property
    def shown_status(self) -> str:
        """The status for people. To programs, one that has no metric to wait for is scored."""
        if self.has_metrics:
            return self.status
        return {"scoring": "reading", "scored": "accepted"}.get(self.status, self.status)

    @property
    def will_change(self) -> bool:
        """Whether it, or one of its slow metrics, is still to be scored."""
        statuses = {score.status for score in self.scores.values()}
        return self.is_pending or Result.Status.WAITING in statuses


def cards(tasks: Iterable[TaskAccess], submissions: Iterable[Submission]) -> list[SubmissionCard]:
    """A card for each submission, in a few queries however many they are.

    `submissions` are ones that the viewer may know of, with their teams and phases loaded.
    """
    rows = list(submissions)
    used = {submission.task_id for submission in rows}
    by_id = {access.task.pk: access for access in tasks if access.task.pk in used}
    versions = [access.version for access in by_id.values()]
    jobs = Job.objects.filter(kind=Job.Kind.SCORE, submission__in=rows, version__in=versions)
    states = {
        pk: (status, message)
        for pk, status, message in jobs.values_list("submission", "status", "message")
    }
    # After the jobs, so that each that is read as done has its output.
    outputs = Output.objects.filter(submission__in=rows, version__in=versions)
    readings = dict(outputs.values_list("submission", "reading"))
    cells = _visible_cells(by_id, outputs)
    teams = {submission.team_id for submission in rows}
    entries = team_entries(by_id.values(), Submission.objects.filter(team__in=teams).not_failed())
    made = []
    for submission in rows:
        status, message = states.get(submission.pk, (Job.Status.QUEUED, ""))
        made.append(
            _card(
                by_id[submission.task_id],
                submission,
                status=status,
                message=message,
                reading=readings.get(submission.pk),
                cells=cells.get(submission.pk, {}),
                is_entry=submission.pk in entries,
            )
        )
    return made


def _visible_cells(
    tasks: dict[int, TaskAccess], outputs: QuerySet[Output]
) -> dict[int, dict[str, Cell]]:
    """By submission and metric, the results that the viewer may see, on their first subset."""
    is_visible = Q(pk__in=[])
    designs = {}
    for access in tasks.values():
        is_visible |= Q(submission__in=access.scored().values("pk"))
        designs[access.version.pk] = opening_subset(access).design
    rows = list(outputs.filter(is_visible).values_list("pk", "version", "submission"))
    submission_of = {output: submission for output, _, submission in rows}
    stored = read_cells({output: designs[version] for output, version, _ in rows})
    cells: dict[int, dict[str, Cell]] = defaultdict(dict)
    for (output, spec), cell in stored.items():
        cells[submission_of[output]][spec] = cell
    return cells


def newest_first(access: TaskAccess, submissions: QuerySet[Submission]) -> list[int]:
    """Their ids, in an order that says no more than the times that the viewer may know."""
    rows = submissions.values_list("pk", "key", "received", "team", "baseline")
    dated = (
        (public_time(access.in_campaign, received, team, baseline), key, pk)
        for pk, key, received, team, baseline in rows
    )
    return [pk for _, _, pk in sorted(dated, reverse=True)]


def _card(
    access: TaskAccess,
    submission: Submission,
    status: str,
    message: str,
    reading: list[tuple[str, str]] | None,
    cells: dict[str, Cell],
    is_entry: bool,
) -> SubmissionCard:
    in_campaign = access.in_campaign
    team = submission.team
    name, team_name = public_names(
        in_campaign,
        key=submission.key,
        name=submission.name,
        team_id=team.pk,
        team=team.name,
        alias=team.alias,
        baseline=submission.baseline,
    )
    phase = submission.phase or access.main_phase
    sees_names = in_campaign.sees_names(team.pk, submission.baseline)
    card = SubmissionCard(
        key=submission.key,
        task=access.task.slug,
        task_title=access.task.title,
        phase=phase.slug if phase else "",
        name=name,
        team=team_name,
        received=public_time(in_campaign, submission.received, team.pk, submission.baseline),
        status=_STATUS[status],
        primary=is_entry and (submission.primary or submission.picked is not None),
        constrained=submission.constrained,
        system_type=submission.system_type,
        baseline=submission.baseline,
        withdrawn=submission.withdrawn,
        has_exact_time=sees_names,
        has_metrics=bool(access.version.spec["metrics"]),
    )
    if cells:
        for spec, metric in descriptions(access.version, opening_subset(access)).items():
            card.scores[spec] = _shown_score(access, metric, cells[spec])
    if sees_names:
        card.description = submission.description
    if in_campaign.is_insider(team.pk):
        card.disqualified = submission.disqualified
        card.message = message
        card.file_name = submission.member or submission.file_name
        card.warnings = submission.warnings
        card.answers = submission.answers
        card.reading = dict(reading or ())
    return card


def _shown_score(access: TaskAccess, metric: Description, cell: Cell) -> ShownScore:
    figures = np.array([cell.value, cell.low, cell.high], float)
    value, low, high = map(optional, shown_precision(access).scores(figures, metric))
    return ShownScore(
        metric=replace(metric, signature=cell.signature or metric.signature),
        estimate=Estimate(value, None if low is None or high is None else (low, high)),
        status=cell.status,
        reason=(cell.reason or metric.undefined_reason) if value is None else None,
    )


def card(access: TaskAccess, submission: Submission) -> SubmissionCard:
    return cards([access], [submission])[0]
