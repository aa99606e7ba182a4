"""Figures that compare stopping rules, for one setup and one recall target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from screensim.plots import canvas
from screensim.plots.canvas import GREY, INK
from screensim.plots.curves import frame_curves
from screensim.plots.glossary import COLOURS, percent_down
from screensim.plots.selecting import (
    Tables,
    compared,
    groups_of,
    main_target,
    rows_with,
    rule_labels,
)

TARGET_LINE: dict[str, Any] = {"color": INK, "lw": 0.7, "ls": (0, (4, 3))}


class _Rules:
    """The summary rows of one setup and target, and how each rule is drawn."""

    def __init__(self, tables: Tables, setup: str | None, target: float | None) -> None:
        self.tables, summary = tables, tables["stop_summary"]
        self.setup = setup or summary["setup"].iloc[0]
        self.target = target or main_target(rows_with(summary, "setup", [self.setup]))
        self.summary = self.select(summary)
        self.overall = self.summary[self.summary["group"] == "all"]
        self.names = list(self.overall["rule"])
        self.title = f"Stopping rules for {self.setup}, at a recall target of {self.target:g}"

    def select(self, table: pd.DataFrame) -> pd.DataFrame:
        return rows_with(rows_with(table, "setup", [self.setup]), "target", [self.target])

    def panels(
        self, grid: np.ndarray, groups: list[str]
    ) -> Iterator[tuple[Axes, str, pd.DataFrame]]:
        canvas.add_title(grid[0, 0].figure, self.title)
        for group, axes in zip(groups, grid.flat, strict=True):
            rows = self.summary[self.summary["group"] == group]
            axes.set_title(canvas.group_title(self.tables, group, rows["n_reviews"].max()))
            yield axes, group, rows

    def look(self, row: Any) -> dict[str, Any]:
        """Marks are hollow where the result rests on labels that a reviewer would not have."""
        look = canvas.marker_style(self.names.index(row.rule)) | {"ls": "", "ms": 6, "mew": 1.1}
        return look | ({"mfc": "white"} if row.hindsight or row.n_in_sample else {})

    def colours(self, rows: pd.DataFrame) -> list[str]:
        return [self.look(row)["color"] for row in rows.itertuples()]

    def mark(self, axes: Axes, rows: pd.DataFrame, y: str) -> None:
        for row in rows.itertuples():
            axes.plot(row.cost, getattr(row, y), zorder=4, clip_on=False, **self.look(row))

    @property
    def labels(self) -> list[str]:
        labels = rule_labels(self.overall)
        return list(labels.mask(self.overall["n_blank"] > 0, labels + " (blank)"))

    def legend(self) -> list[tuple[Artist, str]]:
        marks = [Line2D([], [], **self.look(row)) for row in self.overall.itertuples()]
        return list(zip(marks, self.labels, strict=True))


def _height(keys: list[tuple[Artist, str]], least: float) -> float:
    """Inches that leave room for a legend."""
    return max(least, 0.3 + canvas.legend_height([label for _, label in keys]))


def frontier(summary: pd.DataFrame) -> pd.DataFrame:
    """The usable rules that no other beats on both cost and reliability, cheapest first."""
    fair = summary[~summary["hindsight"] & (summary["n_in_sample"] == 0)].dropna(subset="cost")
    fair = fair.sort_values(["cost", "reliability"], ascending=[True, False])
    return fair[fair["reliability"] > fair["reliability"].cummax().shift(fill_value=-1)]


def frontier_figure(
    tables: Tables, setup: str | None = None, target: float | None = None
) -> Figure:
    rules = _Rules(tables, setup, target)
    groups = sorted(groups_of(rules.summary), key=lambda group: group != "all")
    n_rows = 2 if len(groups) == 4 else 1
    size = (3.5 if groups[1:] else 4.2, _height(rules.legend(), 2.8 * n_rows) / n_rows)
    figure, grid = canvas.panels(n_rows, len(groups) // n_rows, size, 2.1)
    for axes, _, rows in rules.panels(grid, groups):
        ends = rows["reliability_low"], rows["reliability_high"]
        axes.vlines(rows["cost"], *ends, rules.colours(rows), lw=1, alpha=0.55)
        best = frontier(rows)
        edge = [*best["cost"], 1.02], [*best["reliability"], best["reliability"].max()]
        beaten = axes.fill_between(*edge, step="post", fc="#00000012", ec=GREY, lw=0.6)
        rules.mark(axes, rows, "reliability")
        axes.set(xlim=(0, 1.02), ylim=(-0.02, 1.03))
        axes.set(xlabel="Cost: share screened", ylabel="Reliability: replays on target")
        canvas.as_percent(axes.xaxis)
        canvas.as_percent(axes.yaxis)
    interval = Line2D([], [], color=GREY, ls="", marker="|", ms=9)
    keys = [(interval, "95% interval"), (beaten, "frontier of filled marks")]
    canvas.add_legend(figure, rules.legend() + keys)
    return figure


def _stretched(recall: Any) -> Any:
    """A scale that opens up near full recall, where the targets are."""
    return -np.sqrt(1 - recall)


def spread_figure(tables: Tables, setup: str | None = None, target: float | None = None) -> Figure:
    rules = _Rules(tables, setup, target)
    groups = [group for group in groups_of(rules.summary) if group != "all"]
    size = (2.45 if groups[1:] else 4.2, 0.9 + 0.3 * len(rules.names))
    figure, grid = canvas.panels(1, len(groups), size, 1.1 + canvas.names_margin(rules.labels))
    stops = compared(tables, rules.select(tables["stops"]))
    lowest = _stretched(np.nanmin([*stops["recall"], rules.target - 0.05]))
    ticks = np.array([0, 0.5, 0.8, 0.95, 1] if lowest < -0.5 else [0.8, 0.9, 0.95, 0.99, 1])
    for axes, group, rows in rules.panels(grid, groups):
        replays = stops[
            (stops["group"] == group) & stops["rule"].isin(rows.dropna(subset="cost")["rule"])
        ]
        y = np.array([rules.names.index(rule) for rule in replays["rule"]], float)
        y += np.random.default_rng(0).uniform(-0.28, 0.28, len(y))
        recall, hit = (
            _stretched(replays["recall"].to_numpy(float)),
            replays["on_target"].to_numpy(bool),
        )
        alpha = np.clip(4 * (len(rules.names) / max(len(y), 1)) ** 0.5, 0.25, 0.8)
        dots = {"ls": "", "ms": 3, "alpha": alpha, "rasterized": len(y) > 1500}
        (hits,) = axes.plot(recall[hit], y[hit], marker="o", color=COLOURS[0], mew=0, **dots)
        (misses,) = axes.plot(recall[~hit], y[~hit], marker="x", color=COLOURS[1], mew=0.8, **dots)
        (means,) = axes.plot(
            _stretched(rows["recall"]),
            list(map(rules.names.index, rows["rule"])),
            "|",
            color=INK,
            ms=13,
            mew=1.4,
        )
        goal = axes.axvline(_stretched(rules.target), **TARGET_LINE)
        canvas.name_rows(axes, rules.labels, labelled=axes is grid[0, 0])
        axes.set_xticks(_stretched(ticks), [f"{100 * tick:g}" for tick in ticks])
        axes.set(xlim=(1.04 * lowest, -0.04 * lowest), xlabel="Recall at the stop, %")
    keys = [(hits, "on target"), (misses, "missed it"), (means, "mean"), (goal, "target")]
    canvas.add_legend(figure, keys)
    return figure


def stops_figure(tables: Tables, setup: str | None = None, target: float | None = None) -> Figure:
    rules = _Rules(tables, setup, target)
    curves = rows_with(tables["group_curves"], "setup", [rules.setup])
    groups = groups_of(curves)
    # A mean recall above the target can hide many misses, so the legend counts them.
    keys = [
        (mark, label if np.isnan(share) else f"{label}\n{percent_down(share)} on target")
        for (mark, label), share in zip(rules.legend(), rules.overall["reliability"], strict=True)
    ]
    size = (2.45 if groups[1:] else 4.2, _height(keys, 2.8))
    figure, grid = canvas.panels(1, len(groups), size, 2.3)
    lowest = max(0, np.nanmin([*rules.summary["recall"], 0.7]) - 0.2)
    for axes, group, rows in rules.panels(grid, groups):
        curve = curves[curves["group"] == group]
        share = curve["share_screened"]
        axes.fill_between(
            share, curve["recall_min"], curve["recall_max"], color=GREY, alpha=0.15, lw=0
        )
        (line,) = axes.plot(share, curve["recall"], color=GREY)
        goal = axes.axhline(rules.target, **TARGET_LINE)
        rules.mark(axes, rows, "recall")
        axes.vlines(rows["cost"], 0, rows["recall"], rules.colours(rows), lw=0.8, alpha=0.55)
        frame_curves(axes, axes.get_title("left"), "Recall" if axes is grid[0, 0] else "", lowest)
    canvas.add_legend(figure, [*keys, (line, "mean recall"), (goal, "target")])
    return figure
