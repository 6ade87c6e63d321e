"""ROUGE-N, -L, -W, -S and -SU (Lin 2004)."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from scoring import kernels
from scoring.arrays import Array, f_measure, ratio
from scoring.metrics.contract import MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.overlap import Matches, match
from scoring.tokenizers.special import AlphanumericRuns
from scoring.tokenizers.text import Tokens

# Skip-bigrams outnumber words several times, so they are made for this many segments at a time.
_SKIP_BLOCK = 200


@dataclass(frozen=True)
class Rouge(MeanMetric):
    measure: str = "f"

    counts_words = True

    def __post_init__(self) -> None:
        self.require("measure", "f", "precision", "recall")

    @property
    def variant(self) -> str:
        return self.name.upper()

    @property
    def title(self) -> str:
        return self.variant if self.measure == "f" else f"{self.variant} {self.measure}"

    def conditions(self) -> dict[str, object]:
        return {**super().conditions(), "case": "lc"}

    @abstractmethod
    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        """What is shared (segments × references), and the size of each output and reference."""

    def score_segments(self, prepared: References, output: Output) -> Array:
        splitter = AlphanumericRuns(self.settings.tokenizer)
        shared, ours, theirs = self.overlap(
            output, output.tokens(splitter), prepared.tokens(splitter)
        )
        precision, recall = ratio(shared, ours[:, None]), ratio(shared, prepared.by_segment(theirs))
        f = f_measure(precision, recall)
        chosen = {"f": f, "precision": precision, "recall": recall}[self.measure]
        return 100 * chosen[prepared.best(f)]


@dataclass(frozen=True)
class RougeN(Rouge):
    order: int = 1

    name = "rouge-n"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_between("order", 1, 9)

    @property
    def variant(self) -> str:
        return f"ROUGE-{self.order}"

    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        # ROUGE-1 and -2 nearly always come together, and one pass counts both.
        splitter = AlphanumericRuns(self.settings.tokenizer)
        matches = output.derive(_match_words, splitter, max(self.order, 2))
        shorter = self.order - 1
        return (
            matches.each[:, :, shorter],
            np.maximum(ours.lengths - shorter, 0),
            np.maximum(theirs.lengths - shorter, 0),
        )


def _match_words(output: Output, splitter: AlphanumericRuns, orders: int) -> Matches:
    return match(output.tokens(splitter), output.references.tokens(splitter), orders)


class RougeL(Rouge):
    name = "rouge-l"

    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        return kernels.edit_distance.compare(*ours, *theirs, True), ours.lengths, theirs.lengths


@dataclass(frozen=True)
class RougeW(Rouge):
    weight: float = 1.2

    name = "rouge-w"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_between("weight", 1, 10)

    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        weighted = kernels.edit_distance.weighted_subsequences(*ours, *theirs, self.weight)
        return weighted ** (1 / self.weight), ours.lengths, theirs.lengths


@dataclass(frozen=True)
class RougeS(Rouge):
    skip: int = 4

    name = "rouge-s"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_between("skip", 0, 100)

    @property
    def variant(self) -> str:
        return f"{self.name.upper()}{self.skip}"

    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        sides = output.references.count
        blocks = []
        for start in range(0, output.references.segments, _SKIP_BLOCK):
            our_pairs = self._pairs(ours, start, start + _SKIP_BLOCK)
            their_pairs = self._pairs(theirs, start * sides, (start + _SKIP_BLOCK) * sides)
            shared = match(our_pairs, their_pairs, 1).each[:, :, 0]
            blocks.append((shared, our_pairs.lengths, their_pairs.lengths))
        shared, our_sizes, their_sizes = map(np.concatenate, zip(*blocks, strict=True))
        return shared, our_sizes, their_sizes

    def _pairs(self, tokens: Tokens, start: int, stop: int) -> Tokens:
        offsets = tokens.offsets[start : stop + 1]
        return Tokens(*kernels.ngrams.skip_bigrams(tokens.ids, offsets, self.skip))


class RougeSU(RougeS):
    name = "rouge-su"

    def overlap(self, output: Output, ours: Tokens, theirs: Tokens) -> tuple[Array, Array, Array]:
        shared, our_pairs, their_pairs = super().overlap(output, ours, theirs)
        unigrams = match(ours, theirs, 1).each[:, :, 0]
        return shared + unigrams, our_pairs + ours.lengths, their_pairs + theirs.lengths
