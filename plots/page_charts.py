"""The charts that the page draws, among which its menus choose, packed small."""

import base64
import gzip
import json
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from screensim.plots import sweeps
from screensim.plots.chart import BAND_OPACITY, DASHES, Chart, Look, Mark, Scale
from screensim.plots.curves import review_charts
from screensim.plots.figures import STOPPING
from screensim.plots.forecast import forecast_charts
from screensim.plots.glossary import COLOURS, term
from screensim.plots.selecting import Tables, headline_metric
from screensim.plots.stopping import RuleCharts

Charts = dict[tuple[str, ...], Chart]


class Choice(NamedTuple):
    """Charts by what the reader has chosen in each of `menus`. The first is shown first."""

    menus: tuple[str, ...]
    charts: Charts


def page_charts(tables: Tables, files: dict[str, Chart]) -> dict[str, Choice]:
    """`files` are the charts of figures/."""
    choices = {name: Choice((), {(): chart}) for name, chart in files.items()}
    if stopping := [name for name in STOPPING if name in files]:
        rules = RuleCharts(tables)
        keys = dict.fromkeys([rules.key(), *rules.rows])
        for name in stopping:
            charts: Charts = {
                (s, term("target").write(t)): STOPPING[name](rules, s, t) for s, t in keys
            }
            choices[name] = Choice(("setup", "target"), charts)
            choices.pop(f"{name}_2", None)
    if "forecast" in files:
        own = forecast_charts(tables, list(tables["forecast_summary"]["setup"].unique()))
        choices["forecast"] = Choice(("setup",), {(setup,): own[setup] for setup in own})
    for name, key in sweeps.file_names(tables).items():
        choices[name] = _sweep(tables, key, files[name])
    if "sweep_heatmap" in files:
        metrics = dict.fromkeys([headline_metric(tables), *sweeps.sweep_metrics(tables)])
        charts = {
            (term(metric).label, " and ".join(pair)): sweeps.heatmap_chart(tables, pair, metric)
            for pair in sweeps.key_pairs(tables)
            for metric in metrics
        }
        choices["sweep_heatmap"] = Choice(("metric", "keys"), charts)
    if "review_curves" in tables:
        own = review_charts(tables, ["recall", "yield", "burden"])
        choices["review"] = Choice(("review",), {(review,): own[review] for review in own})
    return choices


def _sweep(tables: Tables, key: str, usual: Chart) -> Choice:
    """The usual few metrics, and each of the others by itself."""
    metrics = list(tables["method_summary"].dropna(subset="mean")["metric"].unique())
    every = sweeps.sweep_chart(tables, key, metrics)
    charts: Charts = {("The usual few",): usual}
    for label in dict.fromkeys(term(metric).label for metric in metrics):
        panels = [panel for panel in every.panels if panel.y.label == label]
        charts[label,] = replace(every, panels=panels, height=1.8)
    return Choice(("metric",), charts)


def packed(choices: dict[str, Choice], note: str) -> str:
    """As JSON, gzipped and in base 64. Marks give the places of their looks and long arrays."""
    looks: dict[Look, int] = {}
    arrays: dict[bytes, int] = {}
    ticks = cache(Scale.labelled)

    def look(one: Look) -> int:
        return looks.setdefault(one, len(looks))

    def numbers(values: Any) -> Any:
        if not np.ndim(values):
            return [float(values)]
        if len(values) > 100:
            return arrays.setdefault(np.asarray(values, float).tobytes(), len(arrays))
        return [float(f"{v:.6g}") if abs(v) < np.inf else None for v in values]

    def mark(one: Mark) -> dict[str, Any]:
        data = {"kind": one.kind, "x": numbers(one.x), "y": numbers(one.y), "look": look(one.look)}
        data |= {
            key: getattr(one, key) for key in ("name", "texts", "colours") if getattr(one, key)
        }
        for key, pair in (("band", one.band), ("extent", one.extent)):
            data |= {key: [numbers(side) for side in pair]} if pair else {}
        return data | ({"sizes": numbers(one.sizes)} if len(one.sizes) else {})

    def chart(one: Chart) -> dict[str, Any]:
        panels = [
            {"title": panel.title, "marks": [mark(own) for own in panel.marks]}
            | {"x": panel.x._asdict() | {"ticks": ticks(panel.x, 4)}}
            | {"y": panel.y._asdict() | {"ticks": ticks(panel.y, 5)}}
            for panel in one.panels
        ]
        legend = [(look(own), label) for own, label in one.legend]
        return vars(one) | {"panels": panels, "legend": legend}

    data = {
        "charts": {
            name: [(key, chart(one)) for key, one in choice.charts.items()]
            for name, choice in choices.items()
        },
        "looks": [one._asdict() for one in looks],
        "arrays": [_steps(np.frombuffer(values)) for values in arrays],
        "note": note,
        "series": {"colours": COLOURS, "dashes": DASHES, "bandOpacity": BAND_OPACITY},
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _steps(values: np.ndarray) -> tuple[float, list[int], list[int]]:
    """A unit, whole steps of it, and the places of blanks. Steps pack far smaller than values.

    Values are rounded down, so that a recall just short of its target never reads as reaching it.
    """
    blank = ~np.isfinite(values)
    values = np.where(blank, 0, values)
    # Shares need four decimals, and a swept number may be far smaller.
    smallest = np.abs(values[values != 0]).min(initial=1)
    unit = 10 ** np.clip(np.floor(np.log10(smallest)) - 1, -12, -4)
    whole = np.floor(values / unit + 1e-3).astype(np.int64)
    return unit, np.diff(whole, prepend=0).tolist(), np.flatnonzero(blank).tolist()
