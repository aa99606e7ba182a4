"""Figures that compare setups: their means, their rank groups, and each against the first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from screensim.plots.chart import (
    GREY,
    INK,
    Chart,
    Look,
    Mark,
    Panel,
    Scale,
    around,
    names,
    segments,
)
from screensim.plots.glossary import (
    COLOURS,
    REPLAY_METRICS,
    Writer,
    count,
    decimal,
    percent_down,
    term,
    with_interval,
)
from screensim.plots.selecting import (
    AS_ROWS,
    Tables,
    group_titles,
    ranked,
    replay_metrics,
    rows_with,
    shown_setups,
)

SHADES = ("#08306b", "#3173b1", "#9ecae1", "#deebf7", "#f5f7fa")  # From the best.
DOT, INTERVAL = Look(COLOURS[0], 0, marker="o", size=3.5), Look(COLOURS[0], 0.9)
INTERVAL_KEY = INTERVAL, "95% interval across reviews"


def metric_scale(metric: str, values: object, label: str = "") -> Scale:
    scale = around(label, values, "percent" if term(metric).in_percent else "number")
    return scale._replace(floors=term(metric).write is percent_down)


def _with_misses(tables: Tables, setups: list[str]) -> list[str]:
    """A setup that saves work by losing relevant records says so beside its name."""
    missed = tables["method_summary"].query("metric == 'n_missed' and group == 'all' and mean > 0")
    remarks = {s: f" (misses {count(n)})" for s, n in missed[["setup", "mean"]].to_numpy()}
    return [setup + remarks.get(setup, "") for setup in setups]


def means_chart(tables: Tables, metrics: Sequence[str], setups: Sequence[str] = ()) -> Chart:
    """A panel for each metric, a row for each setup, and a mark for each group."""
    means = rows_with(tables["method_summary"], "metric", metrics)
    setups, notes = shown_setups(tables, means, setups, AS_ROWS)
    y = names(_with_misses(tables, setups) if set(metrics) & set(REPLAY_METRICS) else setups)
    titles = group_titles(tables, means)
    looks = {
        "low": DOT._replace(marker="v"),
        "mid": DOT._replace(marker="s", colour=COLOURS[2]),
        "high": DOT._replace(marker="^", colour=COLOURS[1]),
        "all": DOT._replace(colour=INK),
    }
    last = list(titles)[-1]  # A group's own interval would dwarf the differences.
    offsets = 0.2 * (np.arange(len(titles)) - (len(titles) - 1) / 2)
    cells = means.set_index("setup").groupby(["metric", "group"])
    panels = []
    for metric in metrics:
        marks = []
        for group, offset in zip(titles, offsets, strict=True):
            rows = cells.get_group((metric, group)).reindex(setups)
            interval, dots = _dots(rows, "mean", term(metric).write, looks[group], offset)
            marks += [interval, dots] if group == last else [dots]
        x = metric_scale(metric, np.concatenate([mark.x for mark in marks]))
        panels.append(Panel(term(metric).label, x, y, marks + _blanks(rows["mean"], x)))
    legend = [(looks[group], title.replace("\n", ", ")) for group, title in titles.items()]
    if means["mean_low"].notna().any():
        legend.append((INTERVAL._replace(colour=looks[last].colour), INTERVAL_KEY[1]))
    n_columns = 2 if len(metrics) == 4 and len(setups) <= AS_ROWS[1] else min(len(metrics), 4)
    height = 0.19 if len(setups) > AS_ROWS[1] else 0.12 + 0.05 * len(titles)
    return Chart(panels, n_columns, height, legend, notes=notes)


def paired_chart(
    tables: Tables,
    metrics: Sequence[str] = ("screened_at_95", "screened_at_100"),
    setups: Sequence[str] = (),
) -> Chart:
    """Each group has its own axis, so that a small group's wide interval hides no other."""
    tests = rows_with(tables["paired_tests"], "metric", metrics)
    means = rows_with(tables["method_summary"], "metric", metrics)
    setups, notes = shown_setups(tables, means, setups, AS_ROWS)
    baseline = tests["baseline"].iloc[0]
    setups = [setup for setup in setups if setup != baseline]
    y, titles = names(_with_misses(tables, setups)), group_titles(tables, tests)
    cells = tests.set_index("setup").groupby(["metric", "group"])
    panels = []
    for metric in metrics:
        for group, title in titles.items():
            rows = cells.get_group((metric, group)).reindex(setups)
            marks = [segments(1, y.low, 1, y.high, Look(INK, 0.8)), *_dots(rows, "ratio", decimal)]
            x = around(term(metric).label, np.concatenate([mark.x for mark in marks]), "log")
            panels.append(Panel(title, x, y, marks + _blanks(rows["ratio"], x)))
    legend = [(DOT, "geometric mean of the reviews' ratios"), INTERVAL_KEY]
    notes.append("The axes are logarithmic, and each panel has its own.")
    return Chart(panels, len(titles), 0.2, legend, f"Ratio to {baseline}", notes)


