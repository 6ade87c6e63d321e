"""What every metric is: prepare, per-segment statistics, weighted aggregate."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError
from scoring.metrics.corpus import Output, References
from scoring.metrics.description import Description
from scoring.metrics.explanation import Explanation
from scoring.metrics.scale import Scale
from scoring.metrics.settings import Settings
from scoring.metrics.specs import in_quotes
from scoring.neural.verdicts import ErrorSpan
from scoring.version import VERSION

Aggregator = Callable[[Array], Array]


class Kind(StrEnum):
    """What the lines of a task are."""

    TRANSLATION = "translation"
    CLASSIFICATION = "classification"
    MULTILABEL = "multilabel"
    TAGGING = "tagging"
    DETECTION = "detection"
    REGRESSION = "regression"


@dataclass(frozen=True)
class Metric(ABC):
    """The base of all metrics.

    A subclass's fields are its options: they are typed as `name:key=value`, and signed.
    """

    settings: Settings

    name: ClassVar[str]
    kind: ClassVar[Kind] = Kind.TRANSLATION
    higher_is_better: ClassVar[bool] = True
    # A plug-in may give any text instead.
    scale: ClassVar[str] = Scale.PERCENT
    # True where a single item has no score in the metric's own sense, as for F1 or AUC.
    pooled: ClassVar[bool] = False
    # True where the metric counts the task's tokens, and so needs to know where words end.
    counts_words: ClassVar[bool] = False
    # True where the metric cannot do without `references.source`.
    needs_source: ClassVar[bool] = False
    # False where the metric also scores a segment for which `references.of_segment` gives none.
    needs_reference: ClassVar[bool] = True
    # True where scoring takes minutes. A site then shows the other scores first.
    is_slow: ClassVar[bool] = False
    # True where `error_spans` gives some.
    marks_errors: ClassVar[bool] = False
    # Raised whenever the same texts and options give other statistics, so that none is reused.
    revision: ClassVar[int] = 1
    undefined_reason: ClassVar[str] = "There is nothing to score."

    def prepare(self, references: References) -> Any:
        """Everything that depends on the references alone. Called once for a test set."""
        return references

    @abstractmethod
    def statistics(self, prepared: Any, output: Output) -> Array:
        """One row for each segment, holding all that the score needs to know about it."""

    @abstractmethod
    def aggregator(self, statistics: Array) -> Aggregator:
        """`aggregate` with the statistics fixed, so that any sorting is done once."""

    @abstractmethod
    def segment_scores(self, statistics: Array) -> Array:
        """One score for each row, in the metric's direction; NaN where there is none."""

    def aggregate(self, statistics: Array, weights: Array) -> Array:
        """B scores from B × n weights. A weight is how many times a segment counts."""
        return self.aggregator(statistics)(weights)

    def group_scores(self, statistics: Array, groups: Array) -> Array:
        """The score of each group of segments; groups are numbered from 0 without gaps."""
        order = np.argsort(groups, kind="stable")
        parts = np.split(statistics[order], np.cumsum(np.bincount(groups))[:-1])
        return np.array([self.corpus_score(part) for part in parts])

    def corpus_score(self, statistics: Array) -> float:
        return float(self.aggregate(statistics, np.ones((1, len(statistics))))[0])

    def word_break_advice(self) -> str:
        """What to set if the references have no spaces; empty if the metric is ready for that."""
        if not self.counts_words or not self.settings.assumes_spaces:
            return ""
        return "Give their language (such as -l zh, ja or th), or a tokenizer (--tokenize)."

    def mistakes(self, statistics: Array) -> Array:
        """Each row's wrong answers, in any one unit, for McNemar's test on labels."""
        return 100 - self.segment_scores(statistics)

    def explain(self, prepared: Any, output: Output, statistics: Array) -> list[Explanation]:
        return []

    def error_spans(self, prepared: Any, output: Output) -> list[list[ErrorSpan]] | None:
        """The errors in each line of an output that was just scored, if the metric marks any."""
        return None

    def warnings(self, statistics: Array) -> list[str]:
        """What whoever reads the score should know about how it came about."""
        return []

    @property
    def title(self) -> str:
        return self.name

    def describe(self) -> Description:
        return Description(
            title=self.title,
            signature=self.signature,
            higher_is_better=self.higher_is_better,
            scale=self.scale,
            undefined_reason=self.undefined_reason,
        )

    @property
    def signature(self) -> str:
        parts = {"metric": self.name, **self.conditions(), **self.options()}
        if self.settings.nfc:
            parts["unicode"] = "nfc"
        if self.revision > 1:
            parts["revision"] = self.revision
        parts["version"] = f"mtboard-{VERSION}"
        return "|".join(f"{key}:{_signed(value)}" for key, value in parts.items())

    def options(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: value for name, value in values.items() if value != ()}

    def conditions(self) -> dict[str, object]:
        """The settings that affect the score."""
        if self.kind is not Kind.TRANSLATION:
            return {}
        return {**self.untokenized_conditions(), "tok": self.settings.tokenizer.signature}

    def untokenized_conditions(self) -> dict[str, object]:
        case = "lc" if self.settings.lowercase else "mixed"
        return {"nrefs": self.settings.reference_count, "case": case}

    def require(self, option: str, *allowed: object) -> None:
        if getattr(self, option) not in allowed:
            raise InputError(f"{option} must be one of {', '.join(map(str, allowed))}.")

    def require_between(self, option: str, lowest: float, highest: float) -> None:
        if not lowest <= getattr(self, option) <= highest:
            raise InputError(f"{option} must be between {lowest} and {highest}.")


class AdditiveMetric(Metric):
    """A metric that needs only the column sums of its statistics."""

    @abstractmethod
    def from_totals(self, totals: Array) -> Array:
        """One score for each row of column sums."""

    def aggregator(self, statistics: Array) -> Aggregator:
        statistics = np.asarray(statistics, float)
        return lambda weights: self.from_totals(weights @ statistics)

    def segment_scores(self, statistics: Array) -> Array:
        return self.from_totals(statistics)

    def group_scores(self, statistics: Array, groups: Array) -> Array:
        return self.segment_scores(group_totals(statistics, groups))


class MeanMetric(AdditiveMetric):
    """A metric that is the mean of its segments' scores."""

    @abstractmethod
    def score_segments(self, prepared: Any, output: Output) -> Array:
        """One score for each segment; NaN leaves the segment out."""

    def statistics(self, prepared: Any, output: Output) -> Array:
        scores = np.asarray(self.score_segments(prepared, output), float)
        counted = ~np.isnan(scores)
        return np.column_stack([np.where(counted, scores, 0), counted])

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[:, 0], totals[:, 1], np.nan)


def without_release(signature: str) -> str:
    """The part of a signature that two releases share if they give the same scores."""
    return "|".join(
        part for part in signature.split("|") if not part.startswith("version:mtboard-")
    )


def group_totals(statistics: Array, groups: Array) -> Array:
    return np.column_stack([np.bincount(groups, column) for column in statistics.T])


def _signed(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        texts = map(_signed, value)
        return ",".join(in_quotes(text) if set(text) & set(',|"') else text for text in texts)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
