"""What a metric can say about its score, in forms that any interface can show."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Breakdown:
    """A small table. The first cell of a row is its heading."""

    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]
    decimals: int = 2


@dataclass(frozen=True)
class Curve:
    """A line through the unit square."""

    title: str
    x_label: str
    y_label: str
    x: list[float]
    y: list[float]


Explanation = Breakdown | Curve


def without_repeats(parts: Iterable[Explanation]) -> list[Explanation]:
    """Each part once: several metrics may offer the same one, such as a confusion matrix."""
    distinct: list[Explanation] = []
    for part in parts:
        if part not in distinct:
            distinct.append(part)
    return distinct
