"""What all metrics share that ask a model about each segment."""

import unicodedata
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from scoring.arrays import Array
from scoring.metrics.contract import MeanMetric
from scoring.metrics.corpus import Output, References
from scoring.metrics.explanation import Breakdown, Explanation
from scoring.neural.judging import judge_cases
from scoring.neural.model_files import short_name
from scoring.neural.runtime import ModelError
from scoring.neural.verdicts import Case, Judge, Verdict
from scoring.tokenizers.text import well_formed


@dataclass(frozen=True)
class LearnedMetric(MeanMetric):
    """The mean of a model's verdicts.

    A row of statistics is a score, and then whether it counts, was cut, and was empty.
    """

    model: str = ""
    empty: str = "worst"

    needs_source = True
    is_slow = True
    short_title: ClassVar[str]
    # Empty where it has none, or where that depends on the language.
    default_model: ClassVar[str] = ""
    # What whoever picks it must know of that model's terms.
    licence: ClassVar[str] = ""
    worst: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        self.require("empty", "worst", "model")

    @abstractmethod
    def load_judge(self) -> Judge: ...

    @abstractmethod
    def model_options(self) -> dict[str, object]:
        """All that a verdict depends on beside the texts, as it is signed."""

    @property
    def location(self) -> str:
        """The model that was named, or else the metric's own."""
        return self.model or self.usual_model

    @property
    def usual_model(self) -> str:
        return self.default_model

    @property
    def reads_reference(self) -> bool:
        """A metric that can do without references reads them unless it is told reference=no."""
        return bool(getattr(self, "reference", self.needs_reference))

    @property
    def model_name(self) -> str:
        return short_name(self.location)

    @property
    def title(self) -> str:
        """It has the model's name, unless that is the usual one, so that columns differ."""
        details = self.title_details()
        return self.short_title + (f" ({', '.join(details)})" if details else "")

    def title_details(self) -> list[str]:
        details = []
        if self.model_name != self.usual_model:
            details.append(self.model_name.rpartition("/")[2])
        if not getattr(self, "reference", True):
            details.append("no reference")
        if self.empty == "model":
            details.append("empty lines scored")
        return details

    def conditions(self) -> dict[str, object]:
        return {"nrefs": self.settings.reference_count if self.reads_reference else 0}

    def options(self) -> dict[str, object]:
        return {**self.model_options(), "empty": self.empty}

    def identity(self) -> str:
        """What its verdicts are cached under."""
        return repr([self.name, self.revision, self.model_options()])

    def score_segments(self, prepared: Any, output: Output) -> Array:
        return np.array([verdict.score for verdict in self.verdicts(output)])

    def statistics(self, prepared: Any, output: Output) -> Array:
        was_cut = [verdict.was_cut for verdict in self.verdicts(output)]
        was_empty = output.derive(_unanswered)
        return np.column_stack([super().statistics(prepared, output), was_cut, was_empty])

    def verdicts(self, output: Output) -> list[Verdict]:
        """A verdict for each segment."""
        return output.derive(self._judge)

    def _judge(self, output: Output) -> list[Verdict]:
        if not self.settings.runtime.runs_models:
            raise ModelError(f"{self.title} cannot be scored here: this process runs no models.")
        skipped = output.derive(_unanswered) & (self.empty == "worst")
        cases = [
            [] if is_skipped else self._cases(output.references, at, line)
            for at, (line, is_skipped) in enumerate(zip(output.lines, skipped, strict=True))
        ]
        answers = judge_cases(
            (case for own in cases for case in own),
            identity=self.identity(),
            load_judge=self.load_judge,
            title=f"Scoring with {self.title}",
            runtime=self.settings.runtime,
        )
        return [
            self._combined([answers[case] for case in own]) if own else Verdict(self.worst)
            for own in cases
        ]

    def _cases(self, references: References, at: int, line: str) -> list[Case]:
        """One case for each reference that the segment has and the metric reads, or else one."""
        source = None
        if self.needs_source and references.source is not None:
            source = well_formed(references.source[at])
        golds = references.of_segment(at) if self.reads_reference else []
        texts: list[str | None] = [well_formed(gold) for gold in golds]
        return [Case(source, well_formed(line), text) for text in texts or [None]]

    def _combined(self, verdicts: list[Verdict]) -> Verdict:
        """One verdict from those against several references. It marks the first one's errors."""
        score = self.over_references([verdict.score for verdict in verdicts])
        return Verdict(score, any(each.was_cut for each in verdicts), verdicts[0].spans)

    def over_references(self, scores: Sequence[float]) -> float:
        return fmean(scores)

    def counts(self, statistics: Array) -> dict[str, int]:
        """How many segments there are of each unusual kind."""
        _, _, cut, empty = statistics.sum(axis=0).astype(int).tolist()
        treatment = "the worst score" if self.empty == "worst" else "the model's score"
        return {"cut at the model's length": cut, f"empty, and given {treatment}": empty}

    def warnings(self, statistics: Array) -> list[str]:
        return [
            f"{self.title}: {count:,} {'segment was' if count == 1 else 'segments were'} {what}."
            for what, count in self.counts(statistics).items()
            if count
        ]

    def explain(self, prepared: Any, output: Output, statistics: Array) -> list[Explanation]:
        counts = {"in all": len(statistics), **self.counts(statistics)}
        rows: list[Any] = [[what.capitalize(), count] for what, count in counts.items()]
        return [Breakdown(f"{self.title}'s segments", ["Segments", "Count"], rows, decimals=0)]


def _unanswered(output: Output) -> Array:
    """Which lines are empty, though their source, or else their reference, is not."""
    references = output.references
    source = references.source
    return np.array(
        [
            _is_blank(line)
            and not _is_blank(source[at] if source else "".join(references.of_segment(at)))
            for at, line in enumerate(output.lines)
        ]
    )


def _is_blank(line: str) -> bool:
    """Whether nothing in it can be seen. A model's tokenizer drops zero-width characters too."""
    return all(unicodedata.category(each) in ("Cc", "Cf", "Zl", "Zp", "Zs") for each in line)
