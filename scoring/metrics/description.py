"""All that is needed to show a metric's scores, without the metric."""

from dataclasses import dataclass

from scoring.metrics.scale import as_scale

# Why a metric that needs references has no score on a subset without any.
NO_REFERENCE = "None of these segments has a reference."


@dataclass(frozen=True)
class Description:
    title: str
    signature: str
    higher_is_better: bool
    # A `Scale`, its value as it was stored, or a plug-in's own text.
    scale: str
    undefined_reason: str

    @property
    def decimals(self) -> int:
        return as_scale(self.scale).decimals

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def is_bounded(self) -> bool:
        return as_scale(self.scale).is_bounded

    def points(self, value: float) -> float:
        """A bounded score on a common scale, from 0 to a perfect 100."""
        percent = value * as_scale(self.scale).to_percent
        return max(0, percent if self.higher_is_better else 100 - percent)
