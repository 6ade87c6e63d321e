"""The parts of a test set that have boards of their own."""

from dataclasses import dataclass

from scoring.arrays import Array


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows of the test set, against all references or a single one."""

    key: str
    title: str
    group: str
    rows: Array | None
    reference: str = ""
