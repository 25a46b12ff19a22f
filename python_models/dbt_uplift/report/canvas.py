"""A chart as inline SVG. Its words stay in HTML, where they wrap and are escaped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from dbt_uplift.report.rows import Rows
from dbt_uplift.report.wording import MINUS

MODEL, GREY, INK, AMBER = "#0b7a6b", "#8b95a1", "#1c2733", "#c9741a"
RIVALS = ["#4c78c9", "#9a6bc4", "#d1608f", "#a39a2c", "#4aaec9", "#8c6248"]
DASHES = {"solid": "none", "dashed": "5 2.5", "dotted": "1.2 2"}
WIDTH, HEIGHT = 330, 186
LEFT, RIGHT, TOP, BOTTOM = 42, 316, 8, 166
TICKS = 5


@dataclass(frozen=True)
class Chart:
    title: str
    y_label: str
    x_label: str
    svg: Markup
    legend: list[tuple[str, str, str]]  # name, colour, and solid, dashed, dotted or block
    note: str


def column(rows: Rows, name: str, scale: float = 1) -> np.ndarray:
    """NULL becomes NaN, which is not drawn."""
    return np.array([row[name] for row in rows], dtype=float) * scale


class Axis:
    """Spans the values, and places them between two coordinates."""

    def __init__(self, values: np.ndarray, start: float, end: float) -> None:
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        is_flat = high - low <= 1e-4 * abs(high)
        margin = (abs(high) / 10 or 1) if is_flat else (high - low) / 40
        self.ends, self.places = (low - margin, high + margin), (start, end)

    def place(self, value: Any) -> Any:
        return np.interp(value, self.ends, self.places).round(1)

    def ticks(self, suffix: str) -> list[tuple[float, str]]:
        low, high = self.ends
        least = (high - low) / (TICKS + 0.5)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 2.5, 5, 10, 20) if power * times >= least)
        steps = range(math.ceil(low / step), math.floor(high / step) + 1)
        return [(self.place(n * step), _tick(n * step) + suffix) for n in steps]


class Canvas:
    """Collects paths in the data's own units, as the axes are known only at the end."""

    def __init__(self, x_suffix: str = "", y_suffix: str = "", x_span: Sequence[float] = ()):
        self.suffixes, self.x_span = (x_suffix, y_suffix), x_span
        self.paths: list[tuple[int, np.ndarray, str]] = []  # layer, runs of points, attributes
        self.marks: list[tuple[float, str]] = []
        self.legend: list[tuple[str, str, str]] = []

    def line(
        self, x: Any, y: Any, name: str, colour: str, dashes: str = "solid", width: float = 1.2
    ) -> None:
        layer = 3 if dashes != "solid" else 1 + (width > 2)  # dashes show on a line that they match
        self._add(layer, [x], [y], _stroke(colour, width, dashes))
        self.legend.append((name, colour, dashes))

    def band(self, x: Any, low: Any, high: Any) -> None:
        self._add(0, [[*x, *x[::-1]]], [[*low, *high[::-1]]], f'fill="{MODEL}" opacity=".13"')

    def mark(self, x: float, name: str = "") -> None:
        self.marks.append((x, _stroke(INK, 1.2, "dotted") if name else _stroke(INK, 0.8)))
        self.legend += [(name, INK, "dotted")] * bool(name)

    def dots(self, x: Any, y: Any, name: str, colour: str, size: float = 6) -> None:
        style = f'{_stroke(colour, size)} stroke-linecap="round" opacity="{min(size / 7, 1):.1f}"'
        self._add(2, np.column_stack([x, x]), np.column_stack([y, y]), style)
        self.legend.append((name, colour, "block"))

    def whiskers(self, x: Any, low: Any, high: Any) -> None:
        style = f'{_stroke(MODEL, 1.2)} opacity=".5"'
        self._add(1, np.column_stack([x, x]), np.column_stack([low, high]), style)

    def diagonal(self, values: Sequence[np.ndarray]) -> None:
        known = np.concatenate(values)
        if len(known := known[np.isfinite(known)]):
            ends = [known.min(), known.max()]
            self.line(ends, ends, "Perfect prediction", GREY, "dashed")

    def bars(self, starts: Any, ends: Any, heights: Any, name: str, colour: str) -> None:
        if len(starts):
            x, y = np.column_stack([starts, starts, ends, ends]), np.outer(heights, [0, 1, 1, 0])
            self._add(1, x, y, f'fill="{colour}" opacity=".8"')
            self.legend.append((name, colour, "block"))

    def chart(self, title: str, y_label: str, x_label: str, note: str = "") -> Chart:
        points = np.concatenate([runs.reshape(-1, 2) for _, runs, _ in self.paths])
        x, y = points[np.isfinite(points).all(axis=1)].T
        across = Axis(np.r_[x, self.x_span, [at for at, _ in self.marks]], LEFT, RIGHT)
        up = Axis(y, BOTTOM, TOP)
        parts = [
            f'<text x="{at}" y="{HEIGHT - 4}" text-anchor="middle">{text}</text>'
            for at, text in across.ticks(self.suffixes[0])
        ]
        parts += [
            f'<path d="M{LEFT} {at}H{RIGHT}" stroke="#e2e6ea"/>'
            f'<text x="{LEFT - 4}" y="{at}" dy=".35em" text-anchor="end">{text}</text>'
            for at, text in up.ticks(self.suffixes[1])
        ]
        for _, runs, style in sorted(self.paths, key=lambda path: path[0]):
            placed = np.stack([across.place(runs[..., 0]), up.place(runs[..., 1])], axis=-1)
            parts.append(f'<path d="{"".join(map(_run, placed.tolist()))}" {style}/>')
        parts += [
            f'<path d="M{across.place(at)} {TOP}V{BOTTOM}" {style}/>' for at, style in self.marks
        ]
        svg = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" fill="none">{"".join(parts)}</svg>'
        return Chart(title, y_label, x_label, Markup(svg), self.legend, note)

    def _add(self, layer: int, x: Any, y: Any, style: str) -> None:
        self.paths.append((layer, np.stack([x, y], axis=-1).astype(float), style))


def _run(points: list[list[float]]) -> str:
    known = " ".join(f"{x:g},{y:g}" for x, y in points if not math.isnan(x + y))
    return known and f"M{known}"


def _stroke(colour: str, width: float, dashes: str = "solid") -> str:
    return f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{DASHES[dashes]}"'


def _tick(value: float) -> str:
    size, prefix = next(
        (pair for pair in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if abs(value) >= pair[0]), (1, "")
    )
    return f"{round(value / size, 10):z.6g}{prefix}".replace("-", MINUS)
