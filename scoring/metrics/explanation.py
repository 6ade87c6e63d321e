"""What a metric can say about its score, in forms that any interface can show."""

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
