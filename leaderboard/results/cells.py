"""Read results as the cells of a board: one for each output and metric."""

from collections.abc import Mapping
from typing import NamedTuple

from leaderboard.models import Result, SubsetScore

STILL_TO_COME = "It is still being computed."
FAILED = "It could not be computed. An organizer can retry it."


class Cell(NamedTuple):
    """A result on one subset. Unless it is done, it has nothing but its status."""

    status: str
    # The id of its `SubsetScore`.
    score: int = 0
    value: float | None = None
    low: float | None = None
    high: float | None = None
    signature: str = ""

    @property
    def reason(self) -> str:
        """Why it is not done; empty if it is."""
        reasons: dict[str, str] = {
            Result.Status.WAITING: STILL_TO_COME,
            Result.Status.FAILED: FAILED,
        }
        return reasons.get(self.status, "")


def read_cells(designs: Mapping[int, str], reference: str = "") -> dict[tuple[int, str], Cell]:
    """The cells of some outputs, by output and metric. `designs` has each output's subset."""
    results = Result.objects.filter(output__in=designs)
    # Before the scores, so that every result which is read as done has one.
    rows = list(results.values_list("output", "metric", "status", "measurement"))
    stored = SubsetScore.objects.filter(
        measurement__in=results.values("measurement"),
        design__in=set(designs.values()),
        measurement__statistics__reference=reference,
    ).values_list(
        "measurement", "design", "id", "value", "low", "high", "measurement__statistics__signature"
    )
    done = {
        (measurement, design): Cell(Result.Status.DONE, score, value, low, high, signature)
        for measurement, design, score, value, low, high, signature in stored
    }
    return {
        (output, metric): done[measurement, designs[output]] if measurement else Cell(status)
        for output, metric, status, measurement in rows
    }
