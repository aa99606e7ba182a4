"""Recall, yield, burden and utility against the share screened."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from screensim.plots import canvas
from screensim.plots.canvas import GREY, INK, PALE
from screensim.plots.glossary import term
from screensim.plots.selecting import Tables, compared, groups_of, rows_with

SCREENING_EVERYTHING = {"yield": 1.0, "burden": 1.0, "utility": 0.95}


def _curves_of(tables: Tables, review: str | None) -> pd.DataFrame:
    """The group curves, or one review's in the same form."""
    if review is None:
        return tables["group_curves"]
    return rows_with(tables["review_curves"], "review", [review]).assign(n_reviews=1)


def curve_figure(
    tables: Tables, metric: str, setups: Sequence[str] = (), review: str | None = None
) -> Figure:
    curves = _curves_of(tables, review)
    curves = rows_with(curves, "setup", setups) if setups else curves
    rows, groups = canvas.in_rows(setups or curves["setup"].unique()), groups_of(curves)
    width, height = (2.45, 2.3) if groups[1:] else (3.8, 3.2)
    height = max(height, *(0.9 + canvas.legend_height(row) for row in rows))
    figure, grid = canvas.panels(len(rows), len(groups), (width, height))
    lowest = np.nanmin([*curves[metric], 0.9]) if metric in ("yield", "utility") else 0.0
    for row, row_axes in zip(rows, grid, strict=True):
        for group, axes in zip(groups, row_axes, strict=True):
            in_group = curves[curves["group"] == group]
            _draw_setups(axes, in_group, metric, row)
            references = _draw_references(axes, metric, _prevalences(tables, group, review))
            title = review or canvas.group_title(tables, group, in_group["n_reviews"].max())
            frame_curves(axes, title, term(metric).label if axes is row_axes[0] else "", lowest)
        entries = [(axes.plot([], **canvas.line_style(i))[0], name) for i, name in enumerate(row)]
        if rows[1:]:
            entries.append((axes.plot([], color=PALE, lw=0.8)[0], "other setups"))
        if metric == "recall" and (curves["recall_max"] > curves["recall_min"]).any():
            entries.append((Patch(color=GREY, alpha=0.25, lw=0), "lowest to highest seed"))
        canvas.add_legend(axes, entries + references)
    return figure


def _draw_setups(axes: Axes, curves: pd.DataFrame, metric: str, chosen: list[str]) -> None:
    for setup, curve in curves.groupby("setup", sort=False):
        share, values = curve["share_screened"].to_numpy(), curve[metric].to_numpy()
        if setup not in chosen:
            axes.plot(share, values, color=PALE, lw=0.6, zorder=1)
            continue
        style = canvas.line_style(chosen.index(setup))
        axes.plot(share, values, zorder=3, **style)
        if metric == "recall":
            band = curve["recall_min"], curve["recall_max"]
            axes.fill_between(
                share, *band, color=style["color"], alpha=0.2 / len(chosen) ** 0.5, lw=0
            )


def _prevalences(tables: Tables, group: str, review: str | None) -> np.ndarray:
    """The prevalence of each review behind a panel."""
    reviews = tables["runs"].drop_duplicates("review")
    if review:
        reviews = reviews[reviews["review"] == review]
    else:
        reviews = compared(tables, reviews[reviews["group"] == group])
    return (reviews["n_relevant"] / reviews["n_records"]).to_numpy()


def _draw_references(axes: Axes, metric: str, prevalences: np.ndarray) -> list[tuple[Artist, str]]:
    if metric != "recall":
        line = axes.axhline(SCREENING_EVERYTHING[metric], color=INK, lw=0.8, ls=(0, (4, 3)))
        return [(line, "screen everything")]
    share = np.sort([0, *prevalences, 1])
    ideal = np.minimum(share[:, None] / prevalences, 1).mean(axis=1)
    return [
        (axes.plot(share, ideal, color=INK, lw=0.7)[0], "ideal order"),
        (axes.plot([0, 1], [0, 1], color=GREY, lw=0.8, ls=(0, (4, 3)))[0], "random order"),
    ]


def frame_curves(axes: Axes, title: str, y_label: str, lowest: float = 0.0) -> None:
    pad = 0.02 * (1 - lowest)
    axes.set(xlim=(0, 1), ylim=(lowest - pad, 1 + pad), xlabel="Share screened", ylabel=y_label)
    axes.set_title(title)
    canvas.as_percent(axes.xaxis, 4)
    canvas.as_percent(axes.yaxis)
    axes.tick_params(labelleft=bool(y_label))
