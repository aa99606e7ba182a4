"""Figures of what it takes to find each relevant record, and the last."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from screensim.plots.chart import (
    BAND,
    INK,
    SCREENED,
    Chart,
    Look,
    Mark,
    Panel,
    Scale,
    names,
    segments,
)
from screensim.plots.curves import ACROSS_SEEDS
from screensim.plots.glossary import COLOURS, percent, plural
from screensim.plots.selecting import (
    AS_ROWS,
    Tables,
    compared,
    group_titles,
    rows_with,
    shown_setups,
    split,
)

NEVER = 1.15  # Where records that were never found stand on the axis of shares.
WITH_NEVER = Scale(
    SCREENED.label, 0, 1.2, ticks=((0, "0%"), (0.4, "40%"), (0.8, "80%"), (NEVER, "never"))
)
BLUE, ORANGE = COLOURS[:2]


def _replay_titles(tables: Tables) -> dict[str, str]:
    titles = group_titles(tables, rows_with(tables["method_summary"], "metric", ["loss"]))
    return {group: title for group, title in titles.items() if group != "all"}


def effort_chart(tables: Tables, setups: Sequence[str] = ()) -> Chart:
    """For each setup, a histogram of reviews, or of replays where there is only one review."""
    if tables["compared_replays"]["review"].nunique() == 1:
        runs = compared(tables, tables["runs"])
        unit, efforts = "Replays", runs.rename(columns={"screened_at_100_batch": "value"})
    else:
        scores = tables["review_scores"]
        unit, efforts = "Reviews", scores.query("compared and metric == 'screened_at_100_batch'")
    setups, notes = shown_setups(tables, efforts, setups, AS_ROWS)
    efforts = efforts[efforts["setup"].isin(setups)]
    bars = (np.ceil(efforts["value"].astype(float) * 10 - 1e-9) / 10 - 0.05).fillna(NEVER)
    counts = efforts.groupby(["group", "setup", bars], observed=True).size().reset_index(name="n")
    x = WITH_NEVER if (bars == NEVER).any() else SCREENED
    panels = []
    for group, title in _replay_titles(tables).items():
        own = counts[counts["group"] == group]
        # Each setup's bars stand on the floor of its own row, with their counts above them.
        floors = np.array([setups.index(setup) + 0.5 for setup in own["setup"]])
        at, heights = own["value"].to_numpy(), 0.55 * own["n"].to_numpy() / counts["n"].max()
        colours = [ORANGE if bar == NEVER else BLUE for bar in at]
        marks = [
            Mark("boxes", at, floors - heights / 2, extent=(0.094, heights), colours=colours),
            Mark("texts", at, floors - heights - 0.2, texts=[str(n) for n in own["n"]]),
        ]
        panels.append(Panel(title, x, names(setups), marks))
    title = f"{unit} by the share screened to find everything"
    return Chart(panels, len(panels), max(0.3, 0.9 / len(setups)), title=title, notes=notes)


def discovery_chart(tables: Tables, setups: Sequence[str] = (), review: str | None = None) -> Chart:
    """The spread of the relevant records' times to discovery, or for one review each record's."""
    times, notes = _comparable_times(tables, setups, review)
    setups, few = shown_setups(tables, times, setups, AS_ROWS)
    times = times[times["setup"].isin(setups)]
    times = times.assign(
        share=times["share_to_discovery"].mask(times["n_never_shown"] > 0, NEVER)
    ).dropna(subset="share")
    x = WITH_NEVER if (times["share"] == NEVER).any() else Scale("", 0, 1.02)
    x = x._replace(label="Time to discovery")
    legend: list[tuple[Look, str]]
    if times["review"].nunique() == 1:
        look = Look(BLUE, 0, marker="|", size=10, opacity=0.7)
        tips = [
            f"{title or f'Record {record}'}: {'never' if share == NEVER else percent(share)}"
            for record, title, share in times[["record", "title", "share"]].to_numpy()
        ]
        rows = [setups.index(setup) for setup in times["setup"]]
        marks = [Mark("points", times["share"].to_numpy(), rows, look, texts=tips)]
        panels = [Panel(times["review"].iloc[0], x, names(setups), marks)]
        legend = [(look, "a relevant record, at its mean over seeds")]
    else:
        sizes = times.groupby("group")["review"].nunique().reset_index(name="n_reviews")
        panels = []
        for group, title in group_titles(tables, sizes).items():
            marks = _spreads(times[times["group"] == group], setups)
            panels.append(Panel(title, x, names(setups), marks))
        labels = ["5% to 95% of the relevant records", "the middle half", "median", "the last"]
        legend = [(mark.look, label) for mark, label in zip(marks, labels, strict=True)]
    title = "The share of the review screened when a relevant record is shown"
    return Chart(panels, len(panels), 0.26, legend, title, notes + few)


def _comparable_times(
    tables: Tables, setups: Sequence[str], review: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The table is over all of a setup's seeds, so it compares only where the summaries do."""
    times = tables["discovery"]
    times = rows_with(times, "review", [review]) if review else compared(tables, times)
    times = rows_with(times, "setup", setups) if setups else times
    if times["setup"].nunique() == 1:
        return times, []
    runs = tables["runs"][["review", "setup", "seed"]]
    uneven = times["review"].isin(runs.drop(compared(tables, runs).index)["review"].unique())
    if uneven.all():
        first = times[times["setup"] == times["setup"].iloc[0]]
        return first, ["The setups are not compared on these replays, so only the first is shown."]
    left_out = plural(times.loc[uneven, "review"].nunique(), "review")
    note = f"Left out, as the setups were run on different seeds: {left_out}."
    return times[~uneven], [note] * bool(uneven.any())


