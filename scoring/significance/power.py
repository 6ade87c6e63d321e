"""How large a difference is, and how small a one the test set can detect."""

import math
from statistics import NormalDist

POWER = 0.8
_EFFECT_NAMES = ((0.8, "large"), (0.5, "medium"), (0.2, "small"), (0, "negligible"))


def detectable_difference(error: float, alpha: float) -> float:
    """The smallest true difference that one uncorrected two-sided test finds 80% of the time."""
    normal = NormalDist()
    return (normal.inv_cdf(1 - alpha / 2) + normal.inv_cdf(POWER)) * error


def segments_needed(difference: float, detectable: float, segments: int) -> int:
    """How large a test set of the same kind would have to be to detect `difference`."""
    return math.ceil(segments * (detectable / difference) ** 2)


def effect_name(effect: float) -> str:
    """Cohen's (1988) words. NaN is a gap that never varies, which no threshold would call small."""
    return next((name for least, name in _EFFECT_NAMES if abs(effect) >= least), "large")
