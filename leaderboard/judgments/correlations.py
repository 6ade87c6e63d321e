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
        """Not if the judgments' segment ids turned out not to be line numbers."""
        return self.asks_judged_only and not self.agreements[ALL].note

    @property
    def omission(self) -> str:
        """As in "without llm"; empty if no system was left out."""
        return next((label for label in self.agreements if label != ALL), "")

    @property
    def titles(self) -> dict[str, str]:
        return {spec: metric.title for spec, metric in self.metrics.items()}


def has_correlations(access: TaskAccess) -> bool:
    return access.sees_final_scores and bool(criteria(access))


def correlations(access: TaskAccess, selection: Selection) -> Correlations:
    if not access.sees_final_scores:
        raise Http404("Correlations are shown with the final results.")
    return _gather([(access, selection)], access.in_campaign.viewer.patience)[0]


def campaign_correlations(in_campaign: CampaignAccess) -> list[Correlations]:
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
    """All reports are asked for at once, so that the worker has them all in its queue."""
    found, labels, requests = [], [], []
    for access, selection in wanted:
        require_test_set(access.version)
        human = human_ranking(access, selection.criterion)
        named = zip(human.comparison.names, human.entries, strict=True)
        entries = {name: entry for name, entry in named if entry}
        outside = {
            each.metric: each.description
            for each in stored_columns(access.version)
            if not each.is_human
        }
        found.append(
            Correlations(
                access=access,
                criterion=human.scores.criterion,
                entries=entries,
                metrics=descriptions(access.version) | outside,
                agreements={},
                asks_judged_only=selection.segments == "judged" and human.scores.kind != "system",
            )
        )
        # A slow metric's results arrive one by one, and each makes the report out of date.
        results_done = Result.objects.filter(
            output__in=[entry.output_id for entry in entries.values()], status=Result.Status.DONE
        ).count()
        for label, without in _omissions(entries, selection.without).items():
            arguments = {
                "column": human.column.key,
                "submissions": sorted(entry.submission_id for entry in entries.values()),
                "without": without,
                "results": results_done,
                "judged_only": selection.segments == "judged",
            }
            labels.append((found[-1], label))
            requests.append(reports.Request(Job.Kind.CORRELATION, access.version, arguments))
    answers = reports.obtain(requests, compute_agreement, patience)
    for (each, label), result in zip(labels, answers, strict=True):
        each.agreements[label] = _agreement(each, result)
    return found


def _omissions(entries: dict[str, Entry], without: Sequence[str]) -> dict[str, list[int]]:
    left_out = {
        entry.submission_id: entry.system_type if entry.system_type in without else name
        for name, entry in entries.items()
        if entry.system_type in without or entry.key in without
    }
    label = f"without {', '.join(dict.fromkeys(left_out.values()))}"
    return {ALL: []} | ({label: sorted(left_out)} if left_out else {})


def _agreement(found: Correlations, result: dict[str, Any]) -> Agreement:
    precision = shown_precision(found.access)
    coefficient = precision.coefficient
    names = {str(entry.submission_id): name for name, entry in found.entries.items()}
    return Agreement(
        result["criterion"],
        [
            Correlation(
                metric,
                level,
                statistic,
                value and coefficient(value),
                ci and (coefficient(ci[0]), coefficient(ci[1])),
                n,
            )
            for metric, level, statistic, value, ci, n in result["correlations"]
        ],
        [
            MetricPair(a, b, coefficient(gap), p and precision.p(p))
            for a, b, gap, p in result["metric_pairs"]
        ],
        {
            spec: {
                name: (
                    precision.score(points[key][0], found.metrics[spec].decimals),
                    points[key][1],
                )
                # In the board's order: the report's is that of the real names.
                for key, name in names.items()
                if key in points
            }
            for spec, points in result["points"].items()
        },
        result["note"],
    )
