"""One system against others. A board is built by adding its systems one at a time."""

from collections.abc import Sequence

import numpy as np

from scoring.arrays import Array, ratio
from scoring.significance import classical, jackknife, resampled
from scoring.significance.classical import Outcome
from scoring.significance.samples import Resampled, Sample
from scoring.significance.units import FEWEST_TESTABLE, Units

# `lead` is the sign of the difference as the test sees it, `effect` Cohen's d of the paired segment
# scores, and `error` the standard error of the difference: the bootstrap's, or the jackknife's.
PAIR = np.dtype([("p", "<f8"), ("lead", "i1"), ("effect", "<f8"), ("error", "<f8")])
UNTESTED_PAIR = np.array((np.nan, 0, np.nan, 0), PAIR)
_BYTES = np.dtype((np.void, PAIR.itemsize))
_CELLS_AT_ONCE = 2**16


def against(ours: Sample, others: Sequence[Sample], test: str) -> Array:
    """A `PAIR` for each of the others. p is NaN where no test is possible."""
    units = ours.design.summary
    pairs = bootstrap_against(ours, others, units)
    if test != "bootstrap" and units.are_testable:
        for index, theirs in enumerate(others):
            if not np.isnan(ours.value - theirs.value):
                pairs["p"][index], pairs["lead"][index] = _run(test, ours, theirs)
    return pairs


def bootstrap_against(ours: Resampled, others: Sequence[Resampled], units: Units) -> Array:
    """`against` with the default test, which needs neither the metric nor the test set."""
    pairs = np.full(len(others), UNTESTED_PAIR)
    if not others or not units.count:
        return pairs
    values = np.array([each.value for each in others])
    pairs["effect"] = effect_sizes(ours.segments, [each.segments for each in others])
    if units.are_testable:
        pairs["lead"] = np.sign(np.nan_to_num(ours.value - values))
        if units.are_few_documents:
            replicates = np.array([each.replicates for each in others])
            pairs["error"] = errors = jackknife.standard_errors(ours.replicates - replicates)
            pairs["p"] = resampled.jackknifed(errors, ours.value, values, units)
        else:
            resamples = np.array([each.resamples for each in others])
            deviations = resampled.centred(ours.resamples - resamples)
            pairs["error"] = resampled.root_mean_square(deviations)
            pairs["p"] = resampled.bootstrap(deviations, ours.value, values, units)
    pairs[np.isnan(ours.value - values)] = UNTESTED_PAIR
    return pairs


def _run(test: str, ours: Sample, theirs: Sample) -> Outcome:
    design = ours.design
    if test == "randomization":
        return Outcome(resampled.randomization(ours, theirs), np.sign(ours.value - theirs.value))
    if test != "mcnemar":
        fewest = FEWEST_TESTABLE if design.unit == "document" else 2
        if (~np.isnan(ours.unit_scores + theirs.unit_scores)).sum() < fewest:
            return Outcome(np.nan, 0)
        return classical.ON_UNIT_SCORES[test](ours.unit_scores, theirs.unit_scores)
    return _mcnemar(ours, theirs)


def _mcnemar(ours: Sample, theirs: Sample) -> Outcome:
    """McNemar's test, which is exact if each unit is one answer.

    The answers within a line or a document are a cluster.
    """
    design = ours.design
    first, second = (-each.metric.mistakes(each.statistics) for each in (ours, theirs))
    if design.count < design.segments:
        return classical.clustered_mcnemar(first, second, design.units)
    gaps = np.abs(first - second)[first != second]
    if not len(gaps) or gaps.min() == gaps.max():
        return classical.sign(first, second)
    p, lead = classical.clustered_mcnemar(first, second, design.units)
    # The few lines that differ all fall the same way by chance this often.
    return Outcome(max(p, 2.0 ** (1 - len(gaps))), lead)


def effect_sizes(ours: Array, others: Sequence[Array] | Array) -> Array:
    """Cohen's d against each: 0 for equal scores, NaN for no gap or one that never varies."""
    step = max(1, _CELLS_AT_ONCE // len(ours))
    effects = np.empty(len(others))
    for start in range(0, len(others), step):
        gaps = ours - np.asarray(others[start : start + step])
        means, counts = resampled.row_means(gaps)
        variances, _ = resampled.row_means((gaps - means[:, None]) ** 2)
        spreads = np.sqrt(ratio(variances * counts, counts - 1))
        varies = spreads > resampled.TOLERANCE * np.abs(means)
        constant = np.where(means == 0, 0, np.nan)
        effects[start : start + step] = np.where(varies, ratio(means, spreads), constant)
    return effects


def pair_matrix(rows: Sequence[Array]) -> Array:
    """All pairs both ways round, from each system's pairs with those before it."""
    count = len(rows)
    matrix = np.zeros((count, count), PAIR)
    # As bare bytes, which NumPy copies several times faster than records.
    cells = matrix.view(_BYTES)
    for at, row in enumerate(rows):
        cells[at, :at] = cells[:at, at] = row.view(_BYTES)
    np.fill_diagonal(matrix["p"], np.nan)
    for field in ("lead", "effect"):
        np.negative(matrix[field], out=matrix[field], where=~np.tri(count, dtype=bool))
    return matrix


def wins_ties_losses(ours: Sample, theirs: Sample) -> tuple[int, int, int]:
    """Segments on which the first system does better, the same, and worse."""
    gaps = classical.differences(ours.segments, theirs.segments)
    gaps = gaps if ours.metric.higher_is_better else -gaps
    return int((gaps > 0).sum()), int((gaps == 0).sum()), int((gaps < 0).sum())
