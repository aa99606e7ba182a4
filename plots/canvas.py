"""The look that all figures share, applied without changing Matplotlib's global settings."""

import io
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from screensim.plots.glossary import COLOURS, GROUP_NAMES, plural
from screensim.plots.notices import reviews_with_results
from screensim.plots.selecting import Tables

INK, GREY, PALE, FAINT = "#222222", "#767676", "#d4d4d4", "#ececec"
DASHES = ("solid", (0, (5, 1.2)), (0, (1.2, 1)), (0, (5, 1.2, 1.2, 1.2)), (0, (2.5, 1.2)))
MARKERS = "os^DvP<X>ph"
SETUPS_IN_A_ROW = len(DASHES)

_STYLE = {
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Any fixed place spares Matplotlib a slow search for one.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 2.6,
    "figure.dpi": 200,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
}
_SAVING: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "screensim"}


class StudyFigure(Figure):
    """A figure that shows itself in a notebook, and keeps its text editable in PDF and SVG."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context(_SAVING):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def house_style() -> AbstractContextManager[Any]:
    return matplotlib.style.context(["default", _STYLE])


def panels(
    rows: int, columns: int, size: tuple[float, float], margin: float = 1.9
) -> tuple[Figure, np.ndarray]:
    """A grid of panels of `size` inches, with `margin` inches across for legends or names."""
    inches = (columns * size[0] + margin, rows * size[1] + 0.45)
    figure = StudyFigure(figsize=inches, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def in_rows(setups: Sequence[str]) -> list[list[str]]:
    """Setups split evenly into rows of panels, few enough in each to tell apart."""
    n_rows = -(-len(setups) // SETUPS_IN_A_ROW)
    return [row.tolist() for row in np.array_split(np.array(setups, dtype=object), n_rows)]


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index], "linestyle": DASHES[index]}


def marker_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def as_percent(axis: Axis, bins: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):g}%")


def group_title(tables: Tables, group: str, n_reviews: int) -> str:
    """Names the group, or the review where the study has only one."""
    if n_reviews == 1 and len(names := reviews_with_results(tables)) == 1:
        return wrapped(names.pop(), 45)
    reviews = plural(int(n_reviews), "review")
    return f"All {reviews}" if group == "all" else f"{GROUP_NAMES[group]}, {reviews}"


def wrapped(text: str, width: int = 28) -> str:
    """Lines break at spaces. Only a word too long for any line, as in Chinese, is split."""
    unbroken = max(map(len, text.split()), default=0) > 2 * width
    wrapper = textwrap.TextWrapper(width, break_long_words=unbroken, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.split("\n")))


def add_title(figure: Figure, title: str) -> None:
    width = int(12 * (figure.get_figwidth() - 2))  # Clear of a legend on the right.
    figure.suptitle(wrapped(title, max(width, 50)), x=0.008, ha="left", size=10)


def name_rows(axes: Axes, names: Sequence[str], labelled: bool) -> None:
    """One row of the panel for each name, from the top, with a faint line between rows."""
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_yticks(range(len(names)) if labelled else [], names if labelled else [])
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    between = np.arange(1, len(names)) - 0.5
    axes.hlines(between, 0, 1, FAINT, lw=0.8, zorder=0.5, transform=axes.get_yaxis_transform())


def legend_height(labels: Sequence[str]) -> float:
    return 0.2 + sum(0.17 + 0.13 * wrapped(label).count("\n") for label in labels)


def names_margin(names: Sequence[str]) -> float:
    return 0.3 + 0.07 * max(map(len, names))


def add_legend(owner: Axes | Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend to the right of a panel, or of the whole figure."""
    place: dict[str, Any] = {"loc": "outside right upper"}
    if isinstance(owner, Axes):
        place = {"loc": "upper left", "bbox_to_anchor": (1.03, 1), "borderaxespad": 0}
    # Labels are set afterwards, as Matplotlib may drop those that start with an underscore.
    legend = owner.legend([handle for handle, _ in entries], ["-"] * len(entries), **place)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(wrapped(label))
