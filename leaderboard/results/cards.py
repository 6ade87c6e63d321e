"""Submissions, for one viewer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.http import Http404

from leaderboard.models import Job, Score, Statistics, Submission
from leaderboard.models.packing import unpack_floats
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.boards import descriptions, visible_subsets
from leaderboard.submissions.entries import public_names, public_time, team_entries
from leaderboard.tasks.unsettled import load_settled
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
    by_id = {access.task.pk: access for access in tasks if access.task.pk in used}
    jobs = Job.objects.filter(
        submission__in=rows, version__in=[each.version for each in by_id.values()]
    )
    stored_states = jobs.values_list("submission", "status", "message", "result__reading")
    states = {row[0]: row[1:] for row in stored_states}
    visible = Q(pk__in=[])
    for access in by_id.values():
        subset = next(iter(visible_subsets(access)))
        visible |= Q(
            job__version=access.version,
            subset=subset,
            job__submission__in=access.scored().values("pk"),
        )
    figures: dict[int, dict[str, Any]] = {}
    stored = Score.objects.filter(visible, job__in=jobs.values("pk"))
    for submission_id, metric, *found in stored.values_list(
        "job__submission", "metric", "value", "low", "high"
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
    figures: dict[str, Any],
    is_entry: bool,
) -> SubmissionCard:
    in_campaign, team = access.in_campaign, submission.team
    name, team_name = public_names(
        in_campaign,
        submission.key,
        submission.name,
        team.pk,
        team.name,
        team.alias,
        submission.baseline,
    )
    phase = submission.phase or access.main_phase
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
        has_exact_time=in_campaign.sees_names(team.pk, submission.baseline),
    )
    for spec, metric in descriptions(access.version).items() if figures else ():
        shown = shown_precision(access).scores(np.array(figures[spec], float), metric)
        value, low, high = map(optional, shown)
        card.scores[spec] = (
            metric,
            Estimate(value, None if low is None or high is None else (low, high)),
        )
    if in_campaign.sees_names(team.pk, submission.baseline):
        card.description = submission.description
    if in_campaign.is_insider(team.pk):
        card.disqualified, card.message = submission.disqualified, message
        card.file_name = submission.member or submission.file_name
        card.warnings, card.answers = submission.warnings, submission.answers
        card.reading = dict(reading or ())
    return card


def card(access: TaskAccess, submission: Submission) -> SubmissionCard:
    return cards([access], [submission])[0]


def _detailed_job(access: TaskAccess, submission: Submission) -> Job | None:
    if not access.sees_details or not access.scored().filter(pk=submission.pk).exists():
        return None
    return submission.jobs.filter(version=access.version, status=Job.Status.DONE).first()


def explanations(access: TaskAccess, submission: Submission) -> list[Explanation] | None:
    """None where the viewer may not see them."""
    job = _detailed_job(access, submission)
    if job is None:
        return None
    return [(Curve if "x" in part else Breakdown)(**part) for part in job.result["explanations"]]


def segment_scores(access: TaskAccess, submission: Submission) -> dict[str, Array]:
    """In the order of the files, which may be a secret."""
    job = _detailed_job(access, submission)
    if job is None:
        raise Http404("Segment scores are not shown.")
    stored = dict(
        Statistics.objects.filter(job=job, reference="").values_list("metric", "segments")
    )
    return {spec: unpack_floats(stored[spec]) for spec in access.version.spec["metrics"]}


def scores_by_line(access: TaskAccess, submission: Submission) -> dict[str, Array]:
    """The segments' scores in the public order."""
    scores = segment_scores(access, submission)
    may_be_reordered = access.version.spec["kind"] != "translation"
    rows = (may_be_reordered and load_settled(access.version).public_order) or slice(None)
    return {spec: values[rows] for spec, values in scores.items()}
