"""The forecast of the relevant records left against the truth, for one setup."""

from matplotlib.figure import Figure

from screensim.plots import canvas
from screensim.plots.canvas import INK
from screensim.plots.glossary import COLOURS, percent_down
from screensim.plots.selecting import Tables, compared, groups_of, rows_with

_COUNTS = ["left", "expected", "upper"]


def forecast_figure(tables: Tables, setup: str | None = None) -> Figure:
    setup = setup or tables["forecast_summary"]["setup"].iloc[0]
    summary = rows_with(tables["forecast_summary"], "setup", [setup]).set_index("group", drop=False)
    points = compared(tables, rows_with(tables["forecasts"], "setup", [setup]))
    shares = points[_COUNTS].div(points["n_relevant"], axis=0)
    keys = [points[key] for key in ("group", "share_screened", "review")]
    by_review = shares.groupby(keys, observed=True).mean()
    groups = [group for group in groups_of(summary) if group != "all"]
    figure, grid = canvas.panels(1, len(groups), (2.45, 2.6) if groups[1:] else (4.2, 3.2))
    canvas.add_title(figure, f"Relevant records left, forecast and true, for {setup}")
    for group, axes in zip(groups, grid.flat, strict=True):
        means = by_review.loc[group].groupby("share_screened").mean()
        band = axes.fill_between(means.index, means["upper"], color=COLOURS[0], alpha=0.16, lw=0)
        (expected,) = axes.plot(means["expected"], color=COLOURS[0], ls=canvas.DASHES[1])
        (truth,) = axes.plot(means["left"], color=INK, clip_on=False)
        title = canvas.group_title(tables, group, summary["n_reviews"][group])
        axes.set_title(f"{title}\nbound held at {percent_down(summary['bound_held'][group])}")
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Share screened")
        canvas.as_percent(axes.xaxis)
        canvas.as_percent(axes.yaxis)
    grid[0, 0].set_ylabel("Share of the relevant records")
    canvas.add_legend(
        figure, [(truth, "true"), (expected, "expected"), (band, "up to the 95% bound")]
    )
    return figure
