"""How finely figures are given. All rounding that hides something from a reader is done here."""

import math
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array
from scoring.metrics.description import Description

_EFFECT_DECIMALS = 2
_COEFFICIENT_DECIMALS = 4
# Counts are no finer than scores: one part in this many.
_FINEST_SHARE = 10_000


@dataclass(frozen=True)
class Precision:
    """Rounds each kind of figure, unless it is exact. NaN, an undefined one, passes through."""

    is_exact: bool

    def score(self, figure: float, decimals: int) -> float:
        """Round a score, or anything on its scale: a bound, a difference, a mean, a spread."""
        # Python's round, which agrees with how a figure is printed.
        return figure if self.is_exact else round(figure, decimals)

    def scores(self, figures: Array, metric: Description) -> Array:
        if self.is_exact:
            return figures
        decimals = metric.decimals
        rounded = [self.score(figure, decimals) for figure in figures.ravel().tolist()]
        return np.array(rounded).reshape(figures.shape)

    def p(self, p: float) -> float:
        return p if self.is_exact else float(f"{p:.3g}")

    def effect(self, effect: float) -> float:
        return effect if self.is_exact else round(effect, _EFFECT_DECIMALS)

    def coefficient(self, figure: float) -> float:
        """Round a correlation, or an accuracy over pairs."""
        return figure if self.is_exact else round(figure, _COEFFICIENT_DECIMALS)

    def count(self, count: int, total: int) -> int:
        step = 1 if self.is_exact else math.ceil(total / _FINEST_SHARE)
        return round(count / step) * step

    def edges(self, edges: list[float], decimals: int) -> list[float]:
        """A histogram's edges, stretched to the next round figure at either end."""
        if self.is_exact:
            return edges
        scale = 10**decimals
        low, high = float(math.floor(edges[0] * scale)), float(math.ceil(edges[-1] * scale))
        return [edge / scale for edge in np.linspace(low, max(high, low + 1), len(edges)).tolist()]


EXACT = Precision(is_exact=True)
