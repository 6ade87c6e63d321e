"""Every table by name, for pages, downloads, the API, frozen results and the findings package."""

from collections import Counter
from collections.abc import Callable, Iterator

from django.http import Http404

from leaderboard.models import Submission
from leaderboard.policy import Access, TaskAccess
from leaderboard.publishing.correlations import (
    ALL,
    Correlations,
    campaign_correlations,
    correlations,
    has_correlations,
)
from leaderboard.queries import boards, submissions
from leaderboard.queries.access import each_task
from leaderboard.queries.humans import HumanRanking, criteria, human_ranking
from leaderboard.queries.overall import Overall, overall
from leaderboard.queries.selection import Selection
from scoring.arrays import optional
from scoring.human.correlation import STATISTICS
from scoring.human.ranking import HUMAN
from scoring.metrics.explanation import Breakdown
from scoring.reports import comparisons, human
from scoring.reports.handouts import safe_name
from scoring.reports.scores import breakdown_table, metric_column
from scoring.reports.table import Cell, Column, Table
from scoring.significance.overall import METHODS, describe_method


def board_title(board: boards.Board, what: str) -> str:
    parts = [board.task.task.title]
    parts += [board.phase.title] if board.phase and len(board.task.phases) > 1 else []
    parts += [board.view.title] if board.view.key else []
    return f"{', '.join(parts)}: {what} {board.metrics[board.metric].title}"


def ranking(task: TaskAccess, selection: Selection) -> Table:
    board = boards.board(task, selection)
    entries = board.entries
    details: dict[str, list[Cell]] = {}
    if any(entry.team != entry.name for entry in entries):
        details["Team"] = [entry.team for entry in entries]
    if any(entry.constrained for entry in entries):
        details["Constrained"] = ["yes" if entry.constrained else "no" for entry in entries]
    if any(entry.system_type for entry in entries):
        details["Type"] = [entry.system_type for entry in entries]
    if not all(entry.primary for entry in entries):
        details["Entry"] = [entry.role for entry in entries]
    return comparisons.ranking_table(
        board.comparison, board.metric, board_title(board, "ranked by"), details
    )


def matrix(task: TaskAccess, selection: Selection) -> Table:
    board = boards.board(task, selection)
    return comparisons.matrix_table(
        board.comparison, board.metric, board_title(board, "significance on")
    )


def pairs(task: TaskAccess, selection: Selection) -> Table:
    board = boards.board(task, selection)
    return comparisons.pair_table(
        board.comparison, [board.metric], board_title(board, "all pairs on")
    )


def folds(task: TaskAccess, selection: Selection) -> Table:
    board, scores, comparison = boards.folds(task, selection)
    titles = [view.title for view in boards.fold_views(task)]
    return comparisons.fold_table(comparison, titles, scores, board_title(board, "folds on"))


def human_table(task: TaskAccess, found: HumanRanking) -> Table:
    title = f"{task.task.title}: human ranking ({found.scores.criterion})"
    return human.human_table(found.scores, found.comparison, title)


