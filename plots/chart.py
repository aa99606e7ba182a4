"""A figure as plain data. Matplotlib draws it for files and Python, and the page draws it itself.

So the page can hold every setup's figures, fit them to any window and give values on hover.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from screensim.plots.glossary import COLOURS

INK, GREY, FAINT = "#222222", "#767676", "#ececec"
DASHES = ((), (5, 1.2), (1.2, 1), (5, 1.2, 1.2, 1.2), (2.5, 1.2))
MARKERS = "os^DvP<X>"
BAND_OPACITY = 0.13


class Look(NamedTuple):
    """Widths and sizes are in points. Without a marker or a width, a legend shows a patch."""

    colour: str = INK
    width: float = 1.4
    dash: tuple[float, ...] = ()
    marker: str = ""
    size: float = 5
    hollow: bool = False
    opacity: float = 1


REFERENCE = Look(GREY, 0.8, (4, 3))
TARGET = Look(INK, 0.7, (1, 2))
BAND = Look(GREY, 0, opacity=2 * BAND_OPACITY)


class Mark(NamedTuple):
    """A line, which breaks at NaN, or many points, boxes or texts."""

    kind: Literal["line", "points", "boxes", "texts"]
    x: Any
    y: Any
    look: Look = Look()
    name: str = ""  # A line that has one gives its values on hover.
    band: tuple[Any, Any] | None = None  # Below and above a line.
    extent: tuple[Any, Any] | None = None  # The width and height of boxes, about x and y.
    texts: Sequence[str] = ()  # What texts say, and what points and boxes say on hover.
    colours: Sequence[str] = ()
    sizes: Sequence[float] = ()


class Scale(NamedTuple):
    """An axis. That of `rows` runs downwards through names, and `columns` slants them."""

    label: str
    low: float
    high: float
    kind: Literal["percent", "number", "whole", "log", "rows", "columns"] = "percent"
    ticks: tuple[tuple[float, str], ...] = ()  # Chosen for it if there are none.
    floors: bool = False  # Values are read rounded down, as recall is.

    def locator(self, bins: int = 5) -> MaxNLocator:
        return MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], integer=self.kind == "whole")

    def write(self, value: float, _: Any = None) -> str:
        if self.kind == "percent":
            return f"{round(100 * value, 6):zg}%"
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{round(value, 12):zg}"

    def labelled(self, bins: int = 5) -> tuple[tuple[float, str], ...]:
        if self.ticks:
            ends = sorted([self.low, self.high])
            return tuple(tick for tick in self.ticks if ends[0] <= tick[0] <= ends[1])
        slack = 1e-9 * abs(self.high - self.low)
        values = np.array(self.locator(bins).tick_values(self.low, self.high))
        if self.kind == "log":
            values = _log_ticks(self.low, self.high, values)
        inside = [v for v in values.tolist() if self.low - slack <= v <= self.high + slack]
        return tuple((value, self.write(value)) for value in inside)


class Panel(NamedTuple):
    title: str
    x: Scale
    y: Scale
    marks: list[Mark]


@dataclass
class Chart:
    panels: list[Panel]
    columns: int
    height: float  # Of a panel in inches, or of each of its rows if it has a name for each.
    legend: list[tuple[Look, str]] = field(default_factory=list)
    title: str = ""
    notes: list[str] = field(default_factory=list)  # They travel with the figure.


SCREENED = Scale("Share screened", 0, 1)


def series(index: int) -> Look:
    return Look(COLOURS[index % len(COLOURS)], dash=DASHES[index % len(DASHES)])


def names(labels: Sequence[str], kind: Any = "rows", label: str = "") -> Scale:
    ends = (len(labels) - 0.5, -0.5) if kind == "rows" else (-0.5, len(labels) - 0.5)
    return Scale(label, *ends, kind, tuple(enumerate(labels)))


def around(label: str, values: Any, kind: Any = "number") -> Scale:
    """A scale that holds all of `values`."""
    values = np.asarray(values, float)
    values = np.log(values[values > 0]) if kind == "log" else values
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    pad = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.05 * abs(high) or 0.05
    ends = np.array([low - pad, high + pad])
    low, high = (np.exp(ends) if kind == "log" else ends).tolist()
    return Scale(label, low, high, kind)


def segments(x: Any, y: Any, to_x: Any, to_y: Any, look: Look) -> Mark:
    """Separate straight lines, from each x and y."""
    x, y, to_x, to_y, gap = np.broadcast_arrays(x, y, to_x, to_y, [np.nan])
    return Mark("line", np.ravel([x, to_x, gap], "F"), np.ravel([y, to_y, gap], "F"), look)


def _log_ticks(low: float, high: float, even: np.ndarray) -> np.ndarray:
    first, last = int(np.floor(np.log10(low))), int(np.ceil(np.log10(high)))
    powers = 10.0 ** np.arange(first, last + 1)
    if high / low > 40:
        return powers[np.arange(first, last + 1) % -(-(last - first) // 4) == 0]
    return (
        np.outer(powers, [1, 2, 5] if high / low < 15 else [1, 3]).ravel()
        if high / low > 5
        else even
    )
