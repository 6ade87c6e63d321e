"""What all networks share: where they run, and how they work through many cases."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from math import isfinite
from typing import NamedTuple

import torch

from scoring.neural.networks.batches import Batcher
from scoring.neural.runtime import ModelError, Step
from scoring.neural.verdicts import Case, Verdict

# Verdicts are handed over after about this many characters for each token of a batch.
_CHARACTERS_AT_ONCE = 24


class Placement(NamedTuple):
    """Where a network is being loaded to."""

    device: torch.device
    dtype: torch.dtype
    progress: Callable[[Step], None]


class Network(ABC):
    def __init__(self, placement: Placement, is_packed: bool) -> None:
        self.device = placement.device
        self.batcher = Batcher(placement.device, is_packed)

    @abstractmethod
    def judge(self, cases: Sequence[Case]) -> list[Verdict]: ...

    def verdicts(self, cases: Sequence[Case]) -> Iterator[dict[Case, Verdict]]:
        for group in self._groups(cases):
            with torch.inference_mode():
                verdicts = self.judge(group)
            if not all(isfinite(verdict.score) for verdict in verdicts):
                raise ModelError("The model gave a score that is no number. Check its weights.")
            yield dict(zip(group, verdicts, strict=True))

    def _groups(self, cases: Sequence[Case]) -> Iterator[list[Case]]:
        """Cases of like length, a few batches' worth. The longest come first, to fail early."""
        group: list[Case] = []
        size = 0
        for case in sorted(cases, key=lambda case: -case.size):
            group.append(case)
            size += case.size
            if size >= self.batcher.tokens * _CHARACTERS_AT_ONCE:
                yield group
                group, size = [], 0
        if group:
            yield group
