"""For tests of the shown precision: look inside charts, and switch the rounding off."""

import json

from django.core.cache import caches

from leaderboard.results import drawing
from leaderboard.results.columns.computed import forget_boards

MARKER = "<!-- figures "


def charts_with_their_figures(monkeypatch):
    """Have each SVG end with what it was drawn from, which its coordinates give away."""
    render = drawing.render

    def telling(draw, figures, theme, file_format="svg"):
        told = f"{MARKER}{json.dumps({draw.__name__: figures}, default=str)} -->".encode()
        return render(draw, figures, theme, file_format) + (told if file_format == "svg" else b"")

    monkeypatch.setattr(drawing, "render", telling)


def figures_in(chart):
    return json.loads(chart.text.partition(MARKER)[2].removesuffix(" -->"))


def switch_rounding_off(monkeypatch, kind):
    """`kind` is a method of `Precision`."""
    target = f"scoring.significance.precision.Precision.{kind}"
    monkeypatch.setattr(target, lambda self, figure, *_: figure)
    forget_boards()
    caches["pages"].clear()
