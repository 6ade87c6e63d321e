"""A metric's scores against people's, as a chart."""

from django.http import Http404

from leaderboard.judgments.correlations import ALL, Correlations
from leaderboard.results import drawing
from leaderboard.results.charts import Chart
from scoring.reports.scores import metric_column


def scatter_chart(found: Correlations, spec: str) -> Chart:
    if spec not in found.agreements[ALL].points:
        raise Http404("There is no such metric.")
    kept = list(found.agreements.values())[-1].points[spec]
    points = tuple(
        (name, *place, name in kept) for name, place in found.agreements[ALL].points[spec].items()
    )
    return Chart(
        drawing.scatter, (points, metric_column(found.metrics[spec]).title, found.criterion)
    )
