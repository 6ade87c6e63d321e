"""Metrics by name, and the `name:key=value` form in which people type them."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

from scoring.errors import InputError, about, quoted
from scoring.metrics import (
    classification,
    detection,
    error_rates,
    regression,
    rouge,
)
from scoring.metrics.bleu import Bleu
from scoring.metrics.chrf import Chrf
from scoring.metrics.contract import Kind, Metric
from scoring.metrics.exact_match import ExactMatch
from scoring.metrics.learned import networks
from scoring.metrics.learned.llm_judge import LlmJudge
from scoring.metrics.meteor import Meteor
from scoring.metrics.nist import Nist
from scoring.metrics.ribes import Ribes
from scoring.metrics.settings import Settings
from scoring.metrics.specs import metric_name, split_labels, split_specs, typed_options

__all__ = [
    "create_metric",
    "kind_of",
    "look_up",
    "option_types",
    "registry",
    "split_labels",
    "split_metrics",
]

ENTRY_POINT_GROUP = "mtboard.metrics"

# A metric class, and the options that the name itself fixes.
Entry = tuple[type[Metric], dict[str, Any]]

_BUILT_IN: dict[str, Entry] = {
    "bleu": (Bleu, {}),
    "chrf": (Chrf, {}),
    "chrf++": (Chrf, {"word_order": 2}),
    "ter": (error_rates.Ter, {}),
    "nist": (Nist, {}),
    "ribes": (Ribes, {}),
    "wer": (error_rates.Wer, {}),
    "cer": (error_rates.Cer, {}),
    "per": (error_rates.Per, {}),
    "meteor": (Meteor, {}),
    **{f"rouge-{order}": (rouge.RougeN, {"order": order}) for order in range(1, 10)},
    "rouge-l": (rouge.RougeL, {}),
    "rouge-w": (rouge.RougeW, {}),
    "rouge-s": (rouge.RougeS, {}),
    "rouge-su": (rouge.RougeSU, {}),
    "exact-match": (ExactMatch, {}),
    "comet": (networks.Comet, {}),
    "cometkiwi": (networks.CometKiwi, {}),
    "xcomet": (networks.XComet, {}),
    "metricx": (networks.MetricX, {}),
    "bertscore": (networks.BertScore, {}),
    "llm-judge": (LlmJudge, {}),
    "accuracy": (classification.Accuracy, {}),
    "precision": (classification.Precision, {}),
    "recall": (classification.Recall, {}),
    "sensitivity": (classification.Recall, {}),
    "specificity": (classification.Specificity, {}),
    "f1": (classification.FMeasure, {"beta": 1.0}),
    "f": (classification.FMeasure, {}),
    "mcc": (classification.Mcc, {}),
    "jaccard": (classification.Jaccard, {}),
    "roc-auc": (detection.RocAuc, {}),
    "average-precision": (detection.AveragePrecision, {}),
    "ap-11": (detection.ElevenPointPrecision, {}),
    "break-even": (detection.BreakEven, {}),
    "pearson": (regression.Pearson, {}),
    "spearman": (regression.Spearman, {}),
    "kendall": (regression.Kendall, {}),
    "rmse": (regression.Rmse, {}),
    "mae": (regression.Mae, {}),
}
_TRUTH = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@cache
def registry() -> dict[str, Entry]:
    """Every metric, with those that other packages add. A built-in name cannot be taken over."""
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINT_GROUP)
    added = (point for point in points if point.name.lower() not in _BUILT_IN)
    return _BUILT_IN | {point.name.lower(): (point.load(), {}) for point in added}


class _Names:
    """The names of all metrics. Other packages are searched only for one that is not built in."""

    def __contains__(self, name: object) -> bool:
        return name in _BUILT_IN or name in registry()


def split_metrics(text: str) -> list[str]:
    """The metrics in a list such as `f1:label=Cause-Effect(e1,e2),accuracy`."""
    return split_specs(text, _Names())


def kind_of(specs: Sequence[str]) -> Kind:
    """The kind of task that metrics imply: the first one's, unless one is for sets or tags only."""
    kinds = [look_up(spec)[0].kind for spec in specs]
    return next((kind for kind in kinds if kind in (Kind.MULTILABEL, Kind.TAGGING)), kinds[0])


def look_up(spec: str, kind: str | None = None) -> Entry:
    """The metric's class for a kind of task, or else for the kind that its name implies."""
    name = metric_name(spec)
    entry = _BUILT_IN.get(name) or registry().get(name)
    if entry is None:
        raise InputError(f"Unknown metric {quoted(name)}. Use one of {', '.join(registry())}.")
    metric, fixed = entry
    kind = kind or metric.kind
    # Loaded only for these kinds, to keep the start of a command short.
    if kind == Kind.TAGGING:
        from scoring.metrics import tagging

        metric = tagging.VARIANTS.get(metric, metric)
    elif kind == Kind.MULTILABEL:
        from scoring.metrics import multilabel

        average = dict(typed_options(spec)).get("average", getattr(metric, "average", None))
        by_label, by_item = multilabel.VARIANTS.get(metric, (metric, metric))
        metric = by_item if average == "samples" else by_label
    if metric.kind != kind:
        raise InputError(f"{name} is a metric for {metric.kind} tasks, but this is a {kind} task.")
    return metric, fixed


@cache
def option_types(metric: type[Metric]) -> dict[str, Any]:
    hints = get_type_hints(metric)
    return {field.name: hints[field.name] for field in fields(metric)[1:]}


def create_metric(spec: str, settings: Settings, kind: str | None = None) -> Metric:
    """Build the metric that `name` or `name:key=value:key=value` describes."""
    metric, fixed = look_up(spec, kind)
    options = dict(fixed)
    with about(spec):
        for key, text in typed_options(spec):
            types = {name: hint for name, hint in option_types(metric).items() if name not in fixed}
            if text is None or key not in types:
                known = f"Its options are {', '.join(types)}, written key=value."
                raise InputError(
                    f"Unknown option {quoted(key)}. {known if types else 'It has none.'}"
                )
            if types[key] == tuple[str, ...]:
                options[key] = (*options.get(key, ()), text)
            elif key in options:
                raise InputError(f"{key} is given twice.")
            else:
                options[key] = _convert(key, text, types[key])
        return metric(settings, **options)


def _convert(key: str, text: str, kind: Any) -> object:
    try:
        return _TRUTH[text.lower()] if kind in (bool, bool | None) else kind(text)
    except KeyError, ValueError:
        expected = {int: "a whole number", float: "a number"}.get(kind, "yes or no")
        raise InputError(f"{key} must be {expected}, not {quoted(text)}.") from None
