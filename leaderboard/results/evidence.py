"""Stored statistics as scores again, for the workers' reports."""

from collections.abc import Collection

from leaderboard.models import Result, TaskVersion
from leaderboard.models.packing import unpack_counts
from leaderboard.results.imported import stored_columns
from leaderboard.tasks.unsettled import load_settled
from scoring.metrics.scorer import Score


def stored_scores(
    version: TaskVersion, submissions: Collection[int], reference: str = "", only: str = ""
) -> dict[int, dict[str, Score]]:
    """The scores by submission and metric, outside metrics included. `only` picks one metric."""
    metrics = load_settled(version).scorer(reference).metrics
    results = Result.objects.filter(
        output__version=version,
        output__submission__in=submissions,
        metric__in=[only] if only else metrics,
        measurement__statistics__reference=reference,
    )
    stored = results.values_list("output__submission", "metric", "measurement__statistics__rows")
    blobs = {(submission, spec): blob for submission, spec, blob in stored}
    scores = {
        submission: {
            spec: Score.of(metric, unpack_counts(blobs[submission, spec]))
            for spec, metric in metrics.items()
            if (submission, spec) in blobs
        }
        for submission in submissions
    }
    for column in stored_columns(version):
        if not column.is_human and only in ("", column.metric):
            for system, score in column.outside_scores().items():
                if isinstance(system, int) and system in scores:
                    scores[system][column.metric] = score
    return scores
