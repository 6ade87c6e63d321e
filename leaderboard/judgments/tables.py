"""The tables of human rankings and correlations."""

from collections import Counter
from collections.abc import Sequence

from django.http import Http404

from leaderboard.judgments.correlations import ALL, Correlations, campaign_correlations
from leaderboard.judgments.ranking import HumanRanking, human_ranking
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.labels import Label, labelled
from leaderboard.results.selection import Selection
from scoring.human.correlation import STATISTICS
from scoring.human.ranking import HUMAN
from scoring.reports import comparisons, human
from scoring.reports.table import Table


def _of_criterion(
    table: Table, access: TaskAccess, criterion: str, what: str, labels: Sequence[Label] = ()
) -> Table:
    labels = [Label(in_file_name=criterion), *labels]
    return labelled(table, access.task.title, labels, f"{what} ({criterion})")


def correlation_labels(found: Correlations, beside_all: bool) -> list[Label]:
    """`beside_all` is for a table that has the figures both with and without some systems."""
    labels = [Label("judged segments only", "judged-only")] if found.is_judged_only else []
    if omission := found.omission:
        labels.append(Label(f"all systems and {omission}" if beside_all else omission, omission))
    return labels


def human_table(access: TaskAccess, found: HumanRanking) -> Table:
    table = human.human_table(found.scores, found.comparison)
    return _of_criterion(table, access, found.scores.criterion, "human ranking")


def human_matrix(access: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(access, selection.criterion)
    table = comparisons.matrix_table(found.comparison, HUMAN)
    return _of_criterion(table, access, found.scores.criterion, "head to head")


def human_pairs(access: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(access, selection.criterion)
    table = comparisons.pair_table(found.comparison, [HUMAN])
    return _of_criterion(table, access, found.scores.criterion, "all pairs")


def correlation_table(found: Correlations, level: str) -> Table:
    table = human.correlation_table(found.agreements, found.titles, level)
    what, labels = (
        f"{level}-level agreement with people",
        correlation_labels(found, beside_all=True),
    )
    return _of_criterion(table, found.access, found.criterion, what, labels)


def metric_pair_table(found: Correlations) -> Table:
    access, labels = found.access, correlation_labels(found, beside_all=False)
    agreement = found.agreements[found.omission or ALL]
    table = human.metric_pair_table(agreement, found.titles, access.task.alpha)
    return _of_criterion(table, access, found.criterion, "metric against metric", labels)


def correlation_overview(in_campaign: CampaignAccess, selection: Selection) -> Table:
    statistic = selection.statistic or "pearson"
    found = campaign_correlations(in_campaign) if statistic in STATISTICS else []
    if not found:
        raise Http404("This campaign shows no such correlations.")
    shared = Counter(each.access.task.pk for each in found)
    columns = [
        (
            each.access.task.title
            + (f" ({each.criterion})" if shared[each.access.task.pk] > 1 else ""),
            each.agreements[ALL],
            each.titles,
        )
        for each in found
    ]
    table = human.campaign_correlation_table(columns, statistic)
    what = f"agreement with people ({STATISTICS[statistic]})"
    return labelled(table, in_campaign.campaign.title, [Label(in_file_name=statistic)], what)
