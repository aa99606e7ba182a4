"""Figures of how screening goes: the curves, the effort to find everything, and stragglers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from screensim.plots import canvas
from screensim.plots.canvas import GREY, INK, PALE
from screensim.plots.glossary import COLOURS, plural, term
from screensim.plots.selecting import Tables, compared, groups_of, rows_with

SCREENING_EVERYTHING = {"yield": 1.0, "burden": 1.0, "utility": 0.95}
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


def _curves_of(tables: Tables, review: str | None) -> pd.DataFrame:
    """The group curves, or one review's in the same form."""
    if review is None:
        return tables["group_curves"]
    return rows_with(tables["review_curves"], "review", [review]).assign(n_reviews=1)


def curve_figure(
    tables: Tables, metric: str, setups: Sequence[str] = (), review: str | None = None
) -> Figure:
    curves = _curves_of(tables, review)
    curves = rows_with(curves, "setup", setups) if setups else curves
    rows, groups = canvas.in_rows(setups or curves["setup"].unique()), groups_of(curves)
    figure, grid = canvas.panels(len(rows), len(groups), (2.45, 2.3) if groups[1:] else (3.8, 3.2))
    lowest = np.nanmin([*curves[metric], 0.9]) if metric in ("yield", "utility") else 0.0
    for row, row_axes in zip(rows, grid, strict=True):
        for group, axes in zip(groups, row_axes, strict=True):
            in_group = curves[curves["group"] == group]
            _draw_setups(axes, in_group, metric, row)
            references = _draw_references(axes, metric, _prevalences(tables, group, review))
            title = review or canvas.group_title(group, in_group["n_reviews"].max())
            frame_curves(axes, title, term(metric).label if axes is row_axes[0] else "", lowest)
        entries = [(axes.plot([], **canvas.line_style(i))[0], name) for i, name in enumerate(row)]
        if rows[1:]:
            entries.append((axes.plot([], color=PALE, lw=0.8)[0], "other setups"))
        if metric == "recall" and (curves["recall_max"] > curves["recall_min"]).any():
            entries.append((Patch(color=GREY, alpha=0.25, lw=0), "lowest to highest seed"))
        canvas.add_legend(axes, entries + references)
    return figure


def _draw_setups(axes: Axes, curves: pd.DataFrame, metric: str, chosen: list[str]) -> None:
    for setup, curve in curves.groupby("setup", sort=False):
        share, values = curve["share_screened"].to_numpy(), curve[metric].to_numpy()
        if setup not in chosen:
            axes.plot(share, values, color=PALE, lw=0.6, zorder=1)
            continue
        style = canvas.line_style(chosen.index(setup))
        axes.plot(share, values, zorder=3, **style)
        if metric == "recall":
            band = curve["recall_min"], curve["recall_max"]
            axes.fill_between(
                share, *band, color=style["color"], alpha=0.2 / len(chosen) ** 0.5, lw=0
            )


def _prevalences(tables: Tables, group: str, review: str | None) -> np.ndarray:
    """The prevalence of each review behind a panel."""
    reviews = tables["runs"].drop_duplicates("review")
    if review:
        reviews = reviews[reviews["review"] == review]
    else:
        reviews = compared(tables, reviews[reviews["group"] == group])
    return (reviews["n_relevant"] / reviews["n_records"]).to_numpy()


def _draw_references(axes: Axes, metric: str, prevalences: np.ndarray) -> list[tuple[Artist, str]]:
    if metric != "recall":
        line = axes.axhline(SCREENING_EVERYTHING[metric], color=INK, lw=0.8, ls=(0, (4, 3)))
        return [(line, "screen everything")]
    share = np.sort([0, *prevalences, 1])
    ideal = np.minimum(share[:, None] / prevalences, 1).mean(axis=1)
    return [
        (axes.plot(share, ideal, color=INK, lw=0.7)[0], "ideal order"),
        (axes.plot([0, 1], [0, 1], color=GREY, lw=0.8, ls=(0, (4, 3)))[0], "random order"),
    ]


def frame_curves(axes: Axes, title: str, y_label: str, lowest: float = 0.0) -> None:
    pad = 0.02 * (1 - lowest)
    axes.set(xlim=(0, 1), ylim=(lowest - pad, 1 + pad), xlabel="Share screened", ylabel=y_label)
    axes.set_title(title)
    canvas.as_percent(axes.xaxis, 4)
    canvas.as_percent(axes.yaxis)
    axes.tick_params(labelleft=bool(y_label))


