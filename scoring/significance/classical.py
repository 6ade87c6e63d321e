"""The classical tests, on SciPy. Each gives a two-sided p, and the side that it favours.

SciPy takes a moment to load, so it is imported only by the tests that are run.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from scoring.arrays import Array


class Outcome(NamedTuple):
    """A test's p, and the side that it favours.

    `lead` is above zero if the test finds the first sample higher, zero if it takes no side.
    """

    p: float
    lead: float


UNDECIDED = Outcome(1.0, 0.0)


def differences(ours: Array, theirs: Array) -> Array:
    """The differences that are defined, rounded so that those equal on paper are tied."""
    defined = ~(np.isnan(ours) | np.isnan(theirs))
    ours, theirs = ours[defined], theirs[defined]
    largest = max(np.abs(ours).max(initial=0), np.abs(theirs).max(initial=0))
    scale = 10.0 ** np.ceil(np.log10(largest)) if largest else 1.0
    return np.asarray(np.round((ours - theirs) / scale, 12) * scale)


def from_scipy(test: str, *samples: Array, **options: object) -> Any:
    from scipy import stats

    # SciPy warns of constant samples, and gives NaN or the right limit for them.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return getattr(stats, test)(*samples, **options)


def _outcome(p: float, lead: float) -> Outcome:
    return UNDECIDED if np.isnan(p) else Outcome(min(1.0, float(p)), float(np.sign(lead)))


def paired_t(ours: Array, theirs: Array) -> Outcome:
    gaps = differences(ours, theirs)
    if len(gaps) < 2:
        return UNDECIDED
    return _outcome(from_scipy("ttest_1samp", gaps, popmean=0).pvalue, gaps.mean())


def wilcoxon(ours: Array, theirs: Array) -> Outcome:
    gaps = differences(ours, theirs)
    unequal = gaps[gaps != 0]
    if not len(unequal):
        return UNDECIDED
    signed_ranks = np.sign(unequal) @ from_scipy("rankdata", np.abs(unequal))
    return _outcome(from_scipy("wilcoxon", gaps).pvalue, signed_ranks)


def sign(ours: Array, theirs: Array) -> Outcome:
    """The sign test. On right and wrong answers, this is the exact form of McNemar's test."""
    from scipy.special import bdtr

    gaps = differences(ours, theirs)
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    return _outcome(2 * bdtr(min(wins, losses), wins + losses, 0.5), wins - losses)


def clustered_mcnemar(ours: Array, theirs: Array, clusters: Array) -> Outcome:
    """McNemar's test where the items of a document are not independent (Obuchowski 1998)."""
    from scipy.special import chdtrc

    gaps = np.bincount(clusters, ours - theirs)
    if not gaps.any():
        return UNDECIDED
    statistic = (len(gaps) - 1) / len(gaps) * gaps.sum() ** 2 / (gaps**2).sum()
    return _outcome(chdtrc(1, statistic), gaps.sum())


def _unpaired(test: Callable[[Array, Array], Outcome]) -> Callable[[Array, Array], Outcome]:
    def on_defined_scores(ours: Array, theirs: Array) -> Outcome:
        ours, theirs = ours[~np.isnan(ours)], theirs[~np.isnan(theirs)]
        if min(len(ours), len(theirs)) < 2 or np.array_equal(ours, theirs):
            return UNDECIDED
        return test(ours, theirs)

    return on_defined_scores


@_unpaired
def student_t(ours: Array, theirs: Array) -> Outcome:
    result = from_scipy("ttest_ind", ours, theirs)
    return _outcome(result.pvalue, result.statistic)


@_unpaired
def welch_t(ours: Array, theirs: Array) -> Outcome:
    result = from_scipy("ttest_ind", ours, theirs, equal_var=False)
    return _outcome(result.pvalue, result.statistic)


@_unpaired
def mann_whitney(ours: Array, theirs: Array) -> Outcome:
    result = from_scipy("mannwhitneyu", ours, theirs)
    return _outcome(result.pvalue, result.statistic - len(ours) * len(theirs) / 2)


@_unpaired
def f_test(ours: Array, theirs: Array) -> Outcome:
    """Whether the variances differ, which makes neither system the better one."""
    from scipy.special import fdtr, fdtrc

    with np.errstate(divide="ignore", invalid="ignore"):
        arguments = (len(ours) - 1, len(theirs) - 1, ours.var(ddof=1) / theirs.var(ddof=1))
    return _outcome(2 * min(fdtr(*arguments), fdtrc(*arguments)), 0)


ON_UNIT_SCORES: dict[str, Callable[[Array, Array], Outcome]] = {
    "paired-t": paired_t,
    "wilcoxon": wilcoxon,
    "sign": sign,
    "student-t": student_t,
    "welch-t": welch_t,
    "mann-whitney": mann_whitney,
    "f": f_test,
}
