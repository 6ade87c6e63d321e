"""The table model, and how its cells read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

MISSING = "–"


class Estimate(NamedTuple):
    value: float | None
    interval: tuple[float, float] | None


class Range(NamedTuple):
    """A rank range. That of a system without a rank is empty."""

    low: int | None
    high: int | None

    @classmethod
    def of(cls, rank: tuple[int, int] | None) -> Range:
        return cls(*rank) if rank else cls(None, None)

    def __str__(self) -> str:
        if self.low is None:
            return MISSING
        return str(self.low) if self.low == self.high else f"{self.low}–{self.high}"


class Probability(float):
    """A p-value, which is never shown as zero."""

    def __str__(self) -> str:
        return "<0.001" if self < 0.001 else f"{self:.3f}"


Cell = str | int | float | Estimate | Range | None


class Column(NamedTuple):
    """A column's heading. One of figures has `decimals`, and is set flush right."""

    title: str
    decimals: int | None = None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    # The rows that have a line above them.
    rules: Collection[int] = ()
    notes: Sequence[str] = ()
    # What sets it apart from other tables of its kind, in a few words each, for its file's name.
    variant: Sequence[str] = ()

    def shown_rows(self) -> list[list[str]]:
        return [
            [shown(cell, column.decimals) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]

    def flattened(self) -> tuple[list[str], list[list[str | float | None]]]:
        """Headings and rows for programs to read: intervals and ranges get columns of their own."""
        headings = []
        first_row = self.rows[0] if self.rows else [None] * len(self.columns)
        for column, cell in zip(self.columns, first_row, strict=True):
            suffixes = {Estimate: ("", " low", " high"), Range: (" from", " to")}
            headings += [column.title + suffix for suffix in suffixes.get(type(cell), ("",))]
        return headings, [[part for cell in row for part in _parts(cell)] for row in self.rows]


def _parts(cell: Cell) -> Sequence[str | float | None]:
    if isinstance(cell, Estimate):
        return cell.value, *(cell.interval or (None, None))
    if isinstance(cell, Probability):
        return (float(cell),)
    return cell if isinstance(cell, Range) else (cell,)


def shown(cell: Cell, decimals: int | None) -> str:
    if cell is None:
        return MISSING
    if isinstance(cell, Estimate):
        bounds = ", ".join(shown(bound, decimals) for bound in cell.interval or ())
        return shown(cell.value, decimals) + (f" [{bounds}]" if bounds else "")
    if isinstance(cell, float) and not isinstance(cell, Probability):
        # A wild prediction can give an error of forty digits.
        return f"{cell:.2e}" if abs(cell) >= 1e9 else f"{cell:z.{decimals or 0}f}"
    return str(cell)


def significance(is_significant: bool | None) -> str:
    """A test's result in words. None is a pair that was not tested."""
    if is_significant is None:
        return "not tested"
    return "yes" if is_significant else "no"


def probability(p: float | None) -> Probability | None:
    return None if p is None else Probability(p)
