"""NIST (Doddington 2002), equal to mteval-v13a.pl's."""

import math
from dataclasses import dataclass

import numpy as np

from scoring import kernels
from scoring.arrays import Array, ratio
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.overlap import match, ngram_totals
from scoring.metrics.scale import Scale

# An output two thirds as long as the references keeps half its score.
_PENALTY_FACTOR = math.log(0.5) / math.log(2 / 3) ** 2


@dataclass(frozen=True)
class Nist(AdditiveMetric):
    """N-gram precision in which rare n-grams count for more.

    Rows: mean reference length, matched information by order, output n-grams by order.
    """

    order: int = 5

    name = "nist"
    counts_words = True
    scale = Scale.RAW

    def __post_init__(self) -> None:
        self.require_between("order", 1, 9)

    @property
    def title(self) -> str:
        return "NIST" if self.order == 5 else f"NIST-{self.order}"

    def prepare(self, references: References) -> tuple[References, Array]:
        vocabulary = references.vocabulary(self.settings.tokenizer)
        total = len(vocabulary.tokens.ids)
        slots = 2 ** (3 * total // 2 + 8).bit_length()
        information = np.zeros((self.order, total))
        scratch = np.empty(4 * total + slots, np.uint32), np.empty(slots + total, np.uint64)
        kernels.ngrams.information(*vocabulary.tokens, vocabulary.id_of("0"), information, *scratch)
        return references, information

    def statistics(self, prepared: tuple[References, Array], output: Output) -> Array:
        references, information = prepared
        ours, theirs = (text.tokens(self.settings.tokenizer) for text in (output, references))
        return np.column_stack(
            [
                references.mean_of(references.by_segment(theirs.lengths)),
                match(ours, theirs, self.order, information).pooled,
                ngram_totals(ours.lengths, self.order),
            ]
        )

    def from_totals(self, totals: Array) -> Array:
        return np.asarray(self._by_order(totals).sum(axis=1) * self._penalty(totals))

    def _by_order(self, totals: Array) -> Array:
        information, ngrams = np.split(totals[:, 1:], 2, axis=1)
        return np.asarray(information / np.maximum(ngrams, 1))

    def _penalty(self, totals: Array) -> Array:
        lengths = np.clip(ratio(totals[:, 1 + self.order], totals[:, 0]), 1e-9, 1)
        return np.asarray(np.exp(_PENALTY_FACTOR * np.log(lengths) ** 2))

    def explain(self, prepared: object, output: Output, statistics: Array) -> list[Explanation]:
        totals = statistics.sum(axis=0, keepdims=True)
        by_order = enumerate(self._by_order(totals)[0].tolist(), 1)
        return [
            Breakdown(
                f"{self.title}: information per n-gram",
                ["Part", "Value"],
                [
                    *([f"{order}-grams", value] for order, value in by_order),
                    ["Length penalty", self._penalty(totals).item()],
                ],
                decimals=4,
            )
        ]
