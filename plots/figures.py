"""Every figure by name, for the report and for users' own papers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from screensim.errors import ScreensimError
from screensim.plots import comparison, curves, effort, forecast, sweeps
from screensim.plots.canvas import house_style
from screensim.plots.chart import Chart
from screensim.plots.drawing import draw
from screensim.plots.fonts import show_text_as_typed
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS
from screensim.plots.notices import figure_note
from screensim.plots.selecting import Tables, filled, ranked
from screensim.plots.stopping import RuleCharts

_CURVES = ("recall", "yield", "burden", "utility")
_CROSSVAL_MEANS = [metric for metric in CROSSVAL_METRICS if not metric.endswith("_std")]
STOPPING = {
    "stopping_frontier": RuleCharts.frontier,
    "stopping_recall": RuleCharts.spread,
    "stopping_curves": RuleCharts.stops,
}


def _rule_chart(name: str, tables: Tables, **options: Any) -> Chart:
    return STOPPING[name](RuleCharts(tables), **options)


# Each figure's function, and what the results must offer it: tables, or one of `_offers`.
FIGURES: dict[str, tuple[Callable[..., Chart], set[str]]] = {
    **{name: (partial(curves.curve_chart, metric=name), {"group_curves"}) for name in _CURVES},
    **{
        name: (partial(curves.curve_chart, metric=name), {name})
        for name in ("recall_shown", "burden_at_95")
    },
    "effort": (effort.effort_chart, {"runs"}),
    "discovery": (effort.discovery_chart, {"times to discovery"}),
    "stragglers": (effort.straggler_chart, {"stragglers", "curves"}),
    "metrics": (partial(comparison.means_chart, metrics=REPLAY_METRICS), {"several setups"}),
    "ranks": (comparison.ranks_chart, {"replay tests"}),
    "paired": (comparison.paired_chart, {"replay tests"}),
    **{name: (partial(_rule_chart, name), {"stop_summary", "group_curves"}) for name in STOPPING},
    "forecast": (forecast.forecast_chart, {"forecasts", "forecast_summary"}),
    "crossval_metrics": (partial(comparison.means_chart, metrics=_CROSSVAL_MEANS), {"crossval"}),
    "crossval_ranks": (partial(comparison.ranks_chart, metrics=CROSSVAL_METRICS), {"fold tests"}),
    "sweep": (sweeps.sweep_chart, {"a swept number"}),
    "sweep_heatmap": (sweeps.heatmap_chart, {"two swept numbers"}),
    "sweep_trials": (sweeps.trials_chart, {"trials"}),
}


def _offers(tables: Tables) -> dict[str, object]:
    means, times = tables.get("group_curves", {}), tables.get("discovery")
    return {
        "several setups": "runs" in tables and tables["runs"]["setup"].nunique() > 1,
        "replay tests": ranked(tables, REPLAY_METRICS),
        "fold tests": ranked(tables, CROSSVAL_METRICS),
        "a swept number": sweeps.numeric_keys(tables),
        "two swept numbers": sweeps.key_pairs(tables),
        "times to discovery": times is not None and times["n_replays"].any(),
        "recall_shown": "recall_shown" in means and (means["recall_shown"] > means["recall"]).any(),
        "burden_at_95": "burden_at_95" in means and means["burden_at_95"].notna().any(),
    }


def available(tables: Tables) -> list[str]:
    offered = {*filled(tables), *(name for name, holds in _offers(filled(tables)).items() if holds)}
    return [name for name, (_, needs) in FIGURES.items() if needs <= offered]


def files(tables: Tables) -> dict[str, Callable[..., Chart]]:
    """What figures/ holds, by the files' names."""
    makers: dict[str, Callable[..., Chart]] = {}
    rules = RuleCharts(tables) if "stop_summary" in tables else None
    for name in available(tables):
        make = partial(FIGURES[name][0], tables)
        if name == "sweep":
            makers |= {file: partial(make, key=k) for file, k in sweeps.file_names(tables).items()}
        elif name in STOPPING and rules:
            makers[name] = partial(STOPPING[name], rules)
            for second in tables["stop_summary"]["setup"].unique()[1:2]:
                makers[f"{name}_2"] = partial(makers[name], setup=second)
        else:
            makers[name] = make
    return makers


def figure(tables: Tables, name: str, **options: Any) -> Figure:
    """The Matplotlib figure `name`, from a study's result tables and derived tables."""
    tables = filled(tables)
    names = available(tables)
    make = partial(FIGURES[name][0], tables) if name in names else files(tables).get(name)
    if not make:
        raise ScreensimError(f"No figure {name!r} for these results. Choose: {', '.join(names)}.")
    with house_style():
        drawn = draw(make(**options), figure_note(tables))
        show_text_as_typed(drawn)
    return drawn
