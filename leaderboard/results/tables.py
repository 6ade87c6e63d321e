"""The tables of a board, of the overall ranking, and of one submission."""

from dataclasses import replace

from django.http import Http404

from leaderboard.models import Submission
from leaderboard.policy.campaign_access import CampaignAccess
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import boards
from leaderboard.results.details import explanations, scores_by_line
from leaderboard.results.folds import AcrossFolds, across_folds
from leaderboard.results.labels import Label, board_labels, in_words, labelled, track_label
from leaderboard.results.overall import Overall
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import distinct_names
from leaderboard.tasks import facts
from scoring.arrays import optional
from scoring.metrics.description import Description
from scoring.metrics.explanation import Breakdown
from scoring.reports import comparisons
from scoring.reports.scores import breakdown_table, metric_column
from scoring.reports.table import Cell, Column, Table
from scoring.significance.overall import METHODS, describe_method


def _of_board(table: Table, board: boards.Board, what: str) -> Table:
    what = f"{what} {board.metrics[board.metric].title}"
    return labelled(table, board.access.task.title, board_labels(board), what)


def ranking(access: TaskAccess, selection: Selection) -> Table:
    """The board as a table, with only those details in which its entries differ."""
    board = boards.board(access, selection)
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
    if not board.metric:
        return _list_of_entries(board, details)
    table = comparisons.ranking_table(
        board.comparison_on_its_metric(), board.metric, details=details
    )
    table = replace(table, notes=[*board.notes_on_unfinished(), *table.notes])
    return _of_board(table, board, "ranked by")


def _list_of_entries(board: boards.Board, details: dict[str, list[Cell]]) -> Table:
    names = distinct_names(board.entries)
    rows = [[names[at], *(cells[at] for cells in details.values())] for at in board.order]
    table = Table("", list(map(Column, ["System", *details])), rows, notes=[boards.UNSCORED])
    return labelled(table, board.access.task.title, board_labels(board), "submissions")


def matrix(access: TaskAccess, selection: Selection) -> Table:
    """Which system is significantly better than which."""
    board = boards.board(access, selection)
    table = comparisons.matrix_table(board.comparison, board.metric)
    return _of_board(table, board, "significance on")


def pairs(access: TaskAccess, selection: Selection) -> Table:
    """A row for each pair of systems, with its difference and p."""
    board = boards.board(access, selection)
    table = comparisons.pair_table(board.comparison, [board.metric])
    return _of_board(table, board, "all pairs on")


def folds(access: TaskAccess, selection: Selection) -> Table:
    """Each system's score on each fold."""
    return fold_table(across_folds(access, selection))


def fold_table(across: AcrossFolds) -> Table:
    titles = [fold.title for fold in across.folds]
    table = comparisons.fold_table(across.comparison, titles, across.scores)
    table = replace(
        table, notes=[*across.board.notes_on_coverage(across.board.metric), *table.notes]
    )
    return _of_board(table, across.board, "folds on")


def overall_labels(in_campaign: CampaignAccess, combined: Overall) -> list[Label]:
    is_usual = combined.method == in_campaign.campaign.overall_method
    method = Label() if is_usual else Label(METHODS[combined.method], combined.method)
    return [track_label(combined.track), method]


def _task_heading(board: boards.Board, metric: Description) -> str:
    labels = [Label(board.access.task.title)]
    if board.phase and board.phase != board.access.main_phase:
        labels.append(Label(board.phase.title))
    if board.subset.key:
        labels.append(Label(board.subset.title))
    subject = in_words(labels)
    return f"{subject} ({metric_column(metric).title})"


def overall_table(in_campaign: CampaignAccess, combined: Overall) -> Table:
    rows: list[list[Cell]] = [
        [
            place.rank,
            combined.names[place.entrant],
            place.value,
            place.tasks_entered,
            *(part.scores.get(place.entrant) for part in combined.tasks),
        ]
        for place in combined.places
    ]
    columns = [
        Column("Rank", 0),
        Column("Team"),
        Column(METHODS[combined.method].capitalize(), 2),
        Column("Tasks", 0),
    ]
    columns += [
        Column(_task_heading(board, metric), metric.decimals) for board, metric, _ in combined.tasks
    ]
    notes = [describe_method(combined.method), "No test stands behind this order."]
    if combined.unscored:
        notes.append(f"Left out, for lack of any score: {', '.join(combined.unscored)}.")
    if combined.unfinished:
        names = ", ".join(sorted(combined.names[entrant] for entrant in combined.unfinished))
        notes.append(f"No rank while a score is still to come or could not be computed: {names}.")
    table = Table("Overall ranking", columns, rows, notes=notes)
    return labelled(
        table, in_campaign.campaign.title, overall_labels(in_campaign, combined), "overall ranking"
    )


def submission_tables(access: TaskAccess, submission: Submission) -> dict[str, Table]:
    """A submission's breakdowns by name. Empty for those who may not see them."""
    parts = [part for part in explanations(access, submission) or () if isinstance(part, Breakdown)]
    return {f"part-{number}": breakdown_table(part) for number, part in enumerate(parts, 1)}


def submission_table(access: TaskAccess, submission: Submission, name: str) -> Table:
    """One of `submission_tables`, or the one called segments, with each segment's scores."""
    if name != "segments":
        if table := submission_tables(access, submission).get(name):
            return table
        raise Http404("This submission shows no such table.")
    scores = scores_by_line(access, submission)
    metrics = facts.descriptions(access.version)
    by_line = zip(*(each.tolist() for each in scores.values()), strict=True)
    rows: list[list[Cell]] = [[line, *map(optional, row)] for line, row in enumerate(by_line, 1)]
    columns = [Column("Line", 0), *(metric_column(metrics[spec]) for spec in scores)]
    return Table("Segment scores", columns, rows)
