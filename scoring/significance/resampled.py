"""The paired bootstrap (Koehn 2004) and approximate randomization (Riezler and Maxwell 2005)."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.tallied import TalliedMetric
from scoring.significance import jackknife
from scoring.significance.samples import Sample
from scoring.significance.units import Units

# Differences below this share of the scores are rounding noise, and count as ties.
TOLERANCE = 1e-10
# With fewer trials as extreme as this, a count says little, and the tail of a normal curve is used.
FEWEST_COUNTED = 10
_BATCHES_JOINED = 8

_erfc = np.vectorize(math.erfc, otypes=[float])


def centred(differences: Array) -> Array:
    """Each row less its mean. NaN, an undefined resample, stays."""
    return np.asarray(differences - row_means(differences)[0][:, None])


def root_mean_square(deviations: Array) -> Array:
    return np.asarray(np.sqrt(row_means(deviations**2)[0]))


def row_means(values: Array) -> tuple[Array, Array]:
    """The mean of what is defined in each row, and how much that is."""
    totals = values.sum(axis=1)
    counts = np.full(len(values), values.shape[1])
    if (gappy := np.isnan(totals)).any():
        totals[gappy] = np.nansum(values[gappy], axis=1)
        counts[gappy] -= np.isnan(values[gappy]).sum(axis=1)
    return ratio(totals, counts, np.nan), counts


def _slack(ours: float, theirs: Array) -> Array:
    return np.asarray(TOLERANCE * np.maximum(abs(ours), np.abs(theirs)))


def _p_values(deviations: Array, ours: float, theirs: Array, units: int) -> Array:
    """Two-sided p of each observed difference, given a row of differences that chance produces."""
    observed = np.abs(ours - theirs)
    extreme = (np.abs(deviations) >= (observed - _slack(ours, theirs))[:, None]).sum(axis=1)
    variances, defined = row_means(deviations**2)
    tail = _erfc(ratio(observed, np.sqrt(variances), np.inf) / math.sqrt(2))
    p = np.where(extreme < FEWEST_COUNTED, tail, (1 + extreme) / (1 + defined))
    # All units fall the same way by chance this often, so no test can claim less.
    return np.where(defined < FEWEST_COUNTED, np.nan, np.maximum(p, 2.0 ** (1 - units)))


def bootstrap(deviations: Array, ours: float, theirs: Array, units: Units) -> Array:
    """The bootstrap's p against each of `theirs`.

    `deviations` are the resampled differences, centred: a row for each of `theirs`.
    """
    p = _p_values(deviations, ours, theirs, units.count)
    if not units.are_worth_few:
        return p
    # Resampling a few units understates their variance; Student's t allows for that.
    from scipy.special import stdtr

    worth = units.worth
    error = root_mean_square(deviations) * math.sqrt(worth / (worth - 1))
    return np.asarray(
        np.maximum(p, 2 * stdtr(worth - 1, -ratio(np.abs(ours - theirs), error, np.inf)))
    )


def jackknifed(errors: Array, ours: float, theirs: Array, units: Units) -> Array:
    """The bootstrap's stand-in for few documents. `errors` has one for each of `theirs`."""
    return jackknife.p_values(ours - theirs, errors, _slack(ours, theirs), units.count)


def randomization(ours: Sample, theirs: Sample) -> float:
    metric = ours.metric
    if isinstance(metric, AdditiveMetric):
        gained = theirs.swapped_totals - ours.swapped_totals
        differences = metric.from_totals(ours.statistics.sum(axis=0) + gained)
        differences = differences - metric.from_totals(theirs.statistics.sum(axis=0) - gained)
    elif isinstance(metric, TalliedMetric):
        swapped = metric.swapper(ours.statistics, theirs.statistics, ours.design.units)
        differences = np.concatenate(list(map(swapped, _joined(ours.design.swaps()))))
    else:
        differences = _swapped_differences(ours, theirs)
    other = np.array([theirs.value])
    p = float(_p_values(differences[None], ours.value, other, ours.design.count)[0])
    are_few = ours.design.summary.are_few_documents
    if not are_few or not _is_beyond_counting(differences, ours.value, other):
        return p
    # Few documents have few swaps, and so a floor under p. Student's tail has none.
    errors = jackknife.standard_errors((ours.replicates - theirs.replicates)[None])
    return float(np.fmin(p, jackknifed(errors, ours.value, other, ours.design.summary)[0]))


def _joined(batches: Iterable[Array]) -> Iterator[Array]:
    """Several batches as one: a sparse product is much quicker for many trials at a time."""
    batches = iter(batches)
    while several := list(islice(batches, _BATCHES_JOINED)):
        yield np.concatenate(several)


def _is_beyond_counting(differences: Array, ours: float, theirs: Array) -> bool:
    """Whether hardly any trial gave a larger difference than the observed one."""
    larger = np.abs(differences) > np.abs(ours - theirs) + _slack(ours, theirs)
    return bool(larger.sum() < FEWEST_COUNTED)


def _swapped_differences(ours: Sample, theirs: Sample) -> Array:
    """The difference of the scores in each randomization trial, for any metric.

    It uses complementary weights over both systems' rows. Equal pairs of rows are weighed together.
    """
    design, width = ours.design, ours.statistics.shape[1]
    both = np.hstack([ours.statistics, theirs.statistics])
    pairs, pattern, counts = np.unique(both, axis=0, return_inverse=True, return_counts=True)
    differs = (pairs[:, :width] != pairs[:, width:]).any(axis=1)
    if not differs.any():
        return np.zeros(design.procedure.trials)
    aggregate = ours.metric.aggregator(
        np.vstack([pairs[differs, :width], pairs[differs, width:], pairs[~differs, :width]])
    )
    rows = np.argsort(pattern, kind="stable")
    units = design.units[rows[differs[pattern[rows]]]]
    starts = np.cumsum(counts[differs]) - counts[differs]
    differences = []
    for swaps in design.swaps():
        given = np.add.reduceat(swaps.take(units, axis=1), starts, axis=1, dtype=np.int32)
        kept = counts[differs] - given
        shared = np.broadcast_to(counts[~differs].astype(float), (len(swaps), (~differs).sum()))
        differences.append(
            aggregate(np.hstack([kept, given, shared]))
            - aggregate(np.hstack([given, kept, shared]))
        )
    return np.concatenate(differences)
