"""Which figures go into which chart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import Http404

from leaderboard.models import Submission
from leaderboard.policy.task_access import TaskAccess
from leaderboard.results import details, drawing
from leaderboard.results.pair_reports import PairReport
from leaderboard.tasks.facts import descriptions
from scoring.metrics.explanation import Curve
from scoring.reports.histograms import histogram
from scoring.reports.scores import metric_column
from scoring.significance.comparison import Comparison

MOST_ROWS = 100
BINS = 25


class Chart(NamedTuple):
    """A function of `drawing` with its figures, which must be hashable to be cached."""

    draw: drawing.Draw
    figures: tuple[Any, ...]

    def render(self, theme: str = "light", file_format: str = "svg") -> bytes:
        return drawing.render(self.draw, self.figures, theme, file_format)


def score_chart(comparison: Comparison, metric: str, systems: list[int] | None = None) -> Chart:
    """The scores and intervals of the given systems, or else of the best."""
    ranking = comparison.rankings[metric]
    if systems is None:
        systems = ranking.order[:MOST_ROWS].tolist()
    rows = []
    for at in systems:
        value, interval, _, cluster = comparison.standing(at, metric)
        if value is not None:
            low, high = interval or (value, value)
            rows.append(drawing.Interval(comparison.names[at], value, low, high, cluster))
    return Chart(drawing.intervals, (metric_column(ranking.metric).title, tuple(rows)))


def _histogram(
    edges: Sequence[float], counts: Sequence[float], x_label: str, y_label: str, marks_zero: bool
) -> Chart:
    return Chart(drawing.histogram, (tuple(edges), tuple(counts), x_label, y_label, marks_zero))


def pair_chart(report: PairReport, metric: str, name: str) -> Chart:
    """The histogram of a pair's differences, by its `name`: resampled or segments."""
    bins = {"resampled": report.resampled, "segments": report.segments}.get(name)
    if bins is None:
        raise Http404("This pair shows no such chart.")
    return _histogram(
        edges=bins["edges"],
        counts=bins["counts"],
        x_label=f"Difference in {metric}",
        y_label="Resamples" if name == "resampled" else "Segments",
        marks_zero=True,
    )


def submission_charts(access: TaskAccess, submission: Submission) -> dict[str, tuple[str, Chart]]:
    """A submission's charts by name, each with a title. Empty for those who may not see them."""
    explanations = details.explanations(access, submission)
    if explanations is None:
        return {}
    charts = {}
    curves = [part for part in explanations if isinstance(part, Curve)]
    for number, curve in enumerate(curves, 1):
        figures = (tuple(curve.x), tuple(curve.y), curve.x_label, curve.y_label)
        charts[f"curve-{number}"] = (curve.title, Chart(drawing.curve, figures))
    metrics = descriptions(access.version)
    is_text = access.version.spec["kind"] == "translation"
    for number, (spec, scores) in enumerate(details.segment_scores(access, submission).items(), 1):
        if is_text or number == 1:
            counts, edges = histogram(scores, BINS)
            title = metrics[spec].title
            chart = _histogram(
                edges=edges,
                counts=counts,
                x_label=f"{title} of a segment" if is_text else f"An item's part in {title}",
                y_label="Segments" if is_text else "Items",
                marks_zero=False,
            )
            charts[f"segments-{number}"] = (f"Segment scores: {title}", chart)
    return charts
