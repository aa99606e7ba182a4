"""Figures that compare stopping rules, for one setup and one recall target."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from screensim.plots.chart import (
    BAND,
    GREY,
    INK,
    MARKERS,
    SCREENED,
    TARGET,
    Chart,
    Look,
    Mark,
    Panel,
    Scale,
    names,
    segments,
)
from screensim.plots.curves import band_of, curve_line, curve_scale, level
from screensim.plots.glossary import COLOURS, percent, percent_down, with_interval
from screensim.plots.selecting import (
    SELDOM,
    Tables,
    compared,
    group_titles,
    main_target,
    rows_with,
    rule_labels,
    split,
)

BINS = 40  # Of the stretched axis of recall, so that more replays add no more marks.
HOLLOW_NOTE = (
    "A hollow mark is of a rule that has hindsight, is in sample, or fired in under half of the "
    "replays and so mostly read everything."
)


def _usable(summary: pd.DataFrame) -> pd.Series:
    return ~summary["hindsight"] & (summary["n_in_sample"] == 0) & (summary["fired"] >= SELDOM)


def frontier(summary: pd.DataFrame) -> pd.DataFrame:
    """In each panel, the usable rules that no other beats on both cost and reliability."""
    fair = summary[_usable(summary)].sort_values(["cost", "reliability"], ascending=[True, False])
    panels = [fair[key] for key in ("setup", "target", "group")]
    best = fair["reliability"].groupby(panels).cummax().groupby(panels).shift(fill_value=-1)
    return fair[fair["reliability"] > best]


def _stretched(recall: Any) -> Any:
    """A scale that opens up near full recall, where the targets are."""
    return -np.sqrt(1 - np.asarray(recall, float))


class RuleCharts:
    """The tables are taken apart once, as the page draws these for every setup and target."""

    def __init__(self, tables: Tables) -> None:
        self.tables, summary = tables, tables["stop_summary"]
        self.titles = group_titles(tables, summary)
        # A rule has one look in all of a study's figures.
        number = pd.factorize(summary["rule"])[0]
        summary = summary.assign(
            label=rule_labels(summary),
            number=number,
            usable=_usable(summary),
            unbeaten=summary.index.isin(frontier(summary).index),
        )
        self.rows: dict[tuple[str, float], dict[str, list[Any]]] = defaultdict(dict)
        for row in summary.itertuples():
            self.rows[row.setup, row.target].setdefault(row.group, []).append(row)

    def frontier(self, setup: str | None = None, target: float | None = None) -> Chart:
        key = self.key(setup, target)
        rows = self.rows[key]
        widest = 1.03 * float(np.nanmax([1, *(row.cost for one in rows.values() for row in one)]))
        x = Scale("Cost: share screened", 0, widest)
        y = Scale("Reliability: replays on target", -0.03, 1.04)
        panels = []
        for group in sorted(self._groups(key), key=lambda group: group != "all"):
            best = sorted((row.cost, row.reliability) for row in rows[group] if row.unbeaten)
            costs, levels = np.reshape(best, (-1, 2)).T
            steps = np.append(costs, widest).repeat(2)[1:-1], levels.repeat(2)
            marks = [Mark("line", *steps, Look(GREY, 0.6), band=(0 * steps[1], steps[1]))]
            for row in rows[group]:
                ends, look = [row.reliability_low, row.reliability_high], _line(row)
                marks.append(Mark("line", [row.cost] * 2, ends, look))
            marks += [_point(row, row.cost, row.reliability) for row in rows[group]]
            panels.append(Panel(self.titles[group], x, y, marks))
        keys = [
            (Look(GREY, 0, marker="|", size=9), "95% interval"),
            (BAND, "frontier of filled marks"),
        ]
        return self._chart(key, panels, 2 if len(panels) == 4 else len(panels), 2.1, keys)

    def spread(self, setup: str | None = None, target: float | None = None) -> Chart:
        key = self.key(setup, target)
        overall = self.rows[key]["all"]
        place = {row.rule: i for i, row in enumerate(overall)}
        worst = [row.worst_recall for rows in self.rows[key].values() for row in rows]
        lowest = float(_stretched(np.nanmin([*worst, key[1] - 0.05])))
        ticks = [0, 0.5, 0.8, 0.95, 1] if lowest < -0.5 else [0.8, 0.9, 0.95, 0.99, 1]
        labelled = tuple((float(_stretched(tick)), f"{100 * tick:g}") for tick in ticks)
        x = Scale(
            "Recall, % (stretched)",
            1.07 * lowest,
            -0.07 * lowest,
            "number",
            labelled,
        )
        y = names([_label(row) for row in overall])
        hit, miss = (
            Look(COLOURS[0], 0, marker="o", opacity=0.6),
            Look(COLOURS[1], 0, marker="X", opacity=0.8),
        )
        mean, goal = Look(INK, 0, marker="|", size=13), _stretched(key[1])
        panels = []
        for group in (group for group in self._groups(key) if group != "all"):
            marks = [segments(goal, y.low, goal, y.high, TARGET)]
            for on_target, look in ((True, hit), (False, miss)):
                if bins := self._bins.get((*key, group, on_target)):
                    at = _stretched(bins["recall"]), [place[rule] for rule in bins["rule"]]
                    sizes = np.maximum(12 * np.sqrt(bins["share"]), 2.5)
                    marks.append(Mark("points", *at, look, texts=bins["tip"].tolist(), sizes=sizes))
            rows = self.rows[key][group]
            at = _stretched([row.recall for row in rows]), [place[row.rule] for row in rows]
            panels.append(Panel(self.titles[group], x, y, [*marks, Mark("points", *at, mean)]))
        legend = [(hit, "on target"), (miss, "missed it"), (mean, "mean"), (TARGET, "target")]
        note = (
            "The axis of recall at the stop is not linear: it follows the square root of the share "
            "missed. A mark's area is the share of the replays that stopped at or just above it."
        )
        return Chart(panels, len(panels), 0.26, legend, _title(*key), [note])

    def stops(self, setup: str | None = None, target: float | None = None) -> Chart:
        key = self.key(setup, target)
        rows, (band, meaning), grey = self.rows[key], self._band, Look(GREY)
        lowest = np.nanmin([0.7, *(row.recall for one in rows.values() for row in one)])
        x, y = SCREENED._replace(high=1.03), curve_scale("recall", max(0, lowest - 0.2))
        panels = []
        for group in (group for group in self._groups(key) if group != "all"):
            curve = curve_line(self._curves[key[0], group], "recall", band, grey, "mean recall")
            marks = [curve, level(key[1], TARGET)]
            for row in rows[group]:
                marks.append(Mark("line", [row.share_screened] * 2, [0, row.recall], _line(row)))
            marks += [_point(row, row.share_screened, row.recall) for row in rows[group]]
            panels.append(Panel(self.titles[group], x, y, marks))
        keys = [(grey, "mean recall"), *[(BAND, meaning)] * bool(band), (TARGET, "target")]
        return self._chart(key, panels, len(panels), 1.9, keys)

    def key(self, setup: str | None = None, target: float | None = None) -> tuple[str, float]:
        if (setup, target) not in self.rows:
            summary = self.tables["stop_summary"]
            summary = rows_with(summary, "setup", [setup or summary["setup"].iloc[0]])
            summary = rows_with(summary, "target", [target or main_target(summary)])
            setup, target = summary[["setup", "target"]].iloc[0]
        return str(setup), float(target or 0)

    def _groups(self, key: tuple[str, float]) -> list[str]:
        return [group for group in self.titles if group in self.rows[key]]

    def _chart(
        self, key: tuple[str, float], panels: list[Panel], columns: int, height: float, keys: Any
    ) -> Chart:
        """A mean recall above the target can hide many misses, so the legend counts them."""
        legend = [
            (_look(row), _label(row) if row.n_blank else f"{row.label}\n{_record(row)}")
            for row in self.rows[key]["all"]
        ]
        height = height if panels[1:] else 2.7
        return Chart(panels, columns, height, legend + keys, _title(*key), [HOLLOW_NOTE])

    @cached_property
    def _band(self) -> tuple[list[str], str]:
        return band_of(self.tables["group_curves"], "recall")

    @cached_property
    def _curves(self) -> dict[Any, dict[str, Any]]:
        columns = ["share_screened", "recall", *self._band[0]]
        return split(self.tables["group_curves"], ["setup", "group"], columns)

    @cached_property
    def _bins(self) -> dict[Any, dict[str, Any]]:
        """Replays of like recall, at the lowest of them. A rule with any blank has none."""
        keys = ["setup", "target", "group", "rule"]
        scored = self.tables["stop_summary"].dropna(subset="cost")[[*keys, "n_replays"]]
        stops = compared(
            self.tables, self.tables["stops"][[*keys, "review", "seed", "recall", "on_target"]]
        )
        stops = stops.merge(scored, on=keys).astype({"on_target": bool, "recall": float})
        bins = (
            stops.assign(bin=np.floor(BINS * _stretched(stops["recall"])))
            .groupby([*keys, "on_target", "bin", "n_replays"], as_index=False)["recall"]
            .agg(recall="min", n="size")
        )
        tips = [
            f"{n} of {of} replays, from {percent_down(recall)}"
            for n, of, recall in zip(bins["n"], bins["n_replays"], bins["recall"], strict=True)
        ]
        bins = bins.assign(share=bins["n"] / bins["n_replays"], tip=tips)
        return split(bins, [*keys[:3], "on_target"], ["rule", "recall", "share", "tip"])


def _title(setup: str, target: float) -> str:
    return f"Stopping rules for {setup}, at a recall target of {target:g}"


def _brief(share: float) -> str:
    return percent_down(share).replace(".0%", "%")


def _record(row: Any) -> str:
    return f"{_brief(row.reliability)} on target, {_brief(row.fired)} fired"


def _label(row: Any) -> str:
    if row.n_blank:
        return f"{row.label} (blank)"
    return f"{row.label}, {_brief(row.fired)} fired" if row.fired < SELDOM else row.label


def _look(row: Any) -> Look:
    colour, marker = COLOURS[row.number % len(COLOURS)], MARKERS[row.number % len(MARKERS)]
    return Look(colour, 0, marker=marker, size=5.5, hollow=not row.usable)


def _line(row: Any) -> Look:
    return Look(_look(row).colour, 0.9, opacity=0.55)


def _point(row: Any, x: float, y: float) -> Mark:
    tip = row.label
    if not row.n_blank:
        hits = with_interval(
            percent_down, row.reliability, row.reliability_low, row.reliability_high
        )
        tip += (
            f"\non target {hits}\nfired in {percent_down(row.fired)}"
            f"\nrecall {percent_down(row.recall)}\ncost {percent(row.cost)}"
        )
    return Mark("points", [x], [y], _look(row), texts=[tip])
