"""Stored statistics as scores again, for the workers' reports."""

from collections.abc import Collection

from leaderboard.models import Statistics, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.results.imported import stored_columns
from leaderboard.tasks.unsettled import load_settled
from scoring.metrics.scorer import Score


def stored_scores(
    version: TaskVersion, submissions: Collection[int], reference: str = "", only: str = ""
) -> dict[int, dict[str, Score]]:
    """By submission and metric, outside metrics included; `only` picks one metric."""
    metrics = load_settled(version).scorer(reference).metrics
    rows = Statistics.objects.filter(
        job__version=version, job__submission__in=submissions, reference=reference
    )
    rows = rows.filter(metric=only) if only else rows
    scores: dict[int, dict[str, Score]] = {submission: {} for submission in submissions}
    for submission, spec, blob in rows.order_by("id").values_list(
        "job__submission", "metric", "rows"
    ):
        scores[submission][spec] = Score.of(metrics[spec], unpack_counts(blob))
    for column in stored_columns(version):
        if not column.is_human and only in ("", column.metric):
            for system, score in column.outside_scores().items():
                if isinstance(system, int) and system in scores:
                    scores[system][column.metric] = score
    return scores
