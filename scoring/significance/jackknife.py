"""Student's t on the jackknife (Tukey 1958), for test sets of few documents.

A replicate is a score, or a difference of scores, with one unit left out.
"""

import numpy as np

from scoring.arrays import Array, ratio


def standard_errors(replicates: Array) -> Array:
    """The standard error of each row. NaN where the score is undefined without some unit."""
    return np.asarray(np.sqrt((replicates.shape[-1] - 1) * replicates.var(axis=-1)))


def p_values(gaps: Array, errors: Array, slack: Array, units: int) -> Array:
    """The two-sided p of each gap, with units − 1 degrees of freedom.

    Figures up to `slack` are rounding noise.
    """
    from scipy.special import stdtr

    p = 2 * stdtr(units - 1, -ratio(np.abs(gaps), errors, np.inf))
    # A gap that never varies has no t. All that it shows is that every unit fell the same way.
    p = np.where(errors <= slack, 2.0 ** (1 - units), p)
    return np.where(np.abs(gaps) <= slack, 1.0, p)


def interval(value: float, replicates: Array) -> tuple[float, float]:
    """The 95% interval."""
    from scipy.special import stdtrit

    margin = float(stdtrit(len(replicates) - 1, 0.975) * standard_errors(replicates))
    return value - margin, value + margin
