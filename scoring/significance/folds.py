"""Cross-validation: the mean over folds, and the paired t test across them."""

from dataclasses import replace

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.description import Description
from scoring.significance.pairs import PAIR, effect_sizes, pair_matrix
from scoring.significance.precision import EXACT, Precision
from scoring.significance.procedure import Procedure
from scoring.significance.ranking import Basis, Ranking, rank
from scoring.significance.units import Units

FOLD_COLUMN = "fold"


def rank_across_folds(
    metric: Description, scores: Array, procedure: Procedure, precision: Precision = EXACT
) -> Ranking:
    """Rank systems by their mean over folds.

    `scores` is systems × folds, with two folds or more. Intervals are Student's, of the mean.
    """
    from scipy.special import stdtr, stdtrit

    folds = scores.shape[1]
    rows = []
    for at, ours in enumerate(scores):
        gaps = np.round(ours - scores[:at], 12)
        means = gaps.mean(axis=1)
        errors = gaps.std(axis=1, ddof=1) / np.sqrt(folds)
        pairs = np.zeros(at, PAIR)
        t = np.where(means == 0, 0, ratio(np.abs(means), errors, np.inf))
        pairs["p"], pairs["error"] = 2 * stdtr(folds - 1, -t), errors
        pairs["lead"] = np.sign(np.nan_to_num(means))
        pairs["effect"] = effect_sizes(ours, scores[:at])
        rows.append(pairs)
    means = scores.mean(axis=1)
    margins = stdtrit(folds - 1, 0.975) * scores.std(axis=1, ddof=1) / np.sqrt(folds)
    intervals = np.column_stack([means - margins, means + margins])
    procedure = replace(procedure, test="paired-t")
    basis = Basis(procedure.describe(Units("fold", count=folds, worth=folds)))
    return rank(
        metric=metric,
        values=means,
        intervals=intervals,
        pairs=pair_matrix(rows),
        procedure=procedure,
        basis=basis,
        precision=precision,
    )
