"""A matplotlib chart as inline SVG. Its words stay in HTML, where they wrap and are escaped."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import StringIO
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dbt_uplift.report.rows import Rows
from dbt_uplift.report.wording import MINUS

MODEL, GREY, INK, AMBER = "#0b7a6b", "#8b95a1", "#1c2733", "#c9741a"
RIVALS = ["#4c78c9", "#9a6bc4", "#d1608f", "#a39a2c", "#4aaec9", "#8c6248"]

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "uplift",
    "text.parse_math": False,
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 10,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": "#c9cfd6",
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": "#e9ecef",
    "xtick.bottom": False,
    "ytick.left": False,
    "lines.linewidth": 1.2,
}
# Repeated in every chart, or of use only to a file of its own.
BOILERPLATE = re.compile(
    r'(?<=<g) id="[^"]*"| xmlns(:xlink)?="[^"]*"|<style.*?</style>|font[^;"]*;'
)


@dataclass(frozen=True)
class Chart:
    title: str
    y_label: str
    x_label: str
    svg: Markup
    legend: list[tuple[str, str, str]]  # name, colour, and solid, dashed, dotted or block
    note: str


def chart_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(STYLE)


def column(rows: Rows, name: str, scale: float = 1) -> np.ndarray:
    """NULL becomes NaN, which matplotlib leaves out."""
    return np.array([row[name] for row in rows], dtype=float) * scale


class Canvas:
    def __init__(self, x_suffix: str = "", y_suffix: str = "") -> None:
        self.figure = Figure((4.6, 2.6), frameon=False)
        self.axes = self.figure.add_axes((0.115, 0.09, 0.84, 0.88), facecolor="none")
        self.axes.grid(axis="y")
        self.legend: list[tuple[str, str, str]] = []
        for axis, suffix in ((self.axes.xaxis, x_suffix), (self.axes.yaxis, y_suffix)):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(FuncFormatter(lambda at, _, end=suffix: _tick(at) + end))

    def line(
        self, x: Any, y: Any, name: str, colour: str, dashes: str = "solid", width: float = 1.2
    ) -> None:
        order = 2 + width if dashes == "solid" else 5  # dashes show through a line that they match
        self.axes.plot(x, y, color=colour, linestyle=dashes, linewidth=width, zorder=order)
        self.legend.append((name, colour, dashes))

    def band(self, x: Any, low: Any, high: Any) -> None:
        self.axes.fill_between(x, low, high, color=MODEL, alpha=0.13, linewidth=0)

    def mark(self, x: float, name: str) -> None:
        self.axes.axvline(x, color=INK, linestyle="dotted")
        self.legend.append((name, INK, "dotted"))

    def dots(self, x: Any, y: Any, colour: str, size: float = 5, alpha: float = 1) -> None:
        self.axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=alpha)

    def diagonal(self, values: Sequence[np.ndarray]) -> None:
        known = np.concatenate(values)
        if len(known := known[np.isfinite(known)]):
            ends = [known.min(), known.max()]
            self.line(ends, ends, "Perfect prediction", GREY, "dashed")

    def bars(self, starts: Any, ends: Any, heights: Any, name: str, colour: str) -> None:
        """One outline for all bars, which draws far faster than a patch for each."""
        if len(starts):
            x = np.column_stack([starts, starts, ends, ends]).ravel()
            y = np.outer(heights, [0, 1, 1, 0]).ravel()
            (outline,) = self.axes.fill(x, y, color=colour, alpha=0.7, linewidth=0)
            outline.sticky_edges.y.append(0)
            self.legend.append((name, colour, "block"))

    def chart(self, title: str, y_label: str, x_label: str, note: str = "") -> Chart:
        text = StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        FigureCanvasSVG(self.figure).print_svg(text, metadata=no_metadata)
        svg = BOILERPLATE.sub("", "<svg" + text.getvalue().split("<svg", 1)[1])
        svg = " ".join(svg.split())
        return Chart(title, y_label, x_label, Markup(svg), self.legend, note)


def _tick(value: float) -> str:
    size, prefix = next(
        (pair for pair in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if abs(value) >= pair[0]), (1, "")
    )
    return f"{round(value / size, 10):z.4g}{prefix}".replace("-", MINUS)
