"""Figures of what it takes to find the last relevant record."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from screensim.plots import canvas
from screensim.plots.canvas import INK
from screensim.plots.glossary import COLOURS, plural
from screensim.plots.selecting import Tables, groups_of, rows_with

NEVER = 11  # The bar, after ten bars and a gap, for replays that left a relevant record unfound.


def effort_figure(tables: Tables, setups: Sequence[str] = ()) -> Figure:
    """For each setup, a histogram of reviews, or of replays where there is only one review."""
    if tables["runs"]["review"].nunique() == 1:
        unit, efforts = "Replays", tables["runs"].rename(columns={"screened_at_100_batch": "value"})
    else:
        scores = tables["review_scores"]
        unit, efforts = "Reviews", scores.query("compared and metric == 'screened_at_100_batch'")
    setups = list(setups or efforts["setup"].unique())
    efforts = rows_with(efforts, "setup", setups)
    bars = np.ceil(efforts["value"].astype(float) * 10 - 1e-9).sub(1).fillna(NEVER).rename("bar")
    counts = efforts.groupby(["group", "setup", bars], observed=True).size().reset_index(name="n")
    counts["row"] = [setups.index(setup) for setup in counts["setup"]]

    groups = groups_of(efforts)
    size = (2.7 if groups[1:] else 4.6, 0.7 + max(1.7, 0.45 * len(setups)))
    figure, (row,) = canvas.panels(1, len(groups), size, canvas.names_margin(setups))
    canvas.add_title(figure, f"{unit} by the share screened to find everything")
    ticks: dict[float, str] = {tenth: f"{10 * tenth}%" for tenth in range(0, 11, 2)}
    if ended_short := bool((bars == NEVER).any()):
        ticks = {0: "0%", 3: "30%", 6: "60%", 9: "90%", NEVER + 0.5: "never"}
    for group, axes in zip(groups, row, strict=True):
        _draw_histograms(axes, counts[counts["group"] == group], counts["n"].max())
        canvas.name_rows(axes, setups, labelled=axes is row[0])
        axes.set(xlim=(0, NEVER + 1 if ended_short else 10))
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set_xlabel("Share screened")
        n_reviews = efforts.loc[efforts["group"] == group, "review"].nunique()
        axes.set_title(canvas.group_title(tables, group, n_reviews))
    return figure


def _draw_histograms(axes: Axes, counts: pd.DataFrame, tallest: int) -> None:
    """Each setup's bars stand on the floor of its own row, with their counts above them."""
    floors, heights = counts["row"] + 0.5, 0.7 * counts["n"] / tallest
    colours = np.where(counts["bar"] == NEVER, COLOURS[1], COLOURS[0])
    axes.bar(counts["bar"] + 0.5, -heights, 0.94, bottom=floors, color=colours)
    for x, y, n in zip(counts["bar"] + 0.5, floors - heights, counts["n"], strict=True):
        axes.text(x, y, str(n), size=7, ha="center", va="bottom", in_layout=False)


def straggler_figure(tables: Tables, review: str | None = None, setup: str | None = None) -> Figure:
    """By default, the first setup on the review where each straggler costs most."""
    late = _case(tables, review, setup)
    review, setup = late[["review", "setup"]].iloc[0]
    runs, curves = (
        table[(table["review"] == review) & (table["setup"] == setup)]
        for table in (tables["runs"], tables["curves"])
    )
    n_records, n_relevant = runs[["n_records", "n_relevant"]].iloc[0]
    figure, ((axes,),) = canvas.panels(1, 1, (5.0, 3.1), 2.2)
    look = {"color": COLOURS[0], "lw": 1, "alpha": max(len(runs) ** -0.5, 0.15), "where": "post"}
    for _, curve in curves.groupby("seed"):
        (line,) = axes.step(curve["n_screened"], curve["recall"] * n_relevant, **look)
    entries: list[tuple[Artist, str]] = [(line, plural(len(runs), "replay"))]

    whole, without = late[["screened_at_100", "screened_at_100_without"]].iloc[0] * n_records
    axes.axvspan(without, whole, color=COLOURS[4], alpha=0.15, lw=0)
    for n, dashes, found in (
        (whole, "solid", f"all {n_relevant}"),
        (without, (0, (4, 3)), f"in hindsight, all but {plural(len(late), 'straggler')}"),
    ):
        label = f"{found} found after a mean of {n:,.0f} records ({n / n_records:.0%})"
        entries.append((axes.axvline(n, color=INK, lw=0.9, ls=dashes), label))
    heights = np.arange(n_relevant - len(late), n_relevant) + 1
    (marks,) = axes.plot(late["median_position"], heights, "D", color=COLOURS[1], ms=5, mec="white")
    canvas.add_legend(axes, [*entries, (marks, "straggler, at its median position")])

    title = late["title"].iloc[late["median_position"].argmax()]
    title = f"{title[:240]}…" if title[240:] else title or "a record without a title"
    axes.text(
        0.98,
        0.04,
        canvas.wrapped(f"Last found: {title}", 50),
        size=7.5,
        ha="right",
        ma="left",
        transform=axes.transAxes,
        bbox={"fc": "white", "ec": canvas.PALE},
        in_layout=False,
    )
    axes.set(xlim=(0, n_records), ylim=(0, n_relevant * 1.05))
    axes.set(xlabel="Records screened", ylabel="Relevant records found")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.set_title(canvas.wrapped(f"Stragglers, in hindsight: {review}, {setup}", 70))
    return figure


def _case(tables: Tables, review: str | None, setup: str | None) -> pd.DataFrame:
    late = rows_with(tables["stragglers"], "review", [review]) if review else tables["stragglers"]
    setup = setup or next(s for s in tables["runs"]["setup"].unique() if s in set(late["setup"]))
    late = rows_with(late, "setup", [setup])
    n_late = late.groupby("review", observed=True)["record"].transform("size")
    price = (late["screened_at_100"] - late["screened_at_100_without"]) / n_late
    return late[late["review"] == late["review"].iloc[price.argmax()]]
