"""Figures that compare setups: their means, their rank groups, and each against the first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from screensim.plots import canvas
from screensim.plots.canvas import INK
from screensim.plots.glossary import COLOURS, REPLAY_METRICS, count, percent, term
from screensim.plots.selecting import Tables, groups_of, ranked, replay_metrics, rows_with

RANK_SHADES = ("#08306b", "#3b7fbf", "#9ecae1", "#deebf7", "#f5f7fa")
GROUP_LOOKS = {
    "low": {"color": COLOURS[0], "marker": "v"},
    "mid": {"color": COLOURS[2], "marker": "s"},
    "high": {"color": COLOURS[1], "marker": "^"},
    "all": {"color": INK, "marker": "o"},
}


def _setups(tables: Tables, metrics: Sequence[str]) -> list[str]:
    summary = tables["method_summary"]
    return list(summary.loc[summary["metric"].isin(metrics), "setup"].unique())


def _with_misses(tables: Tables, setups: list[str]) -> list[str]:
    """A setup that saves work by losing relevant records says so beside its name."""
    missed = tables["method_summary"].query("metric == 'n_missed' and group == 'all' and mean > 0")
    remarks = {s: f" (misses {count(n)})" for s, n in missed[["setup", "mean"]].to_numpy()}
    return [setup + remarks.get(setup, "") for setup in setups]


def means_figure(tables: Tables, metrics: Sequence[str]) -> Figure:
    means = rows_with(tables["method_summary"], "metric", metrics)
    figure, used = _dot_panels(tables, means, "mean", metrics, _setups(tables, metrics))
    for metric, axes in zip(metrics, used, strict=True):
        if term(metric).write is percent:
            canvas.as_percent(axes.xaxis, 4)
    return figure


def paired_figure(
    tables: Tables, metrics: Sequence[str] = ("screened_at_95", "screened_at_100")
) -> Figure:
    tests = rows_with(tables["paired_tests"], "metric", metrics)
    baseline, *setups = _setups(tables, metrics)
    figure, used = _dot_panels(tables, tests, "ratio", metrics, setups)
    for metric, axes in zip(metrics, used, strict=True):
        axes.axvline(1, color=INK, lw=0.8)
        # The interval of a tiny group runs off the edge rather than squash all the others.
        edge = max(2, 1.2 * tests.loc[tests["metric"] == metric, "ratio"].max())
        left, right = axes.get_xlim()
        axes.set_xlim(max(left, 0), min(right, edge))
        axes.set_xlabel(canvas.wrapped(f"Ratio to {baseline}", 30))
    return figure


def _dot_panels(
    tables: Tables, table: pd.DataFrame, value: str, metrics: Sequence[str], setups: list[str]
) -> tuple[Figure, list[Axes]]:
    """A panel for each metric, a row for each setup, a mark for each group, and any intervals."""
    groups, intervals = groups_of(table), f"{value}_low" in table
    names = _with_misses(tables, setups) if set(metrics) & set(REPLAY_METRICS) else setups
    n_rows = -(-len(metrics) // 4)
    n_columns = -(-len(metrics) // n_rows)
    compact = len(setups) > 8 and not intervals
    row_height, spacing = (0.2, 0.08) if compact else (0.16 + 0.06 * len(groups), 0.2)
    size = (max(1.7, 4.8 / n_columns), 0.65 + row_height * max(len(setups), 2))
    figure, grid = canvas.panels(n_rows, n_columns, size, 2 + canvas.names_margin(names))
    offsets = spacing * (np.arange(len(groups)) - (len(groups) - 1) / 2)
    cells = table.set_index("setup").groupby(["metric", "group"])
    entries = {}
    for i, (metric, axes) in enumerate(zip(metrics, grid.flat, strict=False)):
        for group, offset in zip(groups, offsets, strict=True):
            rows = cells.get_group((metric, group)).reindex(setups)
            y, look = np.arange(len(setups)) + offset, GROUP_LOOKS[group]
            (mark,) = axes.plot(rows[value].to_numpy(), y, ls="", ms=4.5, mew=0, **look)
            if intervals:
                axes.hlines(y, rows[f"{value}_low"], rows[f"{value}_high"], look["color"], lw=0.9)
            entries[group] = mark, canvas.group_title(tables, group, rows["n_reviews"].max())
        for y in np.flatnonzero(rows[value].isna()) + offsets[-1]:
            axes.text(
                0.98,
                y,
                "blank",
                color=canvas.GREY,
                size=7,
                ha="right",
                va="center",
                transform=axes.get_yaxis_transform(),
            )
        canvas.name_rows(axes, names, labelled=i % n_columns == 0)
        axes.set_title(canvas.wrapped(term(metric).label, 24))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.margins(x=0.08)
    for spare in grid.flat[len(metrics) :]:
        spare.remove()
    canvas.add_legend(figure, list(entries.values()))
    return figure, list(grid.flat[: len(metrics)])


def ranks_figure(tables: Tables, metrics: Sequence[str] = ()) -> Figure:
    metrics = metrics or ranked(tables, replay_metrics(tables))
    ranks = rows_with(tables["rank_groups"], "metric", metrics)
    tested = ranks.dropna(subset="rank_group")
    groups = [group for group in groups_of(ranks) if group in set(tested["group"])]
    setups, labels = (
        _setups(tables, metrics),
        [term(metric).label for metric in metrics],
    )
    n_columns = 2 if len(groups) == 4 and len(metrics) > 6 else len(groups)
    size = (
        max(0.27 * len(metrics), 2.0),
        0.2 * len(setups) + 0.55 + 0.05 * max(map(len, labels)),
    )
    figure, grid = canvas.panels(
        len(groups) // n_columns, n_columns, size, canvas.names_margin(setups)
    )
    canvas.add_title(figure, "Rank groups: 1 is best")
    shades = ListedColormap(RANK_SHADES)
    for i, (group, axes) in enumerate(zip(groups, grid.flat, strict=True)):
        rows = ranks[ranks["group"] == group]
        table = rows.pivot(index="setup", columns="metric", values="rank_group")
        values = table.loc[setups, list(metrics)].to_numpy(float, na_value=np.nan)
        edges = np.arange(len(metrics) + 1) - 0.5, np.arange(len(setups) + 1) - 0.5
        axes.pcolormesh(*edges, values, cmap=shades, vmin=0.5, vmax=5.5, ec="white", lw=0.6)
        for (y, x), rank in np.ndenumerate(values):
            axes.text(
                x,
                y,
                "–" if np.isnan(rank) else f"{rank:.0f}",
                size=7.5,
                ha="center",
                va="center_baseline",
                color="white" if rank <= 2 else INK,
                in_layout=False,
            )
        canvas.name_rows(axes, setups, labelled=i % n_columns == 0)
        axes.set_xticks(
            range(len(metrics)), labels, rotation=50, ha="right", rotation_mode="anchor"
        )
        axes.set_title(canvas.group_title(tables, group, rows["n_reviews"].max()))
        axes.tick_params(length=0)
        axes.grid(False)
        axes.spines[:].set_visible(False)
    return figure
