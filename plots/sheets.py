"""Tables as people read them, for the terminal and the report alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from screensim.plots.glossary import GROUP_NAMES, RULES, Term, plural, term
from screensim.plots.selecting import Tables, groups_of, main_target, ranked, rule_labels

BLANK = "–"
UNTESTED = "not tested"
IN_THE_METRICS_UNITS = ("mean", "baseline_mean", "difference")
RANKS_SHOWN = 3


class Cell(NamedTuple):
    text: str
    number: float | None = None  # What a numeric column sorts by.


@dataclass
class Sheet:
    """The columns `keys` of `frame`. `filters` gives the text each filter starts at, or ""."""

    frame: pd.DataFrame
    keys: list[str]
    filters: dict[str, str] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)

    @property
    def terms(self) -> list[Term]:
        return [Term(self.headings[k]) if k in self.headings else term(k) for k in self.keys]

    @property
    def defined(self) -> list[Term]:
        """The terms that a reader meets here: the columns, and what the rows are about."""
        metrics = self.frame["metric"].unique() if "metric" in self.keys else []
        rules = self.frame["rule"].str.extract(r"(\w+)")[0].unique() if "rule" in self.keys else []
        described = [RULES[rule] for rule in rules if rule in RULES]
        return [*self.terms, *map(term, metrics), *described]

    @property
    def numeric(self) -> list[bool]:
        return [pd.api.types.is_numeric_dtype(self.frame[key]) for key in self.keys]

    @property
    def rows(self) -> list[list[Cell]]:
        return [[_cell(row, key) for key in self.keys] for row in self.frame.to_dict("records")]


def _cell(row: dict[str, Any], key: str) -> Cell:
    value = row[key]
    if pd.isna(value):
        return Cell(BLANK)
    if key == "metric":
        return Cell(term(value).label)
    write = term(row["metric"] if key in IN_THE_METRICS_UNITS else key).write
    text = write(value)
    if pd.notna(row.get(f"{key}_low")):
        text += f" ({write(row[f'{key}_low'])} to {write(row[f'{key}_high'])})"
    return Cell(text, float(value) if isinstance(value, Real) else None)


def headline_metric(tables: Tables) -> str:
    """Outlier filters aim at the last relevant record; other setups are judged at 95% recall."""
    return "screened_at_100" if tables["runs"]["outliers"].nunique() > 1 else "screened_at_95"


def shortfall_metrics(tables: Tables) -> list[str]:
    """Shown beside the effort whenever relevant records were lost."""
    lost = [name for name in ("n_missed", "n_wrongly_excluded") if tables["runs"][name].any()]
    return ["share_screened", *lost] if "n_missed" in lost else lost


def _in_groups(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["group"].isin(groups_of(table))]


def _metrics_across(
    table: pd.DataFrame, keys: list[str], value: str, metrics: Sequence[str]
) -> pd.DataFrame:
    table = table[table["metric"].isin(metrics)]
    wide = table.pivot(index=keys, columns="metric", values=value).reindex(columns=metrics)
    return table[keys].drop_duplicates().join(wide, on=keys)


def means_sheet(tables: Tables, metrics: Sequence[str]) -> Sheet:
    keys = ["group", "setup", "n_reviews"]
    frame = _metrics_across(_in_groups(tables["method_summary"]), keys, "mean", metrics)
    return Sheet(frame, [*keys, *metrics], {"group": "all" if len(frame) > 24 else ""})


def review_scores_sheet(tables: Tables, metrics: Sequence[str]) -> Sheet:
    keys = ["review", "group", "setup"]
    frame = _metrics_across(tables["review_scores"], keys, "value", metrics)
    frame = frame.sort_values("review", kind="stable")
    return Sheet(frame, [*keys, *metrics], dict.fromkeys(keys, ""))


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
    return Sheet(frame, ["metric", *groups], headings=headings)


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
    if "n_missed" in tests and tests["n_missed"].notna().any():
        keys += " n_missed baseline_n_missed"
    return Sheet(tests, keys.split(), {"metric": term(first_metric).label, "group": ""})


def stopping_sheet(tables: Tables) -> Sheet:
    summary = _in_groups(tables["stop_summary"])
    frame = summary.assign(rule=rule_labels(summary), stop_recall=summary["recall"])
    keys = """group setup target rule n_reviews reliability stop_recall worst_recall cost
        pooled_cost overshoot loss_r loss_e loss_er fired"""
    filters = {
        "group": groups_of(summary)[-1],
        "setup": summary["setup"].iloc[0],
        "target": term("target").write(main_target(summary)),
    }
    return Sheet(frame, keys.split(), filters)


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
        yield f"{rule}, for {'; '.join(setups)}. {remark.rstrip('.')}."
