"""The array type that every layer passes around, and arithmetic that several of them share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = 0.0) -> Array:
    """Divide element by element, giving `otherwise` where the denominator is zero."""
    result = np.full(np.broadcast(numerator, denominator).shape, otherwise, float)
    np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))
    return result


def f_measure(precision: Array, recall: Array, beta: float = 1.0) -> Array:
    """The weighted harmonic mean in which recall counts `beta` times as much as precision."""
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def optional(value: float) -> float | None:
    """Turn NaN, which marks an undefined value inside arrays, into None."""
    return None if value != value else float(value)
