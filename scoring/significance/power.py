"""How large a difference is, and how small a one the test set can detect."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from scoring.significance.units import Units

POWER = 0.8
# The tests that weigh the difference of the corpus scores against its spread. The power of the
# others does not follow from that spread.
TESTS_OF_KNOWN_POWER = ("bootstrap", "randomization")
_QUANTILES = 1000
_HALVINGS = 30
# Its square is still a number.
_LARGEST_FACTOR = 1e100
_EFFECT_NAMES = ((0.8, "large"), (0.5, "medium"), (0.2, "small"), (0, "negligible"))


def detectable_difference(error: float, alpha: float, units: Units | None = None) -> float:
    """The smallest true difference that a two-sided test at `alpha` finds 80% of the time.

    Where the test of these units allows for their small number, so does this.
    """
    if units and units.are_few_documents:
        return _students_multiple(units.count - 1, alpha) * error
    if units and units.are_worth_few:
        freedom = units.worth - 1
        return _students_multiple(freedom, alpha) * error * math.sqrt(units.worth / freedom)
    normal = NormalDist()
    return (normal.inv_cdf(1 - alpha / 2) + normal.inv_cdf(POWER)) * error


@lru_cache(maxsize=1024)
def _students_multiple(freedom: float, alpha: float) -> float:
    """The noncentrality at which Student's t test has that power.

    Found by bisection, since SciPy's own inverse can run for minutes at a small alpha.
    """
    from scipy.special import chdtri, ndtr, stdtrit

    # What the difference must exceed, in true standard errors, at quantiles of the estimated one.
    spreads = np.sqrt(chdtri(freedom, (np.arange(_QUANTILES) + 0.5) / _QUANTILES) / freedom)
    hurdles = -stdtrit(freedom, alpha / 2) * spreads
    low = 0.0
    high = float(hurdles.max()) + 1
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if ndtr(middle - hurdles).mean() < POWER else (low, middle)
    return high


def segments_needed(difference: float, detectable: float, segments: int) -> int:
    """How large a test set of the same kind would have to be to detect `difference`."""
    return math.ceil(segments * min(detectable / abs(difference), _LARGEST_FACTOR) ** 2)


def effect_name(effect: float) -> str:
    """Cohen's (1988) word for an effect size. NaN, a gap that never varies, is large."""
    return next((name for least, name in _EFFECT_NAMES if abs(effect) >= least), "large")
