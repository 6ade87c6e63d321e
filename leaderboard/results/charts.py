"""Which figures go into which chart."""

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
    draw: drawing.Draw
    figures: tuple[Any, ...]

    def render(self, theme: str = "light", file_format: str = "svg") -> bytes:
        return drawing.render(self.draw, self.figures, theme, file_format)


def score_chart(comparison: Comparison, metric: str, systems: list[int] | None = None) -> Chart:
    """Of the given systems, or else the best."""
    ranking, rows = comparison.rankings[metric], []
    for at in ranking.order[:MOST_ROWS] if systems is None else systems:
        value, interval, _, cluster = comparison.standing(at, metric)
        if value is not None:
            rows.append((comparison.names[at], value, *(interval or (value, value)), cluster))
    return Chart(drawing.intervals, (metric_column(ranking.metric).title, tuple(rows)))


def pair_chart(report: PairReport, metric: str, name: str) -> Chart:
    found = {"resampled": report.resampled, "segments": report.segments}.get(name)
    if found is None:
        raise Http404("This pair shows no such chart.")
    counted = "Resamples" if name == "resampled" else "Segments"
    figures = (
        tuple(found["edges"]),
        tuple(found["counts"]),
        f"Difference in {metric}",
        counted,
        True,
    )
    return Chart(drawing.histogram, figures)


def submission_charts(access: TaskAccess, submission: Submission) -> dict[str, tuple[str, Chart]]:
    """By name, each with a title. Empty for those who may not see them."""
    explanations = details.explanations(access, submission)
    if explanations is None:
        return {}
    charts = {
        f"curve-{number}": (
            part.title,
            Chart(drawing.curve, (tuple(part.x), tuple(part.y), part.x_label, part.y_label)),
        )
        for number, part in enumerate((part for part in explanations if isinstance(part, Curve)), 1)
    }
    metrics = descriptions(access.version)
    is_text = access.version.spec["kind"] == "translation"
    for number, (spec, scores) in enumerate(details.segment_scores(access, submission).items(), 1):
        if is_text or number == 1:
            counts, edges = histogram(scores, BINS)
            title = metrics[spec].title
            axis = f"{title} of a segment" if is_text else f"An item's part in {title}"
            figures = (
                tuple(edges),
                tuple(counts),
                axis,
                "Segments" if is_text else "Items",
                False,
            )
            charts[f"segments-{number}"] = (
                f"Segment scores: {title}",
                Chart(drawing.histogram, figures),
            )
    return charts
