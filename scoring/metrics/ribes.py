"""RIBES (Isozaki et al. 2010), equal to RIBES.py 1.03.1's."""

from dataclasses import dataclass

import numpy as np

from scoring import kernels
from scoring.arrays import Array, ratio
from scoring.metrics.bleu import brevity_penalty
from scoring.metrics.contract import MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.scale import Scale


@dataclass(frozen=True)
class Ribes(MeanMetric):
    alpha: float = 0.25
    beta: float = 0.10

    name = "ribes"
    counts_words = True
    title = "RIBES"
    scale = Scale.FRACTION
    undefined_reason = "Every reference is empty."

    def __post_init__(self) -> None:
        self.require_between("alpha", 0, 10)
        self.require_between("beta", 0, 10)

    def score_segments(self, prepared: References, output: Output) -> Array:
        ours, theirs = (text.tokens(self.settings.tokenizer) for text in (output, prepared))
        length = ours.lengths[:, None]
        reference_lengths = prepared.by_segment(theirs.lengths)
        aligned, ascending = kernels.ribes.ascending_pairs(*ours, *theirs)
        in_order = ratio(ascending, aligned * (aligned - 1) / 2)
        in_order[(aligned == 1) & (reference_lengths == 1)] = 1
        scores = (
            in_order
            * ratio(aligned, length) ** self.alpha
            * brevity_penalty(length, reference_lengths) ** self.beta
        )
        return np.where(reference_lengths.any(axis=1), scores.max(axis=1), np.nan)
