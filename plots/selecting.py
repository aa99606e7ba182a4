"""Choices that the terminal, the figures and the report must make alike."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pandas as pd

from screensim.errors import ScreensimError
from screensim.plots.glossary import GROUP_NAMES, REPLAY_METRICS, STOPPING_COST

Tables: TypeAlias = Mapping[str, pd.DataFrame]
USUAL_TARGET = 0.95
RELIABLE_RULES = ("hypergeometric", "calibrated")


def filled(tables: Tables) -> Tables:
    return {name: table for name, table in tables.items() if len(table)}


def groups_of(table: pd.DataFrame) -> list[str]:
    """The groups in `table`, without "all" where that repeats the only one."""
    present = set(table["group"].unique())
    if len(present) == 2:
        present.discard("all")
    return [group for group in GROUP_NAMES if group in present]


def rows_with(table: pd.DataFrame, column: str, values: Sequence[object]) -> pd.DataFrame:
    """The rows whose `column` holds one of `values`, all of which must be there."""
    known = table[column].unique().tolist()
    for value in values:
        if value not in known:
            choices = "; ".join(map(str, known))
            raise ScreensimError(f"These results have no {column} {value!r}. They have: {choices}.")
    return table[table[column].isin(values)]


def compared(tables: Tables, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the reviews that summaries of replays cover."""
    scores = tables["review_scores"].query("compared and metric == 'loss'")
    return table[table["review"].isin(scores["review"].unique())]


def ranked(tables: Tables, metrics: Sequence[str]) -> list[str]:
    """Those of `metrics` on which setups could be tested, in some group at least."""
    if "rank_groups" not in tables:
        return []
    tested = set(tables["rank_groups"].dropna(subset="rank_group")["metric"])
    return [metric for metric in metrics if metric in tested]


def main_target(stops: pd.DataFrame) -> float:
    """The target that summaries start from, among those of the first setup."""
    targets = stops.loc[stops["setup"] == stops["setup"].iloc[0], "target"].unique()
    return USUAL_TARGET if USUAL_TARGET in targets else float(targets.max())


def replay_metrics(tables: Tables) -> list[str]:
    """The metrics by which setups are compared.

    The costs of other stopping rules are left to the CSV files: a rule that misses looks cheap.
    """
    if "stop_summary" not in tables:
        return REPLAY_METRICS
    known = tables["method_summary"].dropna(subset="mean")["metric"].unique()
    rules = tuple(STOPPING_COST + rule for rule in RELIABLE_RULES)
    target = f" {main_target(tables['stop_summary']):g}"
    return REPLAY_METRICS + [n for n in known if n.startswith(rules) and n.endswith(target)]


def rule_labels(summary: pd.DataFrame) -> pd.Series:
    """Rules' names, marked where the result is better than a reviewer can expect."""
    labels = summary["rule"].astype(str)
    labels = labels.mask(
        summary["hindsight"] & ~labels.str.contains("hindsight"), labels + " (hindsight)"
    )
    return labels.mask(summary["n_in_sample"] > 0, labels + " (in sample)")
