"""Every figure by name, for the report and for users' own papers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from screensim.errors import ScreensimError
from screensim.plots import canvas, comparison, curves, effort, stopping
from screensim.plots.fonts import show_text_as_typed
from screensim.plots.glossary import CROSSVAL_METRICS, REPLAY_METRICS
from screensim.plots.notices import figure_note
from screensim.plots.selecting import Tables, filled, has_ranks
from screensim.plots.sheets import replay_metrics

STOPPING_FIGURES = {
    "stopping_frontier": stopping.frontier_figure,
    "stopping_recall": stopping.spread_figure,
    "stopping_curves": stopping.stops_figure,
}


def available(tables: Tables) -> dict[str, Callable[..., Figure]]:
    """The figures that these tables allow, each a function of the tables and its options."""
    figures: dict[str, Callable[..., Figure]] = {}
    if "group_curves" in tables:
        for metric in ("recall", "yield", "burden", "utility"):
            figures[metric] = partial(curves.curve_figure, metric=metric)
        if "stragglers" in tables:
            figures["stragglers"] = effort.straggler_figure
        if "stop_summary" in tables:
            figures |= STOPPING_FIGURES
    if "runs" in tables:
        figures["effort"] = effort.effort_figure
        if tables["runs"]["setup"].nunique() > 1:
            figures["metrics"] = partial(comparison.means_figure, metrics=REPLAY_METRICS)
        if has_ranks(tables, REPLAY_METRICS):
            efforts = ["screened_at_95", "screened_at_100"]
            figures["paired"] = partial(comparison.paired_figure, metrics=efforts)
            figures["ranks"] = partial(comparison.ranks_figure, metrics=replay_metrics(tables))
    if "crossval" in tables:
        means = [metric for metric in CROSSVAL_METRICS if not metric.endswith("_std")]
        figures["crossval_metrics"] = partial(comparison.means_figure, metrics=means)
        if has_ranks(tables, CROSSVAL_METRICS):
            figures["crossval_ranks"] = partial(comparison.ranks_figure, metrics=CROSSVAL_METRICS)
    return figures


def figure(tables: Tables, name: str, **options: Any) -> Figure:
    """The Matplotlib figure `name`, from a study's result tables and derived tables."""
    tables = filled(tables)
    figures = available(tables)
    if name not in figures:
        raise ScreensimError(f"No figure {name!r} for these results. Choose: {', '.join(figures)}.")
    with canvas.house_style():
        drawn = figures[name](tables, **options)
        if note := figure_note(tables):
            note = canvas.wrapped(note, int(15 * drawn.get_figwidth()))
            drawn.supxlabel(note, x=0.01, ha="left", size=7.5, color=canvas.GREY)
        show_text_as_typed(drawn)
    return drawn