def _spreads(times: pd.DataFrame, setups: list[str]) -> list[Mark]:
    """Each review weighs the same, however many relevant records it has."""
    weights = 1 / times.groupby(["setup", "review"])["share"].transform("size")
    own = split(times.assign(weight=weights), ["setup"], ["share", "weight"])
    levels, rows = [0.05, 0.25, 0.5, 0.75, 0.95, 1], np.array([setups.index(one) for one in own])
    low, lower, median, upper, high, last = np.transpose(
        [
            np.quantile(one["share"], levels, weights=one["weight"], method="inverted_cdf")
            for one in own.values()
        ]
    )
    tips = [f"{setup}: median {percent(share)}" for setup, share in zip(own, median, strict=True)]
    box = Look(COLOURS[5], 0)
    return [
        segments(low, rows, high, rows, Look(BLUE, 1)),
        Mark("boxes", (lower + upper) / 2, rows, box, extent=(upper - lower, 0.45), texts=tips),
        Mark("points", median, rows, Look(INK, 0, marker="|", size=9)),
        Mark("points", last, rows, Look(ORANGE, 0, marker="D", size=3)),
    ]


def straggler_chart(tables: Tables, review: str | None = None, setup: str | None = None) -> Chart:
    """By default, the first setup on the review where each straggler costs the largest share."""
    late = _case(tables, review, setup)
    chosen = (
        ""
        if review
        else (
            "Of this setup's reviews, it is where each straggler costs the largest share of "
            "the records. "
        )
    )
    review, setup = late[["review", "setup"]].iloc[0]
    runs, curves = (
        table[(table["review"] == review) & (table["setup"] == setup)]
        for table in (tables["runs"], tables["curves"])
    )
    n_records, n_relevant = runs[["n_records", "n_relevant"]].iloc[0].tolist()
    screened = np.unique(np.linspace(0, n_records, 401).round())
    found = n_relevant * np.array(
        [
            np.append(0, one["recall"])[np.searchsorted(one["n_screened"], screened, "right")]
            for one in split(curves, ["seed"], ["n_screened", "recall"]).values()
        ]
    )
    band: Any = (found.min(axis=0), found.max(axis=0)) if len(runs) > 1 else None
    line = Mark("line", screened, found.mean(axis=0), Look(BLUE), "found", band)
    legend = [(line.look, f"mean of {plural(len(runs), 'replay')}")]
    legend += [(BAND._replace(colour=BLUE), ACROSS_SEEDS)] * bool(band)

    top = 1.05 * n_relevant
    whole, without = late[["screened_at_100", "screened_at_100_without"]].iloc[0] * n_records
    shade = Look(COLOURS[4], 0, opacity=0.15)
    marks = [
        Mark("boxes", [(whole + without) / 2], [top / 2], shade, extent=(whole - without, top))
    ]
    for n, look, what in (
        (whole, Look(INK, 0.9), f"all {n_relevant}"),
        (
            without,
            Look(INK, 0.9, (4, 3)),
            f"in hindsight, all but {plural(len(late), 'straggler')}",
        ),
    ):
        marks.append(segments(n, 0, n, top, look))
        legend.append(
            (look, f"{what} found after a mean of {n:,.0f} records ({n / n_records:.0%})")
        )
    late = late.sort_values("median_position")
    titles = [f"{t[:240]}…" if t[240:] else t or "a record without a title" for t in late["title"]]
    heights = np.arange(n_relevant - len(late), n_relevant) + 1
    look = Look(ORANGE, 0, marker="D", size=4)
    marks += [line, Mark("points", late["median_position"].to_numpy(), heights, look, texts=titles)]
    legend += [(look, "straggler, at its median position"), (shade, "spent on stragglers alone")]
    x = Scale("Records screened", 0, n_records, "whole")
    panel = Panel("", x, Scale("Relevant records found", 0, top, "whole"), marks)
    title = f"Stragglers, in hindsight: {review}, {setup}"
    return Chart([panel], 1, 2.6, legend, title, [f"{chosen}Last found: “{titles[-1]}”."])


def _case(tables: Tables, review: str | None, setup: str | None) -> pd.DataFrame:
    late = rows_with(tables["stragglers"], "review", [review]) if review else tables["stragglers"]
    setup = setup or next(s for s in tables["runs"]["setup"].unique() if s in set(late["setup"]))
    late = rows_with(late, "setup", [setup])
    n_late = late.groupby("review", observed=True)["record"].transform("size")
    price = (late["screened_at_100"] - late["screened_at_100_without"]) / n_late
    return late[late["review"] == late["review"].iloc[price.argmax()]]
