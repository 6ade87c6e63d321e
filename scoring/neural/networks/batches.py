"""Run sequences through a network in batches of like length, which shrink if memory runs out."""

import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from scoring.neural.runtime import ModelError

# Tokens in a batch, padding included. A CPU gains nothing from more.
_TOKENS = {"cpu": 1024, "cuda": 32_768}
# The share of those that may be padding: about what one more batch would cost.
_PADDING = 1 / 32
# The same where only attention sees it; see `packing.py`.
_PADDING_IF_PACKED = 1 / 3

# From token ids and the mask of those that are not padding, an answer for each row.
Forward = Callable[[Tensor, Tensor], Sequence[Any] | Tensor]


class Batcher:
    def __init__(self, device: torch.device, is_packed: bool) -> None:
        self.padding_share = _PADDING_IF_PACKED if is_packed else _PADDING
        self.device = device
        self.tokens = _TOKENS[device.type]

    def halve(self, times: int) -> None:
        """Keep batches to the usual size, halved so many times, or below."""
        self.tokens = max(1, min(self.tokens, _TOKENS[self.device.type] >> times))

    def run(self, forward: Forward, sequences: Sequence[list[int]], padding: int) -> list[Any]:
        """The answer for each sequence. `padding` is the id that fills up the shorter ones."""
        answers: list[Any] = [None] * len(sequences)
        # Shortest last, so that rows are taken from the front.
        order = sorted(range(len(sequences)), key=lambda at: -len(sequences[at]))
        start = 0
        while start < len(order):
            rows = list(self._next_batch(sequences, order, start))
            batch = self._attempt(forward, [sequences[at] for at in rows], padding)
            if batch is None:
                self._shrink(len(rows), len(sequences[rows[0]]))
                continue
            for at, answer in zip(rows, batch, strict=True):
                answers[at] = answer
            start += len(rows)
        return answers

    def _next_batch(
        self, sequences: Sequence[list[int]], order: list[int], start: int
    ) -> Iterator[int]:
        width = max(1, len(sequences[order[start]]))
        wasted = 0
        for at in order[start : start + max(1, self.tokens // width)]:
            wasted += len(sequences[order[start]]) - len(sequences[at])
            if wasted > self.tokens * self.padding_share:
                return
            yield at

    def _attempt(
        self, forward: Forward, sequences: list[list[int]], padding: int
    ) -> Sequence[Any] | Tensor | None:
        """The batch's answers, or None if memory ran out."""
        lengths = np.array([len(ids) for ids in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, padding)
        ids[mask] = np.concatenate(sequences)
        try:
            return forward(*(torch.from_numpy(each).to(self.device) for each in (ids, mask)))
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
            return None

    def _shrink(self, rows: int, width: int) -> None:
        if rows == 1:
            raise ModelError(
                f"The {self.device.type} device has too little memory for even one segment."
                " precision=bf16 needs half as much."
            )
        self.tokens = rows // 2 * width
        release_memory()


def is_out_of_memory(error: BaseException) -> bool:
    # On a CPU, and in cuBLAS, torch raises a plain RuntimeError.
    signs = ("allocate memory", "out of memory", "bad_alloc", "ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def release_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()
