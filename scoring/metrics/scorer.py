"""Score outputs against one set of references."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from scoring.arrays import Array, optional
from scoring.errors import InputError, NoReferenceError, about, quoted
from scoring.languages import language_code, tokenized_script
from scoring.metrics.combining import require_short_runs
from scoring.metrics.contract import Kind, Metric
from scoring.metrics.corpus import Output, References
from scoring.metrics.description import NO_REFERENCE
from scoring.metrics.explanation import Explanation, without_repeats
from scoring.metrics.registry import create_metric, kind_of, look_up, registry
from scoring.metrics.settings import Settings, read_local_file
from scoring.neural.runtime import Runtime
from scoring.neural.verdicts import ErrorSpan
from scoring.tokenizers.standard import choose_tokenizer, default_tokenizer
from scoring.tokenizers.unspaced import lacks_spaces

DEFAULT_METRICS = ("bleu", "chrf")


@dataclass(frozen=True, eq=False)
class Score:
    """One metric's result for one output. `value` is None where it is undefined."""

    value: float | None
    metric: Metric = field(repr=False)
    statistics: Array = field(repr=False)
    # For each segment, where the metric marks errors. A subset has none.
    spans: list[list[ErrorSpan]] | None = field(default=None, repr=False)
    # Whether each row counts, where some lack the reference that the metric needs. Those are zeros.
    covered: Array | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls, metric: Metric, statistics: Array, spans: list[list[ErrorSpan]] | None = None
    ) -> Score:
        """The score of a whole test set's statistics."""
        covered = metric.settings.covered
        return cls(_value(metric, statistics, covered), metric, statistics, spans, covered)

    @property
    def counted(self) -> Array:
        """The rows of `statistics` that the value stands on."""
        return self.statistics if self.covered is None else self.statistics[self.covered]

    @property
    def signature(self) -> str:
        return self.metric.signature

    @property
    def reason(self) -> str | None:
        if self.value is not None:
            return None
        lacks_references = self.covered is not None and not self.covered.any()
        return NO_REFERENCE if lacks_references else self.metric.undefined_reason

    @property
    def warnings(self) -> list[str]:
        return self.metric.warnings(self.counted)

    @cached_property
    def segments(self) -> Array:
        return _spread(self.metric.segment_scores(self.counted), self.covered, np.nan)

    def subset(self, rows: Array) -> Score:
        """The score of some segments only, given their indices or a mask."""
        statistics = self.statistics[rows]
        covered = None if self.covered is None else self.covered[rows]
        value = _value(self.metric, statistics, covered)
        return Score(value, self.metric, statistics, covered=covered)


def _value(metric: Metric, statistics: Array, covered: Array | None) -> float | None:
    if covered is None:
        return optional(metric.corpus_score(statistics))
    return optional(metric.corpus_score(statistics[covered])) if covered.any() else None


def _spread(values: Array, covered: Array | None, filler: float) -> Array:
    """The values of the covered segments, each in its place among all."""
    if covered is None:
        return values
    spread = np.full((len(covered), *values.shape[1:]), filler, np.result_type(values, filler))
    spread[covered] = values
    return spread


