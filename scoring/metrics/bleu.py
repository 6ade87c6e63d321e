"""BLEU (Papineni et al. 2002), equal to sacrebleu's with its default `exp` smoothing."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.contract import AdditiveMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.metrics.overlap import match, ngram_totals


@dataclass(frozen=True)
class Bleu(AdditiveMetric):
    """The geometric mean of n-gram precisions, with a penalty for brevity.

    Rows: output length, closest reference length, matches by order, n-grams by order.
    """

    order: int = 4

    name = "bleu"
    counts_words = True

    def __post_init__(self) -> None:
        self.require_between("order", 1, 9)

    @property
    def title(self) -> str:
        return "BLEU" if self.order == 4 else f"BLEU-{self.order}"

    def conditions(self) -> dict[str, object]:
        return {**super().conditions(), "eff": False, "smooth": "exp"}

    def statistics(self, prepared: References, output: Output) -> Array:
        ours, theirs = (text.tokens(self.settings.tokenizer) for text in (output, prepared))
        lengths = prepared.by_segment(theirs.lengths)
        gaps = lengths - ours.lengths[:, None]
        # Of two equally close references, the shorter counts.
        closest = lengths[prepared.best(-2 * np.abs(gaps) - (gaps > 0))]
        matches = match(ours, theirs, self.order).pooled
        totals = ngram_totals(ours.lengths, self.order)
        return np.column_stack([ours.lengths, closest, matches, totals])

    def from_totals(self, totals: Array) -> Array:
        complete = totals[:, -1] > 0
        return np.asarray(self.segment_scores(totals) * complete)

    def segment_scores(self, statistics: Array) -> Array:
        """Sentence BLEU with effective order: orders longer than the output are left out."""
        columns = np.ascontiguousarray(statistics.T)
        matches, ngrams = columns[2 : 2 + self.order], columns[2 + self.order :]
        missing = matches == 0
        if missing.any():
            matches = np.where(missing, 0.5 ** missing.cumsum(axis=0), matches)
        mean_log = ratio(np.log(ratio(matches, ngrams, 1).prod(axis=0)), (ngrams > 0).sum(axis=0))
        penalty = brevity_penalty(columns[0], columns[1])
        return np.asarray(100 * penalty * np.exp(mean_log) * ~missing[0])

    def explain(self, prepared: References, output: Output, statistics: Array) -> list[Explanation]:
        length, reference_length, *counts = statistics.sum(axis=0).astype(int).tolist()
        by_order = zip(counts[: self.order], counts[self.order :], strict=True)
        return [
            Breakdown(
                "N-gram precisions",
                ["Order", "Matches", "In the output", "Precision (%)"],
                [
                    [f"{order}-grams", matches, total, 100 * matches / total if total else None]
                    for order, (matches, total) in enumerate(by_order, 1)
                ],
            ),
            Breakdown(
                "Brevity penalty",
                ["Figure", "Value"],
                [
                    ["Output tokens", length],
                    ["Reference tokens", reference_length],
                    ["Length ratio", length / reference_length if reference_length else None],
                    ["Brevity penalty", float(brevity_penalty(length, reference_length))],
                ],
                decimals=4,
            ),
        ]


def brevity_penalty(length: Array, reference_length: Array) -> Array:
    return np.asarray(np.exp(np.minimum(0, 1 - ratio(reference_length, length, np.inf))))
