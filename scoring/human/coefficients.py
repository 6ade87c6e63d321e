"""Measures of agreement between two lists of scores, with their intervals."""

import math

import numpy as np

from scoring.arrays import Array, ratio
from scoring.significance.classical import from_scipy
from scoring.significance.design import Design
from scoring.significance.procedure import Procedure

Interval = tuple[float, float] | None
PERMUTATIONS = 1000
# The SciPy function, and the variance of Fisher's z as a / (n − b) (Fieller and others 1957).
_CORRELATIONS = {
    "pearson": ("pearsonr", 1.0, 3),
    "spearman": ("spearmanr", 1.06, 3),
    "kendall": ("kendalltau", 0.437, 4),
}


def correlation(statistic: str, ours: Array, theirs: Array) -> tuple[float, Interval]:
    """A correlation and its 95% interval.

    NaN with fewer than three scores, or where one side is constant.
    """
    function, variance, lost = _CORRELATIONS[statistic]
    if len(ours) < 3 or not np.ptp(ours) or not np.ptp(theirs):
        return math.nan, None
    value = float(from_scipy(function, ours, theirs).statistic)
    if len(ours) <= lost or abs(value) > 1 - 1e-12:
        return value, None
    margin = 1.959963984540054 * math.sqrt(variance / (len(ours) - lost))
    return value, (math.tanh(math.atanh(value) - margin), math.tanh(math.atanh(value) + margin))


def mean_over_pairs(matches: Array) -> tuple[float, Interval]:
    """The mean of a symmetric systems × systems table, with a bootstrap over the systems."""
    counted = ~np.isnan(matches) & ~np.eye(len(matches), dtype=bool)
    if len(matches) < 3 or not counted.any():
        return math.nan, None
    matches = np.where(counted, matches, 0)
    draws = np.concatenate(list(Design(Procedure(), len(matches)).draws()))
    totals = [((draws @ table) * draws).sum(axis=1) for table in (matches, counted)]
    low, high = np.nanpercentile(ratio(totals[0], totals[1], np.nan), [2.5, 97.5])
    return float(matches.sum() / counted.sum()), (float(low), float(high))


def same_order(ours: Array, theirs: Array) -> Array:
    """Systems × systems: 1 where both sides order two systems alike.

    Its mean is pairwise accuracy (Kocmi and others 2021).
    """
    return np.asarray(np.sign(ours[:, None] - ours) == np.sign(theirs[:, None] - theirs), float)


def permutation_p_values(matrix: Array) -> Array:
    """The one-sided p of each row's lead, for soft pairwise accuracy (Thompson and others 2024).

    Two rows are compared on the segments that both have. A tied trial counts half, so that the
    order of the systems does not matter.
    """
    judged = ~np.isnan(matrix)
    scores = np.where(judged, matrix, 0)
    count = len(matrix)
    slack = 1e-9 * np.abs(scores).max(initial=0)
    design = Design(Procedure("randomization", samples=PERMUTATIONS), matrix.shape[1])
    is_complete = bool((judged == judged[:1]).all())
    behind = np.zeros((count, count))
    for batch in design.swaps():
        swaps = batch.astype(float)
        totals = swaps @ scores.T
        for at in range(count - 1):
            if is_complete:
                moved = totals[:, at, None] - totals[:, at + 1 :]
            else:
                moved = swaps @ ((scores[at] - scores[at + 1 :]) * judged[at] * judged[at + 1 :]).T
            ties = (abs(moved) <= slack).sum(axis=0)
            behind[at, at + 1 :] += (moved < -slack).sum(axis=0) + ties / 2
    p = behind / PERMUTATIONS
    return np.where(judged @ judged.T, p + np.tril(1 - p.T, -1), np.nan)


def williams(first: float, second: float, between: float, count: int) -> float:
    """One-sided p that `first` exceeds `second`, two correlations with the same human scores.

    `between` is the correlation of the two metrics (Williams 1959; Graham and Baldwin 2014).
    """
    from scipy.special import stdtr

    if count < 4 or math.isnan(first + second + between):
        return math.nan
    determinant = max(0, 1 - first**2 - second**2 - between**2 + 2 * first * second * between)
    spread = 2 * determinant * (count - 1) / (count - 3)
    spread += ((first + second) / 2) ** 2 * (1 - between) ** 3
    if spread < 1e-14:
        # Two metrics that are one and the same; otherwise the statistic is undefined.
        return 1.0 if math.isclose(first, second, abs_tol=1e-9) else math.nan
    return float(
        stdtr(count - 3, (second - first) * math.sqrt((count - 1) * (1 + between) / spread))
    )


def fit_of_ids(human: Array, metric: Array) -> tuple[float, float]:
    """The correlation within systems, and its spread when the segment ids are shifted.

    Both are systems × lines. Shifting keeps each side's structure, but breaks their link.
    """
    both = ~np.isnan(human) & ~np.isnan(metric)
    sides = []
    for side in (human, metric):
        means = ratio(side.sum(axis=1, where=both), both.sum(axis=1))[:, None]
        sides.append(np.where(both, side - means, 0))
    scale = math.sqrt((sides[0] ** 2).sum() * (sides[1] ** 2).sum())
    if not scale or human.shape[1] < 3:
        return 0.0, math.inf
    spectrum = (np.fft.rfft(sides[0]) * np.fft.rfft(sides[1]).conj()).sum(axis=0)
    shifted = np.fft.irfft(spectrum, human.shape[1]) / scale
    return float(shifted[0]), float(shifted[1:].std())