class Scorer:
    """Prepares references once, then scores any number of outputs. Each is a list of lines.

    There may be no reference, or None in place of some lines. A metric that needs a reference then
    sees only the segments that have one.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str | None]],
        metrics: Iterable[str] = DEFAULT_METRICS,
        language: str | None = None,
        *,
        source: Sequence[str] | None = None,
        kind: str | None = None,
        tokenize: str | None = None,
        lowercase: bool = False,
        nfc: bool = False,
        labels: Iterable[str] = (),
        unlabelled: str | None = None,
        ids: Sequence[str | int] = (),
        read_file: Callable[[str], bytes] = read_local_file,
        runtime: Runtime | None = None,
    ) -> None:
        _check_shapes(references, source)
        specs = [metrics] if isinstance(metrics, str) else list(metrics)
        self.kind = _task_kind(kind, specs, unlabelled)
        self.references = References(
            [_reference_as_list(lines, nfc) for lines in references],
            ids,
            source=None if source is None else _as_list(source, nfc),
        )
        code = language_code(language)
        script = tokenized_script(language)
        tokenizer_name = tokenize or default_tokenizer(code, script)
        self.settings = Settings(
            language=code,
            tokenizer=choose_tokenizer(tokenizer_name, lowercase, read_file),
            nfc=nfc,
            labels=tuple(map(str, labels)),
            reference_count=_count_for_signature(self.references),
            read_file=read_file,
            script=script,
            assumes_spaces=not tokenize and not script,
            unlabelled=unlabelled,
            language_tag=language or "",
            runtime=runtime or Runtime(),
        )
        # Where no kind is named, the same lines may be read as labels by one metric and as numbers
        # by the next.
        required = self.kind if kind or self.kind in (Kind.MULTILABEL, Kind.TAGGING) else None
        self._require_references(specs)
        self.metrics = {
            spec: create_metric(spec, self._settings_for(spec), required) for spec in specs
        }
        self._require_word_breaks()
        self._require_source()
        self._prepared: dict[str, Any] = {}
        # Labels and numbers may not be valid references, so they are read now.
        for spec in self._parsing_metrics():
            self._prepare(spec)

    def score(self, output: Sequence[str]) -> dict[str, Score]:
        """Score an output on every metric. The keys are the metrics as they were typed."""
        text = self.encode(output)
        return {spec: self.score_one(spec, text) for spec in self.metrics}

    def explain(self, output: Sequence[str]) -> tuple[dict[str, Score], list[Explanation]]:
        """The scores, and the tables and curves behind them."""
        text = self.encode(output)
        scores = {spec: self.score_one(spec, text) for spec in self.metrics}
        parts = (self.explain_one(spec, text, score) for spec, score in scores.items())
        return scores, without_repeats(chain.from_iterable(parts))

    def score_one(self, spec: str, output: Output) -> Score:
        """Score an encoded output on one of the metrics."""
        metric = self.metrics[spec]
        prepared = self._prepare(spec)
        covered = metric.settings.covered
        output = output if covered is None else output.cut_down
        statistics = _spread(metric.statistics(prepared, output), covered, 0)
        spans = metric.error_spans(prepared, output)
        if spans is not None and covered is not None:
            in_turn = iter(spans)
            spans = [next(in_turn) if is_covered else [] for is_covered in covered]
        return Score.of(metric, statistics, spans)

    def explain_one(self, spec: str, output: Output, score: Score) -> list[Explanation]:
        """The tables and curves behind one score."""
        output = output if score.covered is None else output.cut_down
        return score.metric.explain(self._prepare(spec), output, score.counted)

    def check(self, output: Sequence[str]) -> list[str]:
        """Raise what `score` would, without scoring any text, and return warnings."""
        text = self.encode(output)
        for spec in self._parsing_metrics():
            self.metrics[spec].statistics(self._prepare(spec), text)
        if not self.references.count or _is_composed(text.lines) == self._references_are_composed:
            return []
        return [
            "The output and the references use different Unicode normal forms, so accented letters"
            " that look alike may not match. The text is scored as typed."
        ]

    @cached_property
    def _references_are_composed(self) -> bool:
        return _is_composed(self.references.lines)

    def _require_word_breaks(self) -> None:
        """Refuse to take whole clauses for words."""
        advice = {spec: metric.word_break_advice() for spec, metric in self.metrics.items()}
        spec = next(filter(advice.get, advice), None)
        if spec and lacks_spaces(self.references.lines):
            raise InputError(
                f"The references are in a script without spaces, where {spec} cannot tell the words"
                f" apart. {advice[spec]} chrf and cer need neither."
            )

    def _require_references(self, specs: list[str]) -> None:
        referenced = self.references.referenced
        if referenced.all():
            return
        kinds = [self.kind, *(look_up(spec)[0].kind for spec in specs)]
        if other := next((kind for kind in kinds if kind != Kind.TRANSLATION), None):
            raise InputError(f"A {other} task needs a reference for every item.")
        needing = [spec for spec in specs if look_up(spec)[0].needs_reference]
        if needing and not referenced.any():
            free = [name for name, (metric, _) in registry().items() if not metric.needs_reference]
            others = f", or use a metric that needs none: {', '.join(free)}" if free else ""
            raise NoReferenceError(
                f"{needing[0]} needs a reference, and the test set has none. Add one{others}."
            )

    def _settings_for(self, spec: str) -> Settings:
        references = self.references
        if references.referenced.all() or not look_up(spec)[0].needs_reference:
            return self.settings
        count = _count_for_signature(references.cut_down)
        return replace(self.settings, reference_count=count, covered=references.referenced)

    def _require_source(self) -> None:
        for spec, metric in self.metrics.items():
            if metric.needs_source and self.references.source is None:
                raise InputError(f"{spec} reads the source, and the test set has none. Add it.")

    def _parsing_metrics(self) -> list[str]:
        """The quick metrics that read lines as labels or numbers, and so may refuse one."""
        return [
            spec
            for spec, metric in self.metrics.items()
            if metric.kind != Kind.TRANSLATION and not metric.is_slow
        ]

    def _prepare(self, spec: str) -> Any:
        if spec not in self._prepared:
            metric = self.metrics[spec]
            sees_all = metric.settings.covered is None
            references = self.references if sees_all else self.references.cut_down
            with about(f"The reference, for {spec}"):
                self._prepared[spec] = metric.prepare(references)
        return self._prepared[spec]

    def encode(self, lines: Sequence[str]) -> Output:
        """Wrap an output's lines, so that several metrics share one tokenization of them."""
        if isinstance(lines, str):
            raise InputError("An output is a list of lines, not one string.")
        if len(lines) != self.references.segments:
            raise InputError(
                f"The output has {len(lines)} lines, but the test set has"
                f" {self.references.segments}."
            )
        return Output(_as_list(lines, self.settings.nfc), self.references)


