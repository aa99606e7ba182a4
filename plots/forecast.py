"""The forecast of the relevant records left against the truth, for one setup."""

from collections.abc import Sequence

from screensim.plots.chart import BAND, DASHES, SCREENED, Chart, Look, Mark, Panel, Scale
from screensim.plots.glossary import COLOURS, percent_down
from screensim.plots.selecting import Tables, compared, group_titles, rows_with, split

_COUNTS = ["left", "expected", "upper"]
_TRUE, _EXPECTED = Look(), Look(COLOURS[0], dash=DASHES[1])


def forecast_chart(tables: Tables, setup: str | None = None) -> Chart:
    setup = setup or tables["forecast_summary"]["setup"].iloc[0]
    return forecast_charts(tables, [setup])[setup]


def forecast_charts(tables: Tables, setups: Sequence[str]) -> dict[str, Chart]:
    summary = rows_with(tables["forecast_summary"], "setup", setups)
    points = compared(tables, rows_with(tables["forecasts"], "setup", setups))
    shares = points[_COUNTS].div(points["n_relevant"], axis=0)
    keys = ["setup", "group", "share_screened"]
    by_review = shares.groupby([points[key] for key in (*keys, "review")], observed=True).mean()
    means = split(by_review.groupby(keys).mean().reset_index(), keys[:2], [keys[2], *_COUNTS])
    legend = [(_TRUE, "true"), (_EXPECTED, "expected")]
    legend.append((BAND._replace(colour=COLOURS[0]), "up to the 95% bound"))
    titles, y = group_titles(tables, summary), Scale("Share of the relevant records", -0.02, 1)
    panels: dict[str, list[Panel]] = {setup: [] for setup in setups}
    for row in summary[summary["group"] != "all"].itertuples():
        x, left, expected, upper = means[row.setup, row.group].values()
        marks = [
            Mark("line", x, expected, _EXPECTED, "expected", (0 * upper, upper)),
            Mark("line", x, left, _TRUE, "true"),
        ]
        title = f"{titles[row.group]}\nbound held at {percent_down(row.bound_held)}"
        panels[row.setup].append(Panel(title, SCREENED, y, marks))
    heading = "Relevant records left, forecast and true, for {}".format
    return {
        setup: Chart(own, len(own), 1.8 if own[1:] else 2.7, legend, heading(setup))
        for setup, own in panels.items()
    }
