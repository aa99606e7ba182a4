"""Figures of a sweep: metrics against a swept number, a heat map of two, and a search's trials."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from screensim.errors import ScreensimError
from screensim.metrics import metric as definition
from screensim.plots.chart import (
    BAND,
    INK,
    Chart,
    Look,
    Mark,
    Panel,
    Scale,
    around,
    names,
    segments,
    series,
)
from screensim.plots.comparison import (
    DOT,
    INTERVAL,
    INTERVAL_KEY,
    SHADES,
    metric_scale,
    shaded_cells,
)
from screensim.plots.glossary import COLOURS, REPLAY_METRICS, term, with_interval
from screensim.plots.selecting import (
    AS_CURVES,
    Tables,
    best_first,
    group_titles,
    headline_metric,
    rows_with,
    shortfall_metrics,
    split,
)

CROSSVAL_SHOWN = ("auc", "auprc", "recall", "precision")
MOST_CELLS = 16  # The most values of a key that a heat map gives a cell each.
_MEANS = ["mean", "mean_low", "mean_high"]


def _setups(tables: Tables) -> pd.DataFrame:
    """The swept keys of the setups that have results."""
    setups = tables["setups"].set_index("setup")
    return setups[setups.index.isin(tables["method_summary"]["setup"].unique())]


def numeric_keys(tables: Tables) -> list[str]:
    if "setups" not in tables or "method_summary" not in tables:
        return []
    numbers = _setups(tables).select_dtypes("number")
    return [key for key in numbers if numbers[key].nunique() > 1]


def file_names(tables: Tables) -> dict[str, str]:
    return {"sweep_" + re.sub(r"[^\w.]", "_", key): key for key in numeric_keys(tables)}


def key_pairs(tables: Tables) -> list[tuple[str, str]]:
    """The pairs of numeric keys that both vary among some setups."""
    pairs = list(combinations(numeric_keys(tables), 2))
    return [p for p in pairs if _setups(tables)[list(p)].dropna().nunique().min() > 1]


def sweep_metrics(tables: Tables) -> list[str]:
    """The usual few that are not blank throughout. What was lost goes before what was saved."""
    usual = list(CROSSVAL_SHOWN)
    if "runs" in tables:
        usual = shortfall_metrics(tables)[:3] + REPLAY_METRICS
    known = set(tables["method_summary"].dropna(subset="mean")["metric"].unique())
    shown = [name for name in usual if name in known][:5]
    aim = headline_metric(tables)
    return list(dict.fromkeys([*shown, aim] if aim in known else shown or usual))


def _require(key: str, tables: Tables) -> str:
    if key not in (keys := numeric_keys(tables)):
        raise ScreensimError(
            f"These results have no swept key {key!r}. They have: {'; '.join(keys)}."
        )
    return key


def _key_scale(key: str, values: pd.Series) -> Scale:
    if values.min() > 0 and values.max() / values.min() >= 30:
        return around(f"{key} (log scale)", values, "log")
    return around(key, values, "whole" if (values % 1 == 0).all() else "number")


def _others(setups: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    """For each setup, what else sets it apart. A method's name stands for its parts."""
    implied = ["features", "learner"] if "method" in setups else []
    rest = setups.drop(columns=[*keys, *implied], errors="ignore")
    rest = rest.loc[:, rest.nunique(dropna=False) > 1]
    labels = [
        ", ".join(
            value if key == "method" else f"{key}={_short(value)}"
            for key, value in row.items()
            if pd.notna(value)
        )
        for _, row in rest.iterrows()
    ]
    return pd.Series(labels, setups.index)