def _task_kind(kind: str | None, specs: list[str], unlabelled: str | None) -> Kind:
    if not (specs or kind):
        raise InputError("Name at least one metric.")
    if kind and kind not in tuple(Kind):
        raise InputError(f"Unknown kind {quoted(kind)}. Use one of {', '.join(Kind)}.")
    task_kind = Kind(kind) if kind else kind_of(specs)
    if unlabelled is not None and task_kind != Kind.TAGGING:
        raise InputError(
            f"unlabelled leaves out words of a tagging task, but this is a {task_kind} task."
        )
    return task_kind


def _check_shapes(references: Sequence[Sequence[str | None]], source: Sequence[str] | None) -> None:
    if any(isinstance(lines, str) for lines in references):
        raise InputError("Each reference is a list of lines: pass [lines], even for one reference.")
    if isinstance(source, str):
        raise InputError("The source is a list of lines, not one string.")
    counts = [len(lines) for lines in references]
    if not counts:
        if source is None or not len(source):
            raise InputError("A test set needs a reference or a source, and this has neither.")
        return
    if not any(counts):
        raise InputError("The reference is empty.")
    if len(set(counts)) > 1:
        raise InputError(f"The references differ in length: {', '.join(map(str, counts))} lines.")
    if source is not None and len(source) != counts[0]:
        raise InputError(f"The source has {len(source)} lines, but the reference has {counts[0]}.")


def _as_list(lines: Sequence[str], nfc: bool) -> list[str]:
    if not nfc:
        return list(lines)
    require_short_runs(lines)
    return [unicodedata.normalize("NFC", line) for line in lines]


def _reference_as_list(lines: Sequence[str | None], nfc: bool) -> list[str | None]:
    if not nfc:
        return list(lines)
    given = iter(_as_list([line for line in lines if line is not None], nfc))
    return [None if line is None else next(given) for line in lines]


def _count_for_signature(references: References) -> str:
    counts = references.present.sum(axis=1)
    return str(counts[0]) if (counts == counts[0]).all() else "var"


def _is_composed(lines: Sequence[str]) -> bool:
    """Whether most lines for which the form matters are in NFC; a stray mark is no convention."""
    balance = 0
    for line in map(str, lines):
        if not line.isascii():
            balance += unicodedata.is_normalized("NFC", line)
            balance -= unicodedata.is_normalized("NFD", line)
    return balance >= 0
