"""A chart as a Matplotlib figure, at most as wide as a journal's page.

Margins come from the text's widths, as Matplotlib's own layout costs two more drawings.
"""

import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from screensim.plots.canvas import StudyFigure
from screensim.plots.chart import BAND_OPACITY, FAINT, GREY, Chart, Look, Mark, Panel, Scale
from screensim.plots.fonts import text_width

WIDE, NARROW = 7.2, 4.4  # Inches: of a figure, and of a panel that stands alone.
EDGE, LINE, GAP, HANDLE = 0.08, 0.145, 0.38, 0.52


def draw(chart: Chart, note: str = "") -> Figure:
    panels, n_columns = chart.panels, min(chart.columns, len(chart.panels))
    n_rows = -(-len(panels) // n_columns)
    own_y = [i % n_columns == 0 or one.y != panels[i - 1].y for i, one in enumerate(panels)]
    own_x = [
        i + n_columns >= len(panels) or one.x.label != panels[i + n_columns].x.label
        for i, one in enumerate(panels)
    ]
    y_labels = [
        one.y.label * (i % n_columns == 0 or one.y.label != panels[i - 1].y.label)
        for i, one in enumerate(panels)
    ]
    margins = [_margin(one.y, label) for one, label in zip(panels, y_labels, strict=True)]
    left = EDGE + max(margins[::n_columns])
    inner = [margin + 0.08 for i, margin in enumerate(margins) if own_y[i] and i % n_columns]
    gap = max([GAP, *inner])
    width = WIDE if n_columns > 1 else min(left + NARROW + 0.25, WIDE)
    across = (width - left - 0.25 - gap * (n_columns - 1)) / n_columns

    titles = [
        _fitted(one.title, across + 0.25, 8.5)
        if i < n_columns or one.title != panels[i - n_columns].title
        else ""
        for i, one in enumerate(panels)
    ]
    x_labels = [
        _fitted(one.x.label * own, across + 0.25, 8.5)
        for one, own in zip(panels, own_x, strict=True)
    ]
    above = 0.12 + max(map(_height, titles))
    ticks = max(_ticks_height(one.x) for one in panels)
    below = ticks + 0.08 + max(map(_height, x_labels))
    between = ticks + 0.16 + max(map(_height, x_labels[:-n_columns]), default=0)
    between += max(map(_height, titles[n_columns:]), default=0)
    down = max(_panel_height(chart, one) for one in panels)
    title = _fitted(chart.title, width - 2 * EDGE, 10)
    note = _fitted(" ".join([*chart.notes, note]).strip(), width - 2 * EDGE, 7.5)
    labels = [_fitted(label, width - HANDLE - 2 * EDGE, 8) for _, label in chart.legend]
    legend_columns, legend_height = _legend_shape(labels, width - 2 * EDGE)
    top = EDGE + 1.3 * _height(title) + above
    bottom = EDGE + _height(note) + legend_height + below
    height = top + n_rows * down + (n_rows - 1) * between + bottom

    figure = StudyFigure(figsize=(width, height))
    grid = figure.add_gridspec(
        n_rows,
        n_columns,
        left=left / width,
        right=1 - 0.25 / width,
        bottom=bottom / height,
        top=1 - top / height,
        wspace=gap / across,
        hspace=between / down,
    )
    for i, panel in enumerate(panels):
        axes = figure.add_subplot(grid[i])
        _set_scale(axes, axes.xaxis, panel.x, _bins(panel.x, across))
        _set_scale(axes, axes.yaxis, panel.y, 5, own_y[i])
        for order, mark in enumerate(panel.marks):
            _draw_mark(axes, mark, 3 + order / 1000)
        axes.set_title(titles[i], size=8.5)
        axes.set_xlabel(x_labels[i])
        axes.set_ylabel(_fitted(y_labels[i], down + 0.3, 8.5))
        # Fixed places spare Matplotlib from measuring every tick's label in each drawing.
        axes.xaxis.set_label_coords(0.5, -ticks / down)
        axes.yaxis.set_label_coords(-(_ticks_width(panel.y) + 0.04) / across, 0.5)
    if title:
        figure.suptitle(title, x=EDGE / width, y=1 - EDGE / height, ha="left", size=10)
    if note:
        figure.text(EDGE / width, EDGE / height, note, size=7.5, color=GREY, va="bottom")
    if labels:
        corner = EDGE / width, (bottom - below) / height
        _add_legend(figure, chart, labels, ncols=legend_columns, bbox_to_anchor=corner)
    return figure


def _fitted(text: str, inches: float, size: float) -> str:
    """`text`, wrapped until it fits."""
    fitted, letters = text, len(text)
    while letters > 8 and (widest := text_width(fitted, size)) > inches:
        longest = max(map(len, fitted.split("\n")))
        letters = min(letters - 1, int(longest * inches / widest))
        wrapper = textwrap.TextWrapper(max(letters, 8), break_on_hyphens=False)
        fitted = "\n".join(map(wrapper.fill, text.split("\n")))
    return fitted


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1) if text else 0


def _tick_labels(scale: Scale) -> list[str]:
    return [_fitted(text, 2.3, 8) for _, text in scale.labelled()]


def _ticks_width(scale: Scale) -> float:
    return 0.1 + max((text_width(text, 8) for text in _tick_labels(scale)), default=0)


