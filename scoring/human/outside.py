"""Scores computed elsewhere, such as COMET's, as a metric like any other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError, quoted, refuse
from scoring.metrics.contract import MeanMetric, Metric
from scoring.metrics.scale import Scale
from scoring.metrics.scorer import Score
from scoring.metrics.settings import Settings

if TYPE_CHECKING:
    from scoring.readers.judgments import Judgments


def outside_metric(title: str, higher_wins: bool) -> Metric:
    class Outside(MeanMetric):
        name = title
        higher_is_better = higher_wins
        scale = Scale.RAW
        undefined_reason = "No score was supplied for it."

        def score_segments(self, prepared: Any, output: Any) -> Array:
            return np.asarray(output)

        @property
        def signature(self) -> str:
            return f"metric:{title}|computed:elsewhere"

    return Outside(Settings())


def outside_score(metric: Metric, segments: Any) -> Score:
    return Score.of(metric, metric.statistics(None, segments))


def require_scored_text(judgments: Judgments, system: str, output: Sequence[str]) -> None:
    """Refuse a file that quotes other text than the output's as what it scored, spaces aside."""
    if judgments.translations is None or judgments.first_segment is None:
        return
    rows = judgments.rows
    refuse(
        (
            f"for line {line + 1} of {quoted(system)} it scored {quoted(text)}"
            for name, line, text in zip(
                rows.system, rows.segment, judgments.translations, strict=True
            )
            if name == system and text is not None and text.split() != output[line].split()
        ),
        "The output has other text there. Score that output, in the test set's order.",
    )


def outside_segments(judgments: Judgments, size: int) -> dict[str, Array]:
    """Each system's score for every line, or its one system-level score."""
    rows = judgments.rows.assign(score=judgments.rows.z.fillna(judgments.rows.raw))
    if judgments.kind == "system":
        return {
            name: np.array([score]) for name, score in zip(rows.system, rows.score, strict=True)
        }
    if judgments.first_segment is None:
        raise InputError(
            f"It must have one score for each system, or name segments of the test set's {size:,}"
            " by line number or document."
        )
    twice = rows[rows.duplicated(["system", "segment"])]
    refuse(
        (
            f"{quoted(row.system)} has two scores for line {row.segment + 1} of the test set"
            for row in twice.itertuples()
        ),
        "Give one for each system and segment.",
    )
    table = rows.pivot(index="system", columns="segment", values="score")
    missing = table.isna().sum(axis=1)
    refuse(
        (
            f"{quoted(name)} lacks {count:,} segments"
            for name, count in missing[missing > 0].items()
        ),
        "Every system must be scored on the same segments.",
    )
    return dict(zip(table.index, table.reindex(columns=range(size)).to_numpy(float), strict=True))
