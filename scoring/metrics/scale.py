"""The range of a metric's scores, and what follows from it."""

from enum import StrEnum
from functools import cache
from math import inf


class Scale(StrEnum):
    """A range of scores. Sites store these values, so they must not change."""

    PERCENT = "0–100"
    ERROR_RATE = "0–100+"
    FRACTION = "0–1"
    CORRELATION = "−1–1"
    PENALTY = "0–25"
    # A network's output, which may stray past either end.
    ABOUT_FRACTION = "about 0–1"
    # These have no ends, and so cannot be averaged with other scales.
    RAW = "raw"
    HUMAN = "human"
    HUMAN_POINTS = "human points"

    @property
    def decimals(self) -> int:
        """How many a score is shown with."""
        return 2 if self in _LARGE else 4

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest possible score."""
        return _ENDS.get(self, (-inf, inf))

    @property
    def is_bounded(self) -> bool:
        """Whether its scores can be given in percent."""
        return self in _TO_PERCENT

    @property
    def to_percent(self) -> int:
        """The factor that turns a score into percent. Only a bounded scale has one."""
        return _TO_PERCENT[self]


_LARGE = (Scale.PERCENT, Scale.ERROR_RATE, Scale.HUMAN_POINTS)
_ENDS = {
    Scale.PERCENT: (0, 100),
    Scale.ERROR_RATE: (0, inf),
    Scale.FRACTION: (0, 1),
    Scale.CORRELATION: (-1, 1),
    Scale.PENALTY: (0, 25),
}
_TO_PERCENT = {
    Scale.PERCENT: 1,
    Scale.ERROR_RATE: 1,
    Scale.FRACTION: 100,
    Scale.CORRELATION: 100,
    Scale.PENALTY: 4,
    Scale.ABOUT_FRACTION: 100,
}


@cache
def as_scale(text: str) -> Scale:
    """The scale that a stored or a plug-in's text stands for.

    An unknown text has no ends. It has two decimals if it starts as a large scale does, such as
    "0–1000", and otherwise four.
    """
    if text in Scale:
        return Scale(text)
    return Scale.HUMAN_POINTS if text.startswith(_LARGE) else Scale.RAW
