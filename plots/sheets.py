"""Tables as people read them, for the terminal and the report alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from screensim.plots.glossary import (
    BLANK,
    GROUP_NAMES,
    Term,
    Writer,
    plural,
    points,
    term,
    with_interval,
)
from screensim.plots.selecting import Tables, groups_of, main_target, ranked, rule_labels

UNTESTED = "not tested"
IN_THE_METRICS_UNITS = ("mean", "baseline_mean", "difference")
RANKS_SHOWN = 3


@dataclass
class Sheet:
    """The columns `keys` of `frame`, each with its interval if it has KEY_low and KEY_high.

    `name` is the key that names a row. `filters` gives the text each filter starts at, or "".
    """

    frame: pd.DataFrame
    keys: list[str]
    title: str = ""
    name: str = "review"
    filters: dict[str, str] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)

    @property
    def terms(self) -> list[Term]:
        return [Term(self.headings[k]) if k in self.headings else term(k) for k in self.keys]

    @property
    def defined(self) -> list[Term]:
        """The terms that a reader meets here: the columns, and what the rows are about."""
        metrics = self.frame["metric"].unique() if "metric" in self.keys else []
        return [*self.terms, *map(term, metrics)]

    @property
    def numeric(self) -> list[bool]:
        return [pd.api.types.is_numeric_dtype(self.frame[key]) for key in self.keys]

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*map(self._column, self.keys), strict=True))

    def name_first(self) -> Sheet:
        return replace(self, keys=sorted(self.keys, key=lambda key: key != self.name))

    def without_intervals(self, *keys: str) -> Sheet:
        ends = [key + end for key in keys for end in ("_low", "_high")]
        return replace(self, frame=self.frame.drop(columns=ends, errors="ignore"))

    def _column(self, key: str) -> list[str]:
        frame = self.frame
        if key == "metric":
            return [term(name).label for name in frame[key]]
        writers = [term(key).write] * len(frame)
        if key in IN_THE_METRICS_UNITS:
            writers = [_in_units(key, name) for name in frame["metric"].tolist()]
        ends = [frame[name].tolist() for name in (f"{key}_low", f"{key}_high") if name in frame]
        values = frame[key].astype(object).where(frame[key].notna(), np.nan).tolist()
        return [text or BLANK for text in map(with_interval, writers, values, *ends, strict=False)]


def _in_units(key: str, metric: str) -> Writer:
    return points if key == "difference" and term(metric).in_percent else term(metric).write


def _in_groups(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["group"].isin(groups_of(table))]


def _metrics_across(
    table: pd.DataFrame, keys: list[str], value: str, metrics: Sequence[str]
) -> pd.DataFrame:
    table = table[table["metric"].isin(metrics)]
    frame = table[keys].drop_duplicates()
    for end in (end for end in ("", "_low", "_high") if value + end in table):
        wide = table.pivot(index=keys, columns="metric", values=value + end)
        frame = frame.join(wide.reindex(columns=metrics).add_suffix(end), on=keys)
    return frame


def means_sheet(tables: Tables, metrics: Sequence[str]) -> Sheet:
    keys = ["group", "setup", "n_reviews"]
    frame = _metrics_across(_in_groups(tables["method_summary"]), keys, "mean", metrics)
    title = "Means over reviews" + ", with 95% intervals" * bool(frame["n_reviews"].max() > 1)
    filters = {"group": groups_of(frame)[-1] if len(frame) > 24 else ""}
    return Sheet(frame, [*keys, *metrics], title, "setup", filters)


def review_scores_sheet(tables: Tables, metrics: Sequence[str], title: str) -> Sheet:
    keys = ["review", "group", "setup"]
    frame = _metrics_across(tables["review_scores"], keys, "value", metrics)
    frame = frame.sort_values("review", kind="stable")
    return Sheet(frame, [*keys, *metrics], title, filters=dict.fromkeys(keys, ""))


def reviews_sheet(tables: Tables) -> Sheet:
    reviews = tables["reviews"]
    frame = reviews.assign(
        label_source=reviews["label_source"].astype(str).mask(reviews["synthetic"], "synthetic"),
        data_hash=reviews["data_hash"].str[:16],
    )
    keys = "review group n_records n_relevant prevalence n_missing_abstracts label_source data_hash"
    return Sheet(frame, keys.split(), "The reviews")


def ranks_sheet(tables: Tables, metrics: Sequence[str]) -> Sheet:
    """A row for each metric and a column for each group, with the first rank groups in a cell."""
    metrics = ranked(tables, metrics)
    ranks = tables["rank_groups"][tables["rank_groups"]["metric"].isin(metrics)]
    groups = groups_of(ranks)
    separator = "; " if ranks["setup"].str.contains(",").any() else ", "
    cells = {key: _ranks_text(rows, separator) for key, rows in ranks.groupby(["metric", "group"])}
    frame = pd.DataFrame(
        [[metric, *(cells.get((metric, group)) for group in groups)] for metric in metrics],
        columns=["metric", *groups],
    )
    sizes = ranks.groupby("group")["n_reviews"].max()
    headings = {group: f"{GROUP_NAMES[group]} ({sizes[group]})" for group in groups}
    return Sheet(frame, ["metric", *groups], "Rank groups, best first", "metric", headings=headings)


def _ranks_text(rows: pd.DataFrame, separator: str) -> str:
    ranks, setups = rows["rank_group"].fillna(0).to_numpy(), rows["setup"].to_numpy()
    if not ranks.any():
        return UNTESTED
    lines = ["no difference found"]
    if ranks.max() > 1:
        shown = range(1, min(ranks.max(), RANKS_SHOWN) + 1)
        lines = [f"{rank}: {separator.join(setups[ranks == rank])}" for rank in shown]
    if lower := int((ranks > RANKS_SHOWN).sum()):
        lines.append(f"{plural(lower, 'setup')} lower")
    if not ranks.all():
        lines.append(f"{plural(int((ranks == 0).sum()), 'setup')} blank")
    return "\n".join(lines)


def paired_sheet(tables: Tables, metrics: Sequence[str], first_metric: str) -> Sheet:
    tests = _in_groups(tables["paired_tests"])
    tests = tests[tests["metric"].isin(metrics)]
    keys = "metric group setup n_reviews mean baseline_mean ratio difference p_value p_adjusted"
    if "n_missed" in tests and tests[["n_missed", "baseline_n_missed"]].any(axis=None):
        keys += " n_missed baseline_n_missed"
    title = f"Each setup against {tests['baseline'].iloc[0]}"
    first = first_metric if first_metric in metrics else metrics[0]
    return Sheet(tests, keys.split(), title, "setup", {"metric": term(first).label, "group": ""})


def stopping_sheet(tables: Tables) -> Sheet:
    summary = _in_groups(tables["stop_summary"])
    # Here they are means at the stop, and not the metrics of these names.
    renamed = {
        name + end: f"stop_{name}{end}"
        for name in ("recall", "cost")
        for end in ("", "_low", "_high")
    }
    frame = summary.assign(rule=rule_labels(summary)).rename(columns=renamed)
    columns = """group setup target rule n_reviews reliability fired stop_recall worst_recall
        stop_cost pooled_cost overshoot loss_r loss_e loss_er"""
    keys = columns.split()
    if "recall_shown" in summary and (summary["recall_shown"] > summary["recall"] + 1e-9).any():
        keys.insert(keys.index("worst_recall"), "recall_shown")
    filters = {
        "setup": summary["setup"].iloc[0],
        "target": term("target").write(main_target(summary)),
        "group": groups_of(summary)[-1],
    }
    return Sheet(frame, keys, "Stopping rules", "rule", filters)


def stopping_remarks(summary: pd.DataFrame) -> Iterator[str]:
    """Why these rows of `stop_summary` are blank or optimistic, said once for setups alike."""
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in summary[summary["group"] == "all"].itertuples():
        if row.n_blank:
            remark = f"Blank in {row.n_blank} of {plural(row.n_replays, 'replay')}: {row.note}"
        elif row.n_in_sample:
            remark = (
                f"Calibrated on {row.n_in_sample} of these reviews, so it may do worse on others"
            )
        else:
            continue
        remarks[f"{row.rule} at {row.target:g}", remark].append(row.setup)
    for (rule, remark), setups in remarks.items():
        whom = "; ".join(setups) if len(setups) <= 5 else f"{setups[0]} and {len(setups) - 1} more"
        yield f"{rule}, for {whom}. {remark.rstrip('.')}."
