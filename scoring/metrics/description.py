"""All that is needed to show a metric's scores, without the metric."""

from dataclasses import dataclass

_TO_PERCENT = {"0–100": 1, "0–100+": 1, "0–1": 100, "−1–1": 100}


@dataclass(frozen=True)
class Description:
    title: str
    signature: str
    higher_is_better: bool
    scale: str
    undefined_reason: str

    @property
    def decimals(self) -> int:
        return 2 if self.scale.startswith(("0–100", "human points")) else 4

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def is_bounded(self) -> bool:
        return self.scale in _TO_PERCENT

    def points(self, value: float) -> float:
        """A bounded score on a common scale, from 0 to a perfect 100."""
        percent = value * _TO_PERCENT[self.scale]
        return max(0, percent if self.higher_is_better else 100 - percent)
