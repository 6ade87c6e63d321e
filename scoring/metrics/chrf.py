"""chrF and chrF++ (Popović 2015, 2017), equal to sacrebleu's."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, f_measure, ratio
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.overlap import match, ngram_totals
from scoring.tokenizers.special import PeeledWords
from scoring.tokenizers.text import Tokens
from scoring.tokenizers.words import characters


@dataclass(frozen=True)
class Chrf(AdditiveMetric):
    """The F-score of character n-grams and, in chrF++, of word n-grams.

    Rows: by order, the output's n-grams, then the best reference's, then the matches.
    """

    char_order: int = 6
    word_order: int = 0
    beta: float = 2.0

    name = "chrf"

    def __post_init__(self) -> None:
        self.require_between("char_order", 1, 20)
        self.require_between("word_order", 0, 9)
        self.require_between("beta", 0, 100)

    @property
    def title(self) -> str:
        return ("chrF" if self.beta == 2 else f"chrF{self.beta:g}") + "+" * self.word_order

    def conditions(self) -> dict[str, object]:
        return {**self.untokenized_conditions(), "eff": True, "space": False}

    def statistics(self, prepared: References, output: Output) -> Array:
        lowercase = self.settings.lowercase
        ours = characters(output.cased(lowercase), keep_spaces=False)
        theirs = prepared.cased(lowercase).derive(characters, False)
        counts = _count(prepared, ours, theirs, self.char_order)
        if self.word_order:
            ours, theirs = (text.tokens(PeeledWords(lowercase)) for text in (output, prepared))
            counts = np.concatenate([counts, _count(prepared, ours, theirs, self.word_order)], -1)
        counts = counts.reshape(prepared.segments, prepared.count, -1).astype(float)
        if prepared.count == 1:
            return counts[:, 0]
        merits = prepared.by_segment(self.from_totals(counts.reshape(-1, counts.shape[-1])))
        return counts[prepared.best(merits)]

    def from_totals(self, totals: Array) -> Array:
        return 100 * f_measure(*_precision_and_recall(totals), self.beta)

    def explain(self, prepared: References, output: Output, statistics: Array) -> list[Explanation]:
        precision, recall = _precision_and_recall(statistics.sum(axis=0, keepdims=True))
        return [
            Breakdown(
                f"{self.title}: precision and recall",
                ["Mean over orders", "%"],
                [["Precision", 100 * precision.item()], ["Recall", 100 * recall.item()]],
            )
        ]


def _count(references: References, ours: Tokens, theirs: Tokens, orders: int) -> Array:
    """N-gram counts: segments × references × (output, reference, matches) × orders."""
    in_reference = ngram_totals(references.by_segment(theirs.lengths), orders)
    # sacrebleu counts no output n-grams of an order that the reference is too short for.
    in_output = ngram_totals(ours.lengths, orders)[:, None] * (in_reference > 0)
    return np.stack([in_output, in_reference, match(ours, theirs, orders).each], axis=2)


def _precision_and_recall(totals: Array) -> tuple[Array, Array]:
    """Each as a mean over the orders that both sides have; no other order has a match."""
    in_output, in_reference, matches = np.split(np.ascontiguousarray(totals.T), 3)
    orders = (in_output > 0).sum(axis=0)
    return (
        ratio((matches / np.maximum(in_output, 1)).sum(axis=0), orders),
        ratio((matches / np.maximum(in_reference, 1)).sum(axis=0), orders),
    )