def _short(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def sweep_chart(tables: Tables, key: str | None = None, metrics: Sequence[str] = ()) -> Chart:
    """A line joins the setups that differ in `key` alone. A search has few such, and so dots."""
    key = _require(key or numeric_keys(tables)[0], tables)
    metrics = metrics or sweep_metrics(tables)
    setups = _setups(tables).dropna(subset=key)
    lines, notes = _others(setups, [key]), []
    scattered = lines.value_counts().median() < 2
    if scattered:
        lines[:] = ""
        notes.append("Each dot is a setup. They differ in other settings too.")
    shown = list(lines.unique())
    if len(shown) > AS_CURVES[0]:
        aim = headline_metric(tables)
        ranking = lines.reindex(best_first(tables, aim)).dropna()
        best = list(dict.fromkeys([shown[0], *ranking]))[: AS_CURVES[1]]
        notes.append(
            f"Of {len(shown)} values of the other settings, this shows the first and the "
            f"{len(best) - 1} others that reach the best mean of “{term(aim).label}”."
        )
        shown = best
    means = rows_with(tables["method_summary"], "metric", metrics)
    titles, x = group_titles(tables, means), _key_scale(key, setups[key])
    means = means.assign(at=means["setup"].map(setups[key]), line=means["setup"].map(lines))
    means = means[means["line"].isin(shown)].sort_values("at")
    points = split(means, ["metric", "group", "line"], ["at", "setup", *_MEANS])
    panels = []
    for metric in metrics:
        for group, title in titles.items():
            marks, values = [], []
            for i, line in enumerate(shown):
                if one := points.get((metric, group, line)):
                    look = None if scattered else series(i)._replace(marker="o", size=2, width=1.1)
                    marks += _means(one, metric, look, line)
                    values += [value for name in _MEANS for value in one[name]]
            panels.append(Panel(title, x, metric_scale(metric, values, term(metric).label), marks))
    legend = [(series(i), line) for i, line in enumerate(shown) if line]
    if means["mean_low"].notna().any():
        legend.append(INTERVAL_KEY if scattered else (BAND, INTERVAL_KEY[1]))
    height = 1.25 if len(panels) > 4 else 1.8
    columns = len(titles) if len(titles) > 1 else 2
    return Chart(panels, columns, height, legend, f"Means against {key}", notes)


def _means(points: dict[str, np.ndarray], metric: str, line: Look | None, name: str) -> list[Mark]:
    at, mean, low, high = (points[name].astype(float) for name in ("at", *_MEANS))
    if line:
        return [Mark("line", at, mean, line, name or "mean", (low, high))]
    tips = [
        f"{setup}: {with_interval(term(metric).write, *numbers)}"
        for setup, *numbers in zip(points["setup"], mean, low, high, strict=True)
    ]
    interval = segments(at, low, at, high, INTERVAL._replace(opacity=0.35))
    return [interval, Mark("points", at, mean, DOT._replace(size=2.5), texts=tips)]


def heatmap_chart(
    tables: Tables, keys: Sequence[str] = (), metric: str | None = None, group: str = "all"
) -> Chart:
    """On a grid, any further keys are as in the best setup. A search's trials are all shown."""
    if len(keys := keys or key_pairs(tables)[0]) != 2:
        raise ScreensimError(f"keys must name two swept keys, not {keys!r}.")
    across, up = (_require(key, tables) for key in keys)
    metric = metric or headline_metric(tables)
    summary = rows_with(tables["method_summary"], "metric", [metric])
    rows = rows_with(summary, "group", [group]).set_index("setup")
    setups = _setups(tables).dropna(subset=[across, up])
    setups, notes = setups[setups.index.isin(rows.index)], []
    on_grid = "trials" not in tables and setups[[across, up]].nunique().max() <= MOST_CELLS
    if (others := _others(setups, keys)).nunique() > 1:
        best = others.reindex(best_first(tables, metric)).dropna().iloc[0]
        setups = setups[others == best] if on_grid else setups
        notes.append(f"At {best}, as in the best setup." if on_grid else "Other settings vary too.")
    mean, low, high = rows.loc[setups.index, _MEANS].to_numpy().T
    write = term(metric).write
    tips = [
        f"{setup}: {with_interval(write, *numbers)}"
        for setup, *numbers in zip(setups.index, mean, low, high, strict=True)
    ]
    shades, legend = _shades(mean, metric)
    if on_grid:
        (at_x, xs), (at_y, ys) = (pd.factorize(setups[key], sort=True) for key in (across, up))
        x = names([f"{value:g}" for value in xs], "columns", across)
        y = names([f"{value:g}" for value in ys[::-1]], label=up)
        texts = ["–" if np.isnan(value) else write(value) for value in mean]
        marks = shaded_cells(at_x, len(ys) - 1 - at_y, shades, texts * (len(xs) <= 10), tips)
    else:
        x, y = (_key_scale(key, setups[key]) for key in (across, up))
        at = setups[across].to_numpy(), setups[up].to_numpy()
        colours = ["#ffffff" if np.isnan(shade) else SHADES[int(shade)] for shade in shades]
        marks = [
            Mark("points", *at, Look(INK, 0, marker="o", size=7.5, hollow=True)),
            Mark("points", *at, Look(INK, 0, marker="o", size=7), texts=tips, colours=colours),
        ]
    titles = group_titles(tables, summary)
    title = titles.get(group, next(iter(titles.values()))).replace("\n", ", ")
    heading = f"{term(metric).label}, by {across} and {up}"
    return Chart([Panel(title, x, y, marks)], 1, 0.26 if on_grid else 2.7, legend, heading, notes)


def _shades(values: np.ndarray, metric: str) -> tuple[np.ndarray, list[tuple[Look, str]]]:
    """Each value's place in `SHADES`, which divide their range evenly, and the key to those."""
    if np.isnan(values).all():
        return values, []
    best, worst, write = np.nanmin(values), np.nanmax(values), term(metric).write
    if definition(metric).better == "higher":
        best, worst = worst, best
    n = len(SHADES) if worst != best else 1
    shades = np.minimum(np.floor(n * (values - best) / (worst - best or 1)), n - 1)
    edges = [write(edge) for edge in np.linspace(best, worst, n + 1)]
    return shades, [(Look(SHADES[i], 0), f"{edges[i]} to {edges[i + 1]}") for i in range(n)]


def trials_chart(tables: Tables) -> Chart:
    """Of the latest objective, where searches had several."""
    objective = tables["trials"]["objective"].iloc[-1]
    trials = rows_with(tables["trials"], "objective", [objective])
    number, values = trials["trial"].to_numpy(), trials["value"].to_numpy()
    better = np.fmax if definition(objective).better == "higher" else np.fmin
    tips = [
        f"Trial {trial}, {setup}: {with_interval(term(objective).write, value)}"
        for trial, setup, value in zip(number, trials["setup"], values, strict=True)
    ]
    steps = number.repeat(2)[1:], better.accumulate(values).repeat(2)[:-1]
    marks = [
        Mark("line", *steps, Look(COLOURS[1])),
        Mark("points", number, values, DOT, texts=tips),
    ]
    y = metric_scale(objective, values, term(objective).label)
    notes = ["The best of many is flattered on the reviews that chose it, so report it on others."]
    if n_blank := np.isnan(values).sum():
        notes.append(f"{n_blank} of the {len(values)} trials gave no value.")
    legend = [(DOT, "a trial's mean over reviews"), (marks[0].look, "best so far")]
    panel = Panel("", around("Trial", number, "whole"), y, marks)
    return Chart([panel], 1, 2.4, legend, "The search's trials", notes)
