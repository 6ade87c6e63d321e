"""The share of segments that equal a reference."""

import re
import string
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array
from scoring.metrics.contract import MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.tokenizers.text import Text

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


@dataclass(frozen=True)
class ExactMatch(MeanMetric):
    """100 for a segment that equals one of its references, else 0.

    `normalize=squad` ignores case, punctuation and articles (Rajpurkar et al. 2016).
    """

    normalize: str = "none"

    name = "exact-match"

    def __post_init__(self) -> None:
        self.require("normalize", "none", "squad")

    @property
    def title(self) -> str:
        return "Exact match (SQuAD)" if self.normalize == "squad" else "Exact match"

    def conditions(self) -> dict[str, object]:
        return self.untokenized_conditions()

    def prepare(self, references: References) -> Array:
        return references.by_segment(self._normalized(references))

    def score_segments(self, prepared: Array, output: Output) -> Array:
        equal = prepared == self._normalized(output)[:, None]
        return np.asarray(100.0 * (equal & output.references.present).any(axis=1))

    def _normalized(self, text: Text) -> Array:
        if self.normalize == "none":
            lines = [line.strip() for line in text.cased(self.settings.lowercase).lines]
        else:
            bare = (_PUNCTUATION.sub("", line) for line in text.cased(True).lines)
            lines = [" ".join(_ARTICLE.sub(" ", line).split()) for line in bare]
        return np.array(lines, object)