def effort_figure(tables: Tables, setups: Sequence[str] = ()) -> Figure:
    """A histogram of reviews, or of replays where there is one review."""
    if tables["runs"]["review"].nunique() == 1:
        unit, efforts = "replay", tables["runs"].assign(value=lambda t: t["screened_at_100_batch"])
    else:
        unit, efforts = "review", tables["review_scores"].query("metric == 'screened_at_100_batch'")
        efforts = efforts[efforts["compared"]]
    efforts = rows_with(efforts, "setup", setups) if setups else efforts
    rows, groups = canvas.in_rows(setups or efforts["setup"].unique()), groups_of(efforts)
    figure, grid = canvas.panels(
        len(rows), len(groups), (2.7, 2.1) if groups[1:] else (4.2, 2.8), 1.4
    )

    tenths = np.ceil(efforts["value"].astype(float) * 10 - 1e-9).sub(1).fillna(11).astype(int)
    counts = tenths.groupby([efforts["group"], efforts["setup"], tenths], observed=True).size()
    ticks = {tenth: f"{10 * tenth}%" for tenth in range(0, 11, 2)}
    if efforts["value"].isna().any():
        ticks = {0: "0%", 3: "30%", 6: "60%", 9: "90%", 11.5: "never"}
    for row, row_axes in zip(rows, grid, strict=True):
        looks = [
            {"fc": COLOURS[i], "hatch": HATCHES[i], "ec": "white", "lw": 0} for i in range(len(row))
        ]
        for group, axes in zip(groups, row_axes, strict=True):
            width = 0.86 / len(row)
            for i, setup in enumerate(row):
                if (group, setup) in counts.index.droplevel(2):
                    bars = counts[group, setup]
                    axes.bar(bars.index + 0.07 + i * width, bars, width, align="edge", **looks[i])
            in_group = efforts[efforts["group"] == group]
            axes.set_title(canvas.group_title(group, in_group["review"].nunique()))
            axes.set(xlim=(0, max(ticks) + 0.5 * (11.5 in ticks)), ylim=(0, counts.max() * 1.05))
            axes.set_xticks(list(ticks), list(ticks.values()))
            axes.set_xlabel("Share screened to find everything")
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        row_axes[0].set_ylabel(f"{unit.capitalize()}s")
        canvas.add_legend(
            axes, [(Patch(**look), name) for look, name in zip(looks, row, strict=True)]
        )
    return figure


def straggler_figure(tables: Tables, review: str | None = None, setup: str | None = None) -> Figure:
    """By default, the first setup on the review where each straggler costs most."""
    late = rows_with(tables["stragglers"], "review", [review]) if review else tables["stragglers"]
    setup = setup or next(s for s in tables["runs"]["setup"].unique() if s in set(late["setup"]))
    late = rows_with(late, "setup", [setup])
    n_late = late.groupby("review", observed=True)["record"].transform("size")
    price = (late["screened_at_100"] - late["screened_at_100_without"]) / n_late
    review = late["review"].iloc[price.argmax()]
    late = late[late["review"] == review]

    runs, curves = (
        t[(t["review"] == review) & (t["setup"] == setup)]
        for t in (tables["runs"], tables["curves"])
    )
    n_records, n_relevant = runs[["n_records", "n_relevant"]].iloc[0]
    figure, ((axes,),) = canvas.panels(1, 1, (5.0, 3.1), 2.2)
    for _, curve in curves.groupby("seed"):
        found = curve["recall"] * n_relevant
        (line,) = axes.plot(
            curve["n_screened"],
            found,
            drawstyle="steps-post",
            color=COLOURS[0],
            lw=1,
            alpha=max(len(runs) ** -0.5, 0.15),
        )
    entries: list[tuple[Artist, str]] = [(line, f"each of {plural(len(runs), 'replay')}")]

    whole, without = late[["screened_at_100", "screened_at_100_without"]].iloc[0]
    axes.axvspan(without * n_records, whole * n_records, color=COLOURS[4], alpha=0.15, lw=0)
    for share, dashes, label in (
        (whole, "solid", f"All {n_relevant} found"),
        (without, (0, (4, 3)), f"In hindsight, all but {plural(len(late), 'straggler')} found"),
    ):
        line = axes.axvline(share * n_records, color=INK, lw=0.9, ls=dashes)
        entries.append(
            (line, f"{label} after {share * n_records:,.0f} records ({share:.0%}) on average")
        )
    heights = np.arange(n_relevant - len(late), n_relevant) + 1
    (dots,) = axes.plot(
        late["median_position"], heights, "D", color=COLOURS[1], ms=5, mec="white", mew=0.5
    )
    canvas.add_legend(axes, [*entries, (dots, "straggler, at its median position")])
    axes.set(xlim=(0, n_records), ylim=(0, n_relevant * 1.05))
    axes.set(xlabel="Records screened", ylabel="Relevant records found")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_title(canvas.wrapped(f"Stragglers, in hindsight: {review}, {setup}", 70))
    return figure
