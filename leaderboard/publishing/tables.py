"""Every table by name, for pages, downloads, the API, frozen results and the findings package."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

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
from leaderboard.publishing.labels import Label, board_labels, in_words, labelled, track_label
from leaderboard.queries import boards, submissions
from leaderboard.queries.access import each_task
from leaderboard.queries.humans import HumanRanking, criteria, human_ranking
from leaderboard.queries.overall import Overall, overall
from leaderboard.queries.selection import Selection
from scoring.arrays import optional
from scoring.human.correlation import STATISTICS
from scoring.human.ranking import HUMAN
from scoring.metrics.description import Description
from scoring.metrics.explanation import Breakdown
from scoring.reports import comparisons, human
from scoring.reports.handouts import safe_name
from scoring.reports.scores import breakdown_table, metric_column
from scoring.reports.table import Cell, Column, Table
from scoring.significance.overall import METHODS, describe_method


def _of_board(table: Table, board: boards.Board, what: str) -> Table:
    what = f"{what} {board.metrics[board.metric].title}"
    return labelled(table, board.task.task.title, board_labels(board), what)


def _of_criterion(
    table: Table, task: TaskAccess, criterion: str, what: str, labels: Sequence[Label] = ()
) -> Table:
    labels = [Label(in_file_name=criterion), *labels]
    return labelled(table, task.task.title, labels, f"{what} ({criterion})")


def correlation_labels(found: Correlations, beside_all: bool) -> list[Label]:
    """`beside_all` is for a table that has the figures both with and without some systems."""
    labels = [Label("judged segments only", "judged-only")] if found.is_judged_only else []
    if omission := found.omission:
        labels.append(Label(f"all systems and {omission}" if beside_all else omission, omission))
    return labels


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
    table = comparisons.ranking_table(board.comparison, board.metric, details=details)
    return _of_board(table, board, "ranked by")


def matrix(task: TaskAccess, selection: Selection) -> Table:
    board = boards.board(task, selection)
    table = comparisons.matrix_table(board.comparison, board.metric)
    return _of_board(table, board, "significance on")


def pairs(task: TaskAccess, selection: Selection) -> Table:
    board = boards.board(task, selection)
    table = comparisons.pair_table(board.comparison, [board.metric])
    return _of_board(table, board, "all pairs on")


def folds(task: TaskAccess, selection: Selection) -> Table:
    board, scores, comparison = boards.folds(task, selection)
    titles = [view.title for view in boards.fold_views(task)]
    return _of_board(comparisons.fold_table(comparison, titles, scores), board, "folds on")


def human_table(task: TaskAccess, found: HumanRanking) -> Table:
    table = human.human_table(found.scores, found.comparison)
    return _of_criterion(table, task, found.scores.criterion, "human ranking")


def human_matrix(task: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(task, selection.criterion)
    table = comparisons.matrix_table(found.comparison, HUMAN)
    return _of_criterion(table, task, found.scores.criterion, "head to head")


def human_pairs(task: TaskAccess, selection: Selection) -> Table:
    found = human_ranking(task, selection.criterion)
    table = comparisons.pair_table(found.comparison, [HUMAN])
    return _of_criterion(table, task, found.scores.criterion, "all pairs")


def correlation_table(found: Correlations, level: str) -> Table:
    table = human.correlation_table(found.agreements, found.titles, level)
    what, labels = (
        f"{level}-level agreement with people",
        correlation_labels(found, beside_all=True),
    )
    return _of_criterion(table, found.task, found.criterion, what, labels)


def metric_pair_table(found: Correlations) -> Table:
    task, labels = found.task, correlation_labels(found, beside_all=False)
    agreement = found.agreements[found.omission or ALL]
    table = human.metric_pair_table(agreement, found.titles, task.task.alpha)
    return _of_criterion(table, task, found.criterion, "metric against metric", labels)


def overall_labels(access: Access, found: Overall) -> list[Label]:
    is_usual = found.method == access.campaign.overall_method
    method = Label() if is_usual else Label(METHODS[found.method], found.method)
    return [track_label(found.track), method]


def _task_heading(board: boards.Board, metric: Description) -> str:
    part = [Label(board.view.title)] if board.view.key else []
    phase = (
        [Label(board.phase.title)] if board.phase and board.phase != board.task.main_phase else []
    )
    subject = in_words([Label(board.task.task.title), *phase, *part])
    return f"{subject} ({metric_column(metric).title})"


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
        Column(_task_heading(board, metric), metric.decimals) for board, metric, _ in found.tasks
    ]
    notes = [describe_method(found.method), "No test stands behind this order."]
    table = Table("Overall ranking", columns, rows, notes=notes)
    return labelled(table, access.campaign.title, overall_labels(access, found), "overall ranking")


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
    table = human.campaign_correlation_table(columns, statistic)
    what = f"agreement with people ({STATISTICS[statistic]})"
    return labelled(table, access.campaign.title, [Label(in_file_name=statistic)], what)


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
        submissions.scores_by_line(task, submission),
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
