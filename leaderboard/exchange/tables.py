"""Every table by name, for downloads, the API, frozen results and the findings package."""

from collections.abc import Callable, Iterator

from django.http import Http404

from leaderboard.judgments.correlations import correlations, has_correlations
from leaderboard.judgments.ranking import criteria, human_ranking
from leaderboard.judgments.tables import (
    correlation_overview,
    correlation_table,
    human_matrix,
    human_pairs,
    human_table,
    metric_pair_table,
)
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.finding import each_task
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import boards
from leaderboard.results.folds import fold_subsets
from leaderboard.results.overall import overall
from leaderboard.results.selection import Selection
from leaderboard.results.tables import folds, matrix, overall_table, pairs, ranking
from leaderboard.tasks import subsets
from scoring.human.correlation import STATISTICS
from scoring.reports.handouts import safe_name
from scoring.reports.table import Table


def _human(access: TaskAccess, selection: Selection) -> Table:
    return human_table(access, human_ranking(access, selection.criterion))


def _system_correlations(access: TaskAccess, selection: Selection) -> Table:
    return correlation_table(correlations(access, selection), "system")


def _segment_correlations(access: TaskAccess, selection: Selection) -> Table:
    return correlation_table(correlations(access, selection), "segment")


def _metric_comparison(access: TaskAccess, selection: Selection) -> Table:
    return metric_pair_table(correlations(access, selection))


def _overall(in_campaign: CampaignAccess, selection: Selection) -> Table:
    return overall_table(in_campaign, overall(in_campaign, selection))


TASK_TABLES: dict[str, Callable[[TaskAccess, Selection], Table]] = {
    "ranking": ranking,
    "matrix": matrix,
    "pairs": pairs,
    "folds": folds,
    "human": _human,
    "human-matrix": human_matrix,
    "human-pairs": human_pairs,
    "correlations": _system_correlations,
    "segment-correlations": _segment_correlations,
    "metric-comparison": _metric_comparison,
}
CAMPAIGN_TABLES: dict[str, Callable[[CampaignAccess, Selection], Table]] = {
    "overall": _overall,
    "correlations": correlation_overview,
}


def task_table(access: TaskAccess, name: str, selection: Selection) -> Table:
    if name not in TASK_TABLES:
        raise Http404(f"The tables are {', '.join(TASK_TABLES)}.")
    return TASK_TABLES[name](access, selection)


def campaign_table(in_campaign: CampaignAccess, name: str, selection: Selection) -> Table:
    if name not in CAMPAIGN_TABLES:
        raise Http404(f"The tables are {', '.join(CAMPAIGN_TABLES)}.")
    return CAMPAIGN_TABLES[name](in_campaign, selection)


def every_table(in_campaign: CampaignAccess, variants: bool) -> Iterator[tuple[str, Table]]:
    """A campaign's tables, each with a path.

    `variants` adds every other metric, subset, phase and track.
    """
    tasks = each_task(in_campaign)
    for access in tasks:
        for name, selection in _task_selections(access, variants):
            suffix = "".join(f".{safe_name(value)}" for value in vars(selection).values() if value)
            if (table := task_table(access, name, selection)).rows:
                yield f"{access.task.slug}/{name}{suffix}", table
    if len(tasks) > 1:
        yield "overall", campaign_table(in_campaign, "overall", Selection())
    if any(map(has_correlations, tasks)):
        statistics = list(STATISTICS) if variants else ["pearson"]
        for statistic in statistics:
            table = correlation_overview(in_campaign, Selection(statistic=statistic))
            yield f"correlations.{statistic}", table


def _task_selections(access: TaskAccess, variants: bool) -> Iterator[tuple[str, Selection]]:
    plain = Selection()
    board = boards.board(access, plain)
    yield "ranking", plain
    if board.metric:
        yield "matrix", plain
    if fold_subsets(access):
        yield "folds", plain
    for criterion in criteria(access):
        names = ["human", "human-matrix"]
        if variants:
            names.append("human-pairs")
        if access.sees_final_scores:
            names += ["correlations", "segment-correlations", "metric-comparison"]
        yield from ((name, Selection(criterion=criterion)) for name in names)
    if variants:
        if board.metric:
            yield "pairs", plain
        yield "ranking", Selection(entries="all")
        others = [Selection(metric=spec) for spec in board.metrics if spec != board.metric]
        others += [
            Selection(subset=key)
            for key in subsets.visible_subsets(access)
            if board.metric and key != board.subset.key
        ]
        others += [Selection(phase=phase.slug) for phase in access.phases if phase != board.phase]
        others += [Selection(track="constrained")]
        yield from (("ranking", each) for each in others)
