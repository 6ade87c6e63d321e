"""A board across the folds of a cross-validation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.http import Http404

from leaderboard.policy.precision import shown_precision
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results.boards import Board, board
from leaderboard.results.columns.computed import ComputedColumn
from leaderboard.results.selection import Selection
from leaderboard.submissions.entries import distinct_names
from leaderboard.tasks.subsets import SubsetFacts, scored_part, subset_facts, visible_subsets
from scoring.arrays import Array
from scoring.significance.comparison import Comparison
from scoring.significance.folds import FOLD_COLUMN, rank_across_folds


class AcrossFolds(NamedTuple):
    # That of the whole test set.
    board: Board
    folds: list[SubsetFacts]
    # Systems × folds.
    scores: Array
    comparison: Comparison


def fold_subsets(access: TaskAccess) -> list[SubsetFacts]:
    """The task's folds if the viewer may see them all, since a mean over some would mislead."""
    folds = [each for each in subset_facts(access.version).values() if each.group == FOLD_COLUMN]
    visible = visible_subsets(access)
    are_shown = len(folds) > 1 and all(fold.key in visible for fold in folds)
    return folds if are_shown and access.version.spec["metrics"] else []


def across_folds(access: TaskAccess, selection: Selection) -> AcrossFolds:
    """Each system's score on each fold, and the paired t test across them."""
    whole = board(access, replace(selection, subset=""))
    folds = fold_subsets(access)
    if not folds:
        raise Http404("This task has no folds.")
    if not whole.ranked_column.is_on_every_subset:
        whole.metric = next(iter(whole.columns))
    scored = [fold for fold in folds if scored_part(whole.version, fold, whole.metric).segments]
    folds = scored if len(scored) > 1 else folds
    columns = [ComputedColumn(replace(whole.rows, subset=fold), whole.metric) for fold in folds]
    scores = np.column_stack([column.figures()[:, 0] for column in columns])
    procedure = replace(whole.rows.procedure, test="paired-t", samples=None)
    metric = whole.ranked_column.description
    comparison = Comparison(
        names=distinct_names(whole.entries),
        rankings={
            whole.metric: rank_across_folds(metric, scores, procedure, shown_precision(access))
        },
        procedure=procedure,
        unit="fold",
        segments=len(folds),
    )
    return AcrossFolds(whole, folds, scores, comparison)
