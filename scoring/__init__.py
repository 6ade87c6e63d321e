"""Score machine translation and classification outputs, and compare systems."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scoring.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from scoring.errors import InputError
    from scoring.metrics.contract import AdditiveMetric, Kind, MeanMetric, Metric
    from scoring.metrics.corpus import Output, References
    from scoring.metrics.scorer import Score, Scorer
    from scoring.neural.caches import FolderCache
    from scoring.neural.runtime import Runtime
    from scoring.significance.comparison import Comparison, compare

__all__ = [
    "AdditiveMetric",
    "Comparison",
    "FolderCache",
    "InputError",
    "Kind",
    "MeanMetric",
    "Metric",
    "Output",
    "References",
    "Runtime",
    "Score",
    "Scorer",
    "__version__",
    "compare",
]

# Loaded on first use, so that `mtscore --help` does not wait for NumPy.
_HOMES = {
    "InputError": "errors",
    "AdditiveMetric": "metrics.contract",
    "Kind": "metrics.contract",
    "MeanMetric": "metrics.contract",
    "Metric": "metrics.contract",
    "Output": "metrics.corpus",
    "References": "metrics.corpus",
    "Score": "metrics.scorer",
    "Scorer": "metrics.scorer",
    "FolderCache": "neural.caches",
    "Runtime": "neural.runtime",
    "Comparison": "significance.comparison",
    "compare": "significance.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value
