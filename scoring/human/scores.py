"""What people made of each system, on one criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.arrays import Array

_BY_SYSTEM = ("values", "raw", "z", "judgments", "matrix")


@dataclass(frozen=True, eq=False)
class HumanScores:
    """All systems' scores on one criterion.

    `matrix` is systems × `items`, with NaN where nobody judged.
    """

    criterion: str
    kind: str
    systems: list[str]
    items: Array
    matrix: Array
    values: Array
    raw: Array
    z: Array
    judgments: Array
    # Whether the items can be line numbers, from 0.
    on_lines: bool
    standardized: bool
    # Krippendorff's α, and the number of items judged more than once.
    agreement: float | None
    judged_twice: int

    @property
    def segments(self) -> Array:
        return np.asarray((~np.isnan(self.matrix)).sum(axis=1))

    def only(self, systems: Sequence[int]) -> HumanScores:
        arrays = {name: getattr(self, name)[list(systems)] for name in _BY_SYSTEM}
        return replace(self, systems=[self.systems[at] for at in systems], **arrays)
