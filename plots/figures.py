"""Every figure by name, for the report and for users' own papers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from screensim.errors import ScreensimError
from screensim.plots import canvas, comparison, curves, effort, forecast, stopping
from screensim.plots.fonts import show_text_as_typed
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS
from screensim.plots.notices import figure_note
from screensim.plots.selecting import Tables, filled, ranked

_CURVES = ("recall", "yield", "burden", "utility")
_CROSSVAL_MEANS = [metric for metric in CROSSVAL_METRICS if not metric.endswith("_std")]

# Each figure's function, and what the results must offer it: tables, or one of `_offers`.
FIGURES: dict[str, tuple[Callable[..., Figure], set[str]]] = {
    **{name: (partial(curves.curve_figure, metric=name), {"group_curves"}) for name in _CURVES},
    "effort": (effort.effort_figure, {"runs"}),
    "stragglers": (effort.straggler_figure, {"stragglers", "curves"}),
    "metrics": (partial(comparison.means_figure, metrics=REPLAY_METRICS), {"several setups"}),
    "ranks": (comparison.ranks_figure, {"replay tests"}),
    "paired": (comparison.paired_figure, {"replay tests"}),
    "stopping_frontier": (stopping.frontier_figure, {"stop_summary"}),
    "stopping_recall": (stopping.spread_figure, {"stop_summary"}),
    "stopping_curves": (stopping.stops_figure, {"stop_summary", "group_curves"}),
    "forecast": (forecast.forecast_figure, {"forecasts", "forecast_summary"}),
    "crossval_metrics": (partial(comparison.means_figure, metrics=_CROSSVAL_MEANS), {"crossval"}),
    "crossval_ranks": (partial(comparison.ranks_figure, metrics=CROSSVAL_METRICS), {"fold tests"}),
}


def _offers(tables: Tables) -> dict[str, bool]:
    return {
        "several setups": "runs" in tables and tables["runs"]["setup"].nunique() > 1,
        "replay tests": bool(ranked(tables, REPLAY_METRICS)),
        "fold tests": bool(ranked(tables, CROSSVAL_METRICS)),
    }


def available(tables: Tables) -> list[str]:
    offered = {*filled(tables), *(name for name, holds in _offers(filled(tables)).items() if holds)}
    return [name for name, (_, needs) in FIGURES.items() if needs <= offered]


def figure(tables: Tables, name: str, **options: Any) -> Figure:
    """The Matplotlib figure `name`, from a study's result tables and derived tables."""
    tables = filled(tables)
    if name not in (names := available(tables)):
        raise ScreensimError(f"No figure {name!r} for these results. Choose: {', '.join(names)}.")
    with canvas.house_style():
        drawn = FIGURES[name][0](tables, **options)
        if note := figure_note(tables):
            note = canvas.wrapped(note, int(15 * drawn.get_figwidth()))
            drawn.supxlabel(note, x=0.008, ha="left", size=7.5, color=canvas.GREY)
        show_text_as_typed(drawn)
    return drawn