def human_matrix(task: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(task, selection.criterion)
    title = f"{task.task.title}: head to head ({found.scores.criterion})"
    return comparisons.matrix_table(found.comparison, HUMAN, title)


def human_pairs(task: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(task, selection.criterion)
    title = f"{task.task.title}: all pairs ({found.scores.criterion})"
    return comparisons.pair_table(found.comparison, [HUMAN], title)


def correlation_table(found: Correlations, level: str) -> Table:
    title = f"{found.task.task.title}: {level}-level agreement with people ({found.criterion})"
    return human.correlation_table(found.agreements, found.titles, level, title)


def metric_pair_table(found: Correlations) -> Table:
    task, label = found.task, list(found.agreements)[-1]
    covered = found.criterion if label == ALL else f"{found.criterion}, {label}"
    title = f"{task.task.title}: metric against metric ({covered})"
    return human.metric_pair_table(found.agreements[label], found.titles, task.task.alpha, title)


def overall_table(access: Access, found: Overall) -> Table:
    rows: list[list[Cell]] = [
        [
            *(place.rank, found.names[place.entrant], place.value, place.tasks_entered),
            *(scores.get(place.entrant) for _, _, scores in found.tasks),
        ]
        for place in found.places
    ]
    columns = [
        Column("Rank", 0),
        Column("Team"),
        Column(METHODS[found.method].capitalize(), 2),
        Column("Tasks", 0),
    ]
    columns += [
        Column(f"{title} ({metric_column(metric).title})", metric.decimals)
        for title, metric, _ in found.tasks
    ]
    notes = [describe_method(found.method), "No test stands behind this order."]
    return Table(f"{access.campaign.title}: overall ranking", columns, rows, notes=notes)


def correlation_overview(access: Access, selection: Selection) -> Table:
    statistic = selection.statistic or "pearson"
    found = campaign_correlations(access) if statistic in STATISTICS else []
    if not found:
        raise Http404("This campaign shows no such correlations.")
    shared = Counter(each.task.task.pk for each in found)
    columns = [
        (
            each.task.task.title
            + (f" ({each.criterion})" if shared[each.task.task.pk] > 1 else ""),
            each.agreements[ALL],
            each.titles,
        )
        for each in found
    ]
    return human.campaign_correlation_table(
        columns, statistic, f"{access.campaign.title}: agreement with people"
    )


TASK_TABLES: dict[str, Callable[[TaskAccess, Selection], Table]] = {
    "ranking": ranking,
    "matrix": matrix,
    "pairs": pairs,
    "folds": folds,
    "human": lambda task, chosen: human_table(task, human_ranking(task, chosen.criterion)),
    "human-matrix": human_matrix,
    "human-pairs": human_pairs,
    "correlations": lambda *asked: correlation_table(correlations(*asked), "system"),
    "segment-correlations": lambda *asked: correlation_table(correlations(*asked), "segment"),
    "metric-comparison": lambda *asked: metric_pair_table(correlations(*asked)),
}
CAMPAIGN_TABLES: dict[str, Callable[[Access, Selection], Table]] = {
    "overall": lambda access, chosen: overall_table(access, overall(access, chosen)),
    "correlations": correlation_overview,
}


def task_table(task: TaskAccess, name: str, selection: Selection) -> Table:
    if name not in TASK_TABLES:
        raise Http404(f"The tables are {', '.join(TASK_TABLES)}.")
    return TASK_TABLES[name](task, selection)


def campaign_table(access: Access, name: str, selection: Selection) -> Table:
    if name not in CAMPAIGN_TABLES:
        raise Http404(f"The tables are {', '.join(CAMPAIGN_TABLES)}.")
    return CAMPAIGN_TABLES[name](access, selection)


def submission_tables(task: TaskAccess, submission: Submission) -> dict[str, Table]:
    parts = [
        part
        for part in submissions.explanations(task, submission) or ()
        if isinstance(part, Breakdown)
    ]
    return {f"part-{number}": breakdown_table(part) for number, part in enumerate(parts, 1)}


def submission_table(task: TaskAccess, submission: Submission, name: str) -> Table:
    if name != "segments":
        if table := submission_tables(task, submission).get(name):
            return table
        raise Http404("This submission shows no such table.")
    scores, metrics = (
        submissions.segment_scores(task, submission),
        boards.descriptions(task.version),
    )
    by_line = zip(*(each.tolist() for each in scores.values()), strict=True)
    rows: list[list[Cell]] = [[line, *map(optional, row)] for line, row in enumerate(by_line, 1)]
    return Table("Segment scores", [Column("Line", 0), *map(metric_column, metrics.values())], rows)


def every_table(access: Access, variants: bool) -> Iterator[tuple[str, Table]]:
    """Each with a path. `variants` adds every other metric, subset, phase and track."""
    tasks = each_task(access)
    for task in tasks:
        for name, selection in _task_selections(task, variants):
            suffix = "".join(f".{safe_name(value)}" for value in vars(selection).values() if value)
            if (table := task_table(task, name, selection)).rows:
                yield f"{task.task.slug}/{name}{suffix}", table
    if len(tasks) > 1:
        yield "overall", campaign_table(access, "overall", Selection())
    for statistic in (
        (STATISTICS if variants else ["pearson"]) if any(map(has_correlations, tasks)) else ()
    ):
        yield (
            f"correlations.{statistic}",
            correlation_overview(access, Selection(statistic=statistic)),
        )


def _task_selections(task: TaskAccess, variants: bool) -> Iterator[tuple[str, Selection]]:
    plain = Selection()
    board = boards.board(task, plain)
    yield from (("ranking", plain), ("matrix", plain))
    if boards.fold_views(task):
        yield "folds", plain
    for criterion in criteria(task):
        names = ["human", "human-matrix", *(["human-pairs"] if variants else [])]
        names += (
            ["correlations", "segment-correlations", "metric-comparison"]
            if task.sees_final_scores
            else []
        )
        yield from ((name, Selection(criterion=criterion)) for name in names)
    if variants:
        yield from (("pairs", plain), ("ranking", Selection(entries="all")))
        others = [Selection(metric=spec) for spec in board.metrics if spec != board.metric]
        others += [
            Selection(subset=key) for key in boards.visible_views(task) if key != board.view.key
        ]
        others += [Selection(phase=phase.slug) for phase in task.phases if phase != board.phase]
        others += [Selection(track="constrained")]
        yield from (("ranking", each) for each in others)
