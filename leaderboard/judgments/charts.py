"""A metric's scores against people's, as a chart."""

from django.http import Http404

from leaderboard.judgments.correlations import ALL, Correlations
from leaderboard.results import drawing
from leaderboard.results.charts import Chart
from scoring.reports.scores import metric_column


def scatter_chart(correlated: Correlations, spec: str) -> Chart:
    """A point for each system. Those that were left out do not count."""
    if spec not in correlated.agreements[ALL].points:
        raise Http404("There is no such metric.")
    counted = correlated.agreements[correlated.omission or ALL].points[spec]
    points = tuple(
        drawing.Point(name, x, y, counts=name in counted)
        for name, (x, y) in correlated.agreements[ALL].points[spec].items()
    )
    metric_title = metric_column(correlated.metrics[spec]).title
    return Chart(drawing.scatter, (points, metric_title, correlated.criterion))