def _ticks_height(scale: Scale) -> float:
    return 0.15 + 0.77 * _ticks_width(scale) if scale.kind == "columns" else 0.24


def _margin(scale: Scale, label: str) -> float:
    return _ticks_width(scale) + (LINE * (1 + (len(label) > 18)) + 0.04) * bool(label)


def _bins(scale: Scale, inches: float) -> int:
    """The most steps between ticks at which their labels stay apart."""
    for bins in (5, 4, 3):
        values, labels = zip(*scale.labelled(bins) or [(0, "")], strict=True)
        step = (values[-1] - values[0]) / max(len(values) - 1, 1) / (scale.high - scale.low)
        if len(values) < 2 or step * inches > 0.06 + text_width("\n".join(labels), 8):
            return bins
    return 2


def _panel_height(chart: Chart, panel: Panel) -> float:
    if panel.y.kind != "rows":
        return chart.height
    labels = _tick_labels(panel.y)
    return max(len(labels) * max(chart.height, *(_height(text) + 0.03 for text in labels)), 0.7)


def _legend_shape(labels: list[str], inches: float) -> tuple[int, float]:
    """The most columns that fit, and the height that they take."""
    for n in range(min(len(labels), 5), 0, -1):
        columns = np.array_split(np.array(labels, object), n)
        widths = [HANDLE + max(text_width(text, 8) for text in column) for column in columns]
        if sum(widths) <= inches or n == 1:
            return n, 0.08 + max(sum(_height(text) + 0.025 for text in one) for one in columns)
    return 0, 0


def _add_legend(figure: Figure, chart: Chart, labels: list[str], **place: Any) -> None:
    handles: list[Artist] = [
        Line2D([], [], **_style(look))
        if look.width or look.marker
        else Patch(color=look.colour, alpha=look.opacity, lw=0)
        for look, _ in chart.legend
    ]
    # Labels are set afterwards, as Matplotlib may drop those that start with an underscore.
    spacing: Any = {"borderaxespad": 0, "borderpad": 0.1, "columnspacing": 1.2}
    legend = figure.legend(handles, ["-"] * len(labels), loc="upper left", **spacing, **place)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def _set_scale(axes: Axes, axis: Axis, scale: Scale, bins: int, labelled: bool = True) -> None:
    name = "x" if axis is axes.xaxis else "y"
    if scale.kind == "log":
        axes.set(**{f"{name}scale": "log"})
        axis.set_minor_locator(NullLocator())
    if not labelled:
        axis.set_tick_params(labelleft=False)
    if scale.kind in ("rows", "columns"):
        axis.set_tick_params(length=0, gridOn=False)
    if scale.kind == "rows":
        between = np.arange(1, len(scale.ticks)) - 0.5
        axes.hlines(between, 0, 1, FAINT, lw=0.8, transform=axes.get_yaxis_transform())
    if scale.kind == "rows" and not labelled:
        axis.set_ticks([])
    elif scale.ticks or scale.kind == "log":
        slant: Any = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        values = [value for value, _ in scale.labelled()]
        axis.set_ticks(values, _tick_labels(scale), **slant if scale.kind == "columns" else {})
    else:  # These follow a user's change of the limits.
        axis.set_major_locator(scale.locator(bins))
        axis.set_major_formatter(scale.write)
    axes.set(**{f"{name}lim": (scale.low, scale.high)})


def _style(look: Look) -> dict[str, Any]:
    style = {"color": look.colour, "alpha": look.opacity, "lw": look.width}
    style["ls"] = "" if not look.width else (0, look.dash) if look.dash else "-"
    if look.marker:
        face = "white" if look.hollow else look.colour
        style |= {"marker": look.marker, "ms": look.size, "mfc": face, "mew": 1}
    return style


def _draw_mark(axes: Axes, mark: Mark, zorder: float) -> None:
    x, y, look = np.asarray(mark.x, float), np.asarray(mark.y, float), mark.look
    if mark.kind == "texts":
        for at_x, at_y, text in zip(x, y, mark.texts, strict=True):
            centred: Any = {"ha": "center", "va": "center_baseline", "clip_on": True}
            axes.text(at_x, at_y, text, size=7, color=look.colour, zorder=4, **centred)
    elif mark.extent:
        half_x, half_y = (np.asarray(side)[..., None] / 2 for side in mark.extent)
        corners = x[:, None] + half_x * [-1, 1, 1, -1], y[:, None] + half_y * [-1, -1, 1, 1]
        colours = list(mark.colours) or look.colour
        boxes = PolyCollection(list(np.dstack(corners)), fc=colours, lw=0, alpha=look.opacity)
        boxes.set_zorder(zorder)
        axes.add_collection(boxes, autolim=False)
    elif len(mark.sizes) or len(mark.colours):
        areas = np.square(mark.sizes if len(mark.sizes) else look.size)
        colours = list(mark.colours) or look.colour
        shape: Any = {"marker": look.marker, "alpha": look.opacity, "lw": 0, "zorder": zorder}
        axes.scatter(x, y, areas, colours, **shape)
    else:
        axes.add_line(Line2D(x, y, zorder=zorder, **_style(look)))
        if mark.band:
            axes.fill_between(x, *mark.band, color=look.colour, alpha=BAND_OPACITY, lw=0, zorder=2)
