"""Plots as inline SVG. Matplotlib draws the axes; the page supplies colours, labels and the legend."""

from __future__ import annotations

import io
import math
import re
import warnings
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from markupsafe import Markup
from matplotlib import style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from proofkit.model.results import Plot, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

COLOURS = 6
MARKERS = "os^Dv<"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Stand-in colours, each replaced by a CSS variable so that the plot follows dark mode.
_INK, _GRID, _SERIES = "#0a0a01", "#0a0a02", "#0b0b0"
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "font.size": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": _INK,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "grid.color": _GRID,
}


def plot_svg(plot: Plot, serial: int) -> Markup:
    """The axes and data of a plot. `serial` keeps its ids apart from those of others on the page."""
    buffer = io.StringIO()
    with style.context(["default", _STYLE, {"svg.hashsalt": str(serial)}]):
        figure = Figure(figsize=(4.6, 2.7), frameon=False)
        axes = figure.add_axes((0.16, 0.12, 0.79, 0.84), facecolor="none")
        drawn = [_drawable(series, plot) for series in plot.series]
        _scale(axes, axes.xaxis, plot.log_x, [x for series in drawn for x in series.x])
        _scale(axes, axes.yaxis, plot.log_y, [y for series in drawn for y in series.y])
        bars = [series for series in drawn if series.style == "bars"]
        for position, series in enumerate(drawn):
            _draw(axes, series, position % COLOURS, bars)
        with warnings.catch_warnings(action="ignore"):
            FigureCanvasSVG(figure).print_svg(buffer)
    return Markup(_inline(buffer.getvalue()))


def _drawable(series: Series, plot: Plot) -> Series:
    points = [
        (x, y)
        for x, y in zip(map(float, series.x), map(float, series.y), strict=False)
        if math.isfinite(x) and math.isfinite(y) and (x > 0 or not plot.log_x) and (y > 0 or not plot.log_y)
    ]
    return Series(series.label, [x for x, _ in points], [y for _, y in points], series.style)


def _scale(axes: Axes, axis: Axis, log: bool, values: list[float]) -> None:
    decades = math.log10(max(values)) - math.log10(min(values)) if log and values else 0
    if log and values:
        (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    if decades > 0.7:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.3 else (1,), numticks=6))
    else:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))


def _tick(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:g}".replace("-", "−")
    mantissa, exponent = f"{value:.2e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}·".replace("-", "−")
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def _draw(axes: Axes, series: Series, shade: int, bars: list[Series]) -> None:
    colour = f"{_SERIES}{shade}"
    if series.style == "bars":
        places = sorted(set(series.x))
        width = 0.8 * min((b - a for a, b in pairwise(places)), default=1) / len(bars)
        shift = (bars.index(series) - (len(bars) - 1) / 2) * width
        axes.bar([x + shift for x in series.x], series.y, width, color=colour)
    elif series.style == "points":
        axes.plot(series.x, series.y, MARKERS[shade], color=colour, markersize=4.5, zorder=3)
    else:
        axes.plot(series.x, series.y, "--" if series.style == "dashed" else "-", color=colour, linewidth=1.6)


def _inline(document: str) -> str:
    """The `svg` element alone, without what would clash with the page or with another plot."""
    svg = document[document.index("<svg") :]
    svg = re.sub(r"<svg[^>]*?(viewBox=\"[^\"]*\")[^>]*>", r'<svg \1 aria-hidden="true">', svg, count=1)
    svg = re.sub(
        r"<metadata>.*?</metadata>|<style.*?</style>|(?<=<g) id=\"[^\"]*\"", "", svg, flags=re.DOTALL
    )
    svg = re.sub(r"font(-family)?: [^;\"]*;? ?", "", svg)
    svg = re.sub(rf"{_SERIES}(\d)", r"var(--series-\1)", svg)
    return re.sub(r"\s+", " ", svg.replace(_INK, "var(--soft)").replace(_GRID, "var(--rule)"))
