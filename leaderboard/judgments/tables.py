"""The tables of human rankings and correlations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.http import Http404

from leaderboard.judgments.correlations import ALL, Correlations, campaign_correlations
from leaderboard.judgments.ranking import HumanRanking, human_ranking
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.labels import Label, labelled
from leaderboard.results.selection import Selection
from leaderboard.tasks.subsets import notes_on_coverage, subset_facts
from scoring.human.correlation import STATISTICS
from scoring.human.ranking import HUMAN
from scoring.reports import comparisons, human
from scoring.reports.table import Table


def _of_criterion(
    table: Table, access: TaskAccess, criterion: str, what: str, labels: Sequence[Label] = ()
) -> Table:
    labels = [Label(in_file_name=criterion), *labels]
    return labelled(table, access.task.title, labels, f"{what} ({criterion})")


def correlation_labels(correlated: Correlations, beside_all: bool) -> list[Label]:
    """What the correlations were selected by.

    `beside_all` is for a table that has the figures both with and without some systems.
    """
    labels = [Label("judged segments only", "judged-only")] if correlated.is_judged_only else []
    if omission := correlated.omission:
        labels.append(Label(f"all systems and {omission}" if beside_all else omission, omission))
    return labels


def human_table(access: TaskAccess, ranking: HumanRanking) -> Table:
    table = human.human_table(ranking.scores, ranking.comparison)
    return _of_criterion(table, access, ranking.scores.criterion, "human ranking")


def human_matrix(access: TaskAccess, selection: Selection) -> Table:
    ranking = human_ranking(access, selection.criterion)
    table = comparisons.matrix_table(ranking.comparison, HUMAN)
    return _of_criterion(table, access, ranking.scores.criterion, "head to head")


def human_pairs(access: TaskAccess, selection: Selection) -> Table:
    ranking = human_ranking(access, selection.criterion)
    table = comparisons.pair_table(ranking.comparison, [HUMAN])
    return _of_criterion(table, access, ranking.scores.criterion, "all pairs")


def correlation_table(correlated: Correlations, level: str) -> Table:
    """Each metric's agreement with people, at the `level` of system or segment."""
    table = human.correlation_table(correlated.agreements, correlated.titles, level)
    version = correlated.access.version
    coverage = notes_on_coverage(version, subset_facts(version)[""], correlated.metrics)
    table = replace(table, notes=[*table.notes, *coverage]) if table.rows else table
    what = f"{level}-level agreement with people"
    labels = correlation_labels(correlated, beside_all=True)
    return _of_criterion(table, correlated.access, correlated.criterion, what, labels)


def metric_pair_table(correlated: Correlations) -> Table:
    """For each two metrics, whether one agrees better with people."""
    access = correlated.access
    labels = correlation_labels(correlated, beside_all=False)
    agreement = correlated.agreements[correlated.omission or ALL]
    table = human.metric_pair_table(agreement, correlated.titles, access.task.alpha)
    return _of_criterion(table, access, correlated.criterion, "metric against metric", labels)


def correlation_overview(in_campaign: CampaignAccess, selection: Selection) -> Table:
    """One statistic of agreement, for every metric and task of a campaign."""
    statistic = selection.statistic or "pearson"
    every = campaign_correlations(in_campaign) if statistic in STATISTICS else []
    if not every:
        raise Http404("This campaign shows no such correlations.")
    criteria_of_task = Counter(correlated.access.task for correlated in every)
    columns = []
    for correlated in every:
        task = correlated.access.task
        heading = task.title
        if criteria_of_task[task] > 1:
            heading += f" ({correlated.criterion})"
        columns.append((heading, correlated.agreements[ALL], correlated.titles))
    table = human.campaign_correlation_table(columns, statistic)
    what = f"agreement with people ({STATISTICS[statistic]})"
    return labelled(table, in_campaign.campaign.title, [Label(in_file_name=statistic)], what)
