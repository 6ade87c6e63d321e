"""Charts from plain figures, as SVG. Text stays text, so the reader's fonts shape every script."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from io import BytesIO
from threading import Lock
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from scoring.languages import evident_language

_FONT_SIZE = 10
# The width of a Latin letter and the height of a row, in inches.
_LETTER = 0.078
_ROW = 0.24
_LONGEST_LABEL = 30
_TEXT = re.compile(r"<text( [^>]*>[^<]*)")
# Matplotlib's settings are global.
_drawing = Lock()


class Theme(NamedTuple):
    ink: str
    faint: str
    accent: str
    # In inches. A phone gets a narrower chart, rather than smaller text.
    widest: float = 8


class Interval(NamedTuple):
    """A row of the chart of scores."""

    name: str
    value: float
    low: float
    high: float
    cluster: int | None


class Point(NamedTuple):
    """A system in a scatter plot. One that does not count is drawn hollow."""

    name: str
    x: float
    y: float
    counts: bool


THEMES = {
    "light": Theme(ink="#1f2933", faint="#d5dbe1", accent="#1d5fa8"),
    "dark": Theme(ink="#dfe5ec", faint="#3a4553", accent="#7db4f5"),
}
THEMES |= {f"{name}-narrow": theme._replace(widest=4.2) for name, theme in THEMES.items()}
Draw = Callable[..., None]


@lru_cache(maxsize=128)
def render(
    draw: Draw, figures: tuple[Any, ...], theme: str = "light", file_format: str = "svg"
) -> bytes:
    """A chart's file. `draw` is a function of this module, and `figures` its own arguments."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    colours = THEMES.get(theme, THEMES["light"])
    file = BytesIO()
    # It warns of glyphs that its own font lacks, which the browser has.
    with (
        _drawing,
        rc_context(_style(colours)),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure = Figure((colours.widest, 1))
        draw(figure, colours, *figures)
        metadata = {"Date": None, "Creator": None} if file_format == "svg" else None
        figure.savefig(file, format=file_format, transparent=True, metadata=metadata)
    if file_format != "svg":
        return file.getvalue()
    return _TEXT.sub(_with_language, file.getvalue().decode()).encode()


def _style(colours: Theme) -> dict[Any, Any]:
    return {
        "text.color": colours.ink,
        "text.parse_math": False,
        "font.size": _FONT_SIZE,
        "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
        "axes.labelcolor": colours.ink,
        "axes.edgecolor": colours.faint,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "xtick.color": colours.ink,
        "ytick.color": colours.ink,
        "grid.color": colours.faint,
        "svg.fonttype": "none",
        "svg.hashsalt": "mtboard",
    }


def _with_language(text: re.Match[str]) -> str:
    language = evident_language(text[1])
    return f'<text xml:lang="{language}"{text[1]}' if language else text[0]


def _label(text: str) -> str:
    text = "".join(filter(str.isprintable, text))
    return (
        text if cell_len(text) <= _LONGEST_LABEL else set_cell_size(text, _LONGEST_LABEL - 1) + "…"
    )


def _isolated(label: str) -> str:
    """Wrap a label in Unicode's isolates, so that a right-to-left name runs its own way."""
    return label if label.isascii() else f"\u2068{label}\u2069"


def _axes(figure: Any, width: float, height: float, left: float = 0.75) -> Any:
    """Size the figure and add its axes, in inches. Matplotlib's layout would double the time."""
    width = min(width, figure.get_figwidth())
    figure.set_size_inches(width, height)
    bottom, top, right = 0.55, 0.12, 0.25
    return figure.add_axes(
        (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    )


def intervals(figure: Any, colours: Theme, title: str, rows: Sequence[Interval]) -> None:
    """Draw each system's score on its interval, with a line between clusters."""
    labels = [_label(row.name) for row in rows]
    axes = _axes(
        figure,
        width=8,
        height=0.8 + _ROW * max(len(rows), 2),
        left=0.3 + _LETTER * 1.08 * max(map(cell_len, labels), default=0),
    )
    places = range(len(rows))
    lows = [row.low for row in rows]
    highs = [row.high for row in rows]
    axes.hlines(places, lows, highs, colours.accent, linewidth=1.6)
    axes.plot([row.value for row in rows], places, "o", color=colours.accent, markersize=5)
    for at, label in enumerate(labels):
        # Plain text is several times cheaper than a tick.
        axes.text(
            -0.012,
            at,
            _isolated(label),
            ha="right",
            va="center",
            transform=axes.get_yaxis_transform(),
        )
        if at and rows[at].cluster != rows[at - 1].cluster:
            axes.axhline(at - 0.5, color=colours.ink, linewidth=0.6, linestyle=(0, (4, 3)))
    axes.set(ylim=(max(len(rows), 1) - 0.4, -0.6), yticks=[], xlabel=_label(title))
    axes.grid(axis="x")


def histogram(
    figure: Any,
    colours: Theme,
    edges: Sequence[float],
    counts: Sequence[int],
    x_label: str,
    y_label: str,
    marks_zero: bool,
) -> None:
    axes = _axes(figure, width=5.4, height=2.9)
    axes.stairs(counts, edges, fill=True, color=colours.accent)
    if marks_zero:
        axes.axvline(0, color=colours.ink, linewidth=1)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y")


def curve(
    figure: Any, colours: Theme, x: Sequence[float], y: Sequence[float], x_label: str, y_label: str
) -> None:
    axes = _axes(figure, width=4.2, height=3.8)
    axes.plot(x, y, color=colours.accent)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x_label, ylabel=y_label)
    axes.grid()


def timeline(figure: Any, colours: Theme, days: Sequence[Any], counts: Sequence[int]) -> None:
    """Draw a bar for each day, over at least a week."""
    from matplotlib.ticker import MaxNLocator

    axes = _axes(figure, width=8, height=2.4)
    numbers = [day.toordinal() for day in days]
    axes.bar(numbers, counts, color=colours.accent)
    if days:
        first = min(numbers[0], numbers[-1] - 6)
        ticks = range(numbers[-1], first - 1, -max(1, (numbers[-1] - first) // 3))
        axes.set_xticks(ticks, [f"{days[0].fromordinal(tick):%d %b}" for tick in ticks])
        axes.set_xlim(first - 1, numbers[-1] + 1)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set(xlabel="Day (AoE)", ylabel="Submissions")
    axes.grid(axis="y")


def scatter(
    figure: Any,
    colours: Theme,
    points: Sequence[Point],
    x_label: str,
    y_label: str,
) -> None:
    """Draw the points, each with its name where there is room."""
    axes = _axes(figure, width=5.6, height=4.4, left=0.85)
    for counted in (True, False):
        chosen = [point for point in points if point.counts == counted]
        face = colours.accent if counted else "none"
        axes.scatter(
            [point.x for point in chosen],
            [point.y for point in chosen],
            s=26,
            facecolors=face,
            edgecolors=colours.accent,
        )
    axes.set(xlabel=_label(x_label), ylabel=_label(y_label))
    axes.margins(0.22, 0.08)
    axes.autoscale_view()
    axes.grid()
    _place_labels(axes, colours, points)


def _place_labels(axes: Any, colours: Theme, points: Sequence[Point]) -> None:
    """Each label takes the nearest free place around its point, or else is left out."""
    from matplotlib.transforms import Bbox

    scale = 72 / axes.figure.dpi
    spots = [axes.transData.transform((point.x, point.y)) * scale for point in points]
    frame = Bbox(axes.bbox.get_points() * scale).padded(4)
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in spots]
    for point, (x, y) in zip(points, spots, strict=True):
        label = _label(point.name)
        width = 4.9 * cell_len(label)
        offsets = (
            (side, rise) for rise in (0, 8, -8, 16, -16, 25, -25, 34, -34) for side in (1, -1)
        )
        for side, rise in offsets:
            box = Bbox.from_bounds(x + 6 if side > 0 else x - 6 - width, y + rise - 4, width, 8)
            if (
                frame.contains(*box.min)
                and frame.contains(*box.max)
                and not box.count_overlaps(taken)
            ):
                taken.append(box)
                leader = {
                    "arrowstyle": "-",
                    "color": colours.ink,
                    "linewidth": 0.4,
                    "shrinkA": 0,
                    "relpos": (side < 0, 0.5),
                }
                axes.annotate(
                    _isolated(label),
                    xy=(point.x, point.y),
                    xytext=(6 * side, rise),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="center",
                    fontsize=8,
                    arrowprops=leader if abs(rise) > 8 else None,
                )
                break