def _dots(
    rows: pd.DataFrame, value: str, write: Writer, look: Look = DOT, offset: float = 0
) -> list[Mark]:
    middle, low, high = (rows[value + end].to_numpy(float) for end in ("", "_low", "_high"))
    y = np.arange(len(rows)) + offset
    tips = [
        f"{setup}: {with_interval(write, *numbers)}"
        for setup, *numbers in zip(rows.index, middle, low, high, strict=True)
    ]
    interval = segments(low, y, high, y, INTERVAL._replace(colour=look.colour))
    return [interval, Mark("points", middle, y, look, texts=tips)]


def _blanks(values: pd.Series, x: Scale) -> list[Mark]:
    rows = np.flatnonzero(values.isna())
    middle = (x.low * x.high) ** 0.5 if x.kind == "log" else (x.low + x.high) / 2
    return [Mark("texts", [middle] * len(rows), rows, Look(GREY), texts=["blank"] * len(rows))]


def shaded_cells(
    x: np.ndarray, y: np.ndarray, shades: np.ndarray, texts: Sequence[str], tips: Sequence[str] = ()
) -> list[Mark]:
    """Cells of one unit in `SHADES`, or white where a shade is NaN, with any texts inside."""
    colours = ["#ffffff" if np.isnan(shade) else SHADES[int(shade)] for shade in shades]
    marks = [Mark("boxes", x, y, extent=(0.96, 0.94), colours=colours, texts=tips)]
    for colour, chosen in (("#ffffff", shades < 2), (INK, ~(shades < 2))) if texts else ():
        words = np.array(texts)[chosen].tolist()
        marks.append(Mark("texts", x[chosen], y[chosen], Look(colour), texts=words))
    return marks


def ranks_chart(tables: Tables, metrics: Sequence[str] = (), setups: Sequence[str] = ()) -> Chart:
    metrics = metrics or ranked(tables, replay_metrics(tables))
    ranks = rows_with(tables["rank_groups"], "metric", metrics)
    means = rows_with(tables["method_summary"], "metric", metrics)
    setups, notes = shown_setups(tables, means, setups, AS_ROWS)
    tested = set(ranks.dropna(subset="rank_group")["group"])
    x = names([term(metric).label for metric in metrics], "columns")
    panels = []
    for group, title in group_titles(tables, ranks).items():
        if group in tested:
            rows = ranks[ranks["group"] == group]
            table = rows.pivot(index="setup", columns="metric", values="rank_group")
            values = table.loc[setups, list(metrics)].to_numpy(float, na_value=np.nan)
            down, across = np.indices(values.shape).reshape(2, -1)
            texts = ["–" if np.isnan(rank) else f"{rank:.0f}" for rank in values.flat]
            shades = np.minimum(values.ravel(), len(SHADES)) - 1
            panels.append(Panel(title, x, names(setups), shaded_cells(across, down, shades, texts)))
    n_columns = 2 if len(metrics) > 6 else 4
    return Chart(panels, n_columns, 0.2, title="Rank groups: 1 is best", notes=notes)
