"""How well a task's metrics agree with people, for one viewer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import Http404

from leaderboard.jobs import reports
from leaderboard.judgments.agreement import compute_agreement
from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.models import Job, Result
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.policy.viewers import Patience
from leaderboard.results.imported import stored_columns
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import Entry
from leaderboard.tasks.facts import descriptions
from leaderboard.tasks.unsettled import require_test_set
from scoring.human.correlation import Agreement, Correlation, MetricPair
from scoring.metrics.description import Description

ALL = "all"


@dataclass(frozen=True)
class Correlations:
    """The agreement of a task's metrics with one human criterion."""

    access: TaskAccess
    criterion: str
    # The judged systems that have a submission, under their names on the board.
    entries: dict[str, Entry]
    metrics: dict[str, Description]
    # For all systems, and then without those that were left out.
    agreements: dict[str, Agreement]
    # Whether metric scores on the judged segments were asked for, of judgments that name segments.
    asks_judged_only: bool

    @property
    def is_judged_only(self) -> bool:
        """Whether metrics were scored on the judged segments alone.

        That is not possible if the judgments' segment ids turned out not to be line numbers.
        """
        return self.asks_judged_only and not self.agreements[ALL].note

    @property
    def omission(self) -> str:
        """The label of what was left out, as in "without llm"; or empty."""
        return next((label for label in self.agreements if label != ALL), "")

    @property
    def titles(self) -> dict[str, str]:
        return {spec: metric.title for spec, metric in self.metrics.items()}


def has_correlations(access: TaskAccess) -> bool:
    return access.sees_final_scores and bool(criteria(access))


def correlations(access: TaskAccess, selection: Selection) -> Correlations:
    """Those of one task. A worker computes them, so this may raise `PendingError`."""
    if not access.sees_final_scores:
        raise Http404("Correlations are shown with the final results.")
    return _gather([(access, selection)], access.in_campaign.viewer.patience)[0]


def campaign_correlations(in_campaign: CampaignAccess) -> list[Correlations]:
    """Those of every task and criterion that the viewer may see."""
    wanted = [
        (access, Selection(criterion=criterion))
        for access in each_task(in_campaign)
        if access.sees_final_scores
        for criterion in criteria(access)
    ]
    return _gather(wanted, in_campaign.viewer.patience)


def _gather(
    wanted: Sequence[tuple[TaskAccess, Selection]], patience: Patience
) -> list[Correlations]:
    """Ask for all reports at once, so that the worker has them all in its queue."""
    prepared = [_prepare(access, selection) for access, selection in wanted]
    asked = [
        (correlated, label, request)
        for correlated, requests in prepared
        for label, request in requests.items()
    ]
    answers = reports.obtain([request for _, _, request in asked], compute_agreement, patience)
    for (correlated, label, _), answer in zip(asked, answers, strict=True):
        correlated.agreements[label] = _shown_agreement(correlated, answer)
    return [correlated for correlated, _ in prepared]


def _prepare(
    access: TaskAccess, selection: Selection
) -> tuple[Correlations, dict[str, reports.Request]]:
    """Correlations that still lack their agreements, and the request for each of those."""
    require_test_set(access.version)
    human = human_ranking(access, selection.criterion)
    named = zip(human.comparison.names, human.entries, strict=True)
    entries = {name: entry for name, entry in named if entry}
    outside = [column for column in stored_columns(access.version) if not column.is_human]
    correlated = Correlations(
        access=access,
        criterion=human.scores.criterion,
        entries=entries,
        metrics=descriptions(access.version) | {each.metric: each.description for each in outside},
        agreements={},
        asks_judged_only=selection.segments == "judged" and human.scores.kind != "system",
    )
    # A slow metric's results arrive one by one, and each makes the report out of date.
    results_done = Result.objects.filter(
        output__in=[entry.output_id for entry in entries.values()], status=Result.Status.DONE
    ).count()
    requests = {}
    for label, without in _omissions(entries, selection.without).items():
        arguments = {
            "column": human.column.key,
            "submissions": sorted(entry.submission_id for entry in entries.values()),
            "without": without,
            "results": results_done,
            "outside": [column.key for column in outside],
            "judged_only": selection.segments == "judged",
        }
        requests[label] = reports.Request(Job.Kind.CORRELATION, access.version, arguments)
    return correlated, requests


def _omissions(entries: dict[str, Entry], without: Sequence[str]) -> dict[str, list[int]]:
    """For each agreement's label, the ids of the submissions that it leaves out."""
    left_out = {
        entry.submission_id: entry.system_type if entry.system_type in without else name
        for name, entry in entries.items()
        if entry.system_type in without or entry.key in without
    }
    label = f"without {', '.join(dict.fromkeys(left_out.values()))}"
    return {ALL: []} | ({label: sorted(left_out)} if left_out else {})


def _shown_agreement(correlated: Correlations, report: dict[str, Any]) -> Agreement:
    """A worker's report, with the viewer's names and precision."""
    precision = shown_precision(correlated.access)
    rounded = precision.coefficient
    coefficients = [
        Correlation(
            metric=metric,
            level=level,
            statistic=statistic,
            value=value and rounded(value),
            ci=ci and (rounded(ci[0]), rounded(ci[1])),
            n=n,
        )
        for metric, level, statistic, value, ci, n in report["correlations"]
    ]
    metric_pairs = [
        MetricPair(a, b, difference=rounded(difference), p=p and precision.p(p))
        for a, b, difference, p in report["metric_pairs"]
    ]
    points: dict[str, dict[str, tuple[float, float]]] = {}
    for spec, by_submission in report["points"].items():
        points[spec] = {}
        # In the board's order: the report's is that of the real names.
        for name, entry in correlated.entries.items():
            if point := by_submission.get(str(entry.submission_id)):
                metric_score, human_score = point
                decimals = correlated.metrics[spec].decimals
                points[spec][name] = (precision.score(metric_score, decimals), human_score)
    return Agreement(
        criterion=report["criterion"],
        correlations=coefficients,
        metric_pairs=metric_pairs,
        points=points,
        note=report["note"],
    )
