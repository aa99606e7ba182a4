"""Recall, yield, burden and utility against the share screened."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from screensim.plots.chart import (
    BAND,
    INK,
    REFERENCE,
    SCREENED,
    TARGET,
    Chart,
    Look,
    Mark,
    Panel,
    Scale,
    series,
)
from screensim.plots.glossary import percent_down, plural, term
from screensim.plots.selecting import (
    AS_CURVES,
    Tables,
    compared,
    group_titles,
    rows_with,
    shown_setups,
    split,
    target_of,
)

SCREENING_EVERYTHING = {"yield": 1.0, "burden": 1.0, "utility": 0.95, "burden_at_95": 1.0}
IDEAL = Look(INK, 0.7)
ACROSS_REVIEWS, ACROSS_SEEDS = "95% interval across reviews", "lowest to highest seed"


def curve_chart(
    tables: Tables, metric: str, setups: Sequence[str] = (), review: str | None = None
) -> Chart:
    if review is None:
        curves = tables["group_curves"]
        titles = group_titles(tables, curves)
    else:
        curves = rows_with(tables["review_curves"], "review", [review]).assign(n_reviews=1)
        titles = {curves["group"].iloc[0]: review}
    setups, notes = shown_setups(tables, curves, setups, AS_CURVES)
    curves = curves[curves["setup"].isin(setups)]
    band, meaning = band_of(curves, metric)
    lines = split(curves, ["group", "setup"], ["share_screened", metric, *band])
    values = curves[[metric, *band]].min()
    y = curve_scale(metric, np.nanmin([*values, 0.9]) if metric in ("yield", "utility") else 0)
    references = {
        group: _references(tables, metric, _prevalences(tables, group, review)) for group in titles
    }
    panels = []
    for row in np.array_split(np.arange(len(setups)), -(-len(setups) // AS_CURVES[0])):
        for group, title in titles.items():
            marks = [
                curve_line(lines[group, setups[i]], metric, band, series(i), setups[i])
                for i in row.tolist()
                if (group, setups[i]) in lines
            ]
            panels.append(Panel(title, SCREENED, y, [*marks, *references[group].values()]))
    legend = [(series(i), setup) for i, setup in enumerate(setups)]
    legend += [(BAND, meaning)] * bool(band)
    legend += [(mark.look, label) for label, mark in references[group].items()]
    return Chart(panels, len(titles), 1.8 if len(titles) > 1 else 2.7, legend, notes=notes)


def band_of(curves: pd.DataFrame, metric: str) -> tuple[list[str], str]:
    """The columns of a curve's band, if it has one, and what they are."""
    if curves["n_reviews"].max() > 1:
        return [f"{metric}_low", f"{metric}_high"], ACROSS_REVIEWS
    if metric == "recall" and (curves["recall_max"] > curves["recall_min"]).any():
        return ["recall_min", "recall_max"], ACROSS_SEEDS
    return [], ""


def curve_line(curve: dict[str, Any], metric: str, band: list[str], look: Look, name: str) -> Mark:
    edges = (curve[band[0]], curve[band[1]]) if band else None
    return Mark("line", curve["share_screened"], curve[metric], look, name, edges)


def curve_scale(metric: str, lowest: float = 0.0) -> Scale:
    pad = 0.02 * (1 - float(lowest))
    label, write, _ = term(metric)
    return Scale(label, float(lowest) - pad, 1 + pad, floors=write is percent_down)


def level(height: float, look: Look) -> Mark:
    return Mark("line", [0, 1], [height, height], look)


def _prevalences(tables: Tables, group: str, review: str | None) -> np.ndarray:
    """The prevalence of each review behind a panel."""
    reviews = tables["runs"][["review", "group", "n_relevant", "n_records"]].drop_duplicates()
    if review:
        reviews = reviews[reviews["review"] == review]
    else:
        reviews = compared(tables, reviews[reviews["group"] == group])
    return (reviews["n_relevant"] / reviews["n_records"]).to_numpy()


def _references(tables: Tables, metric: str, prevalences: np.ndarray) -> dict[str, Mark]:
    if metric in SCREENING_EVERYTHING:
        return {"screen everything": level(SCREENING_EVERYTHING[metric], REFERENCE)}
    share, target = np.sort([0, *prevalences, 1]), target_of(tables)
    ideal = np.minimum(share[:, None] / prevalences, 1).mean(axis=1)
    return {
        f"recall target, {100 * target:g}%": level(target, TARGET),
        "ideal order": Mark("line", share, ideal, IDEAL),
        "random order": Mark("line", [0, 1], [0, 1], REFERENCE),
    }


def review_charts(tables: Tables, metrics: Sequence[str]) -> dict[str, Chart]:
    """For the page, each review's curves under every setup. The reader chooses among them."""
    reviews = tables["runs"].drop_duplicates("review").set_index("review")
    lines = split(tables["review_curves"], ["review", "setup"], ["share_screened", *metrics])
    charts = {}
    for review, n_relevant, n_records in reviews[["n_relevant", "n_records"]].itertuples():
        own = {setup: curve for (name, setup), curve in lines.items() if name == review}
        panels = []
        for metric in metrics:
            marks = [curve_line(curve, metric, [], Look(), setup) for setup, curve in own.items()]
            marks += _references(tables, metric, np.array([n_relevant / n_records])).values()
            scale = curve_scale(metric)
            panels.append(Panel(scale.label, SCREENED, scale._replace(label=""), marks))
        title = f"{review}: {plural(n_records, 'record')}, {n_relevant:,} relevant"
        charts[review] = Chart(panels, len(panels), 1.3, title=title)
    return charts
