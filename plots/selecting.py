"""Choices that the terminal, the figures and the report must make alike."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pandas as pd

from screensim.errors import ScreensimError
from screensim.plots.glossary import GROUP_NAMES, STOPPING_COST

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


def has_ranks(tables: Tables, metrics: Sequence[str]) -> bool:
    ranks = tables.get("rank_groups")
    return ranks is not None and ranks["rank_group"][ranks["metric"].isin(metrics)].notna().any()


def main_target(stops: pd.DataFrame) -> float:
    targets = stops["target"].unique()
    return USUAL_TARGET if USUAL_TARGET in targets else float(targets.max())


def stopping_metrics(table: pd.DataFrame, target: float) -> list[str]:
    """The stopping costs to show beside other metrics: a rule that misses looks cheap."""
    known = table.loc[table["mean"].notna(), "metric"].unique()
    starts = tuple(STOPPING_COST + rule for rule in RELIABLE_RULES)
    return [name for name in known if name.startswith(starts) and name.endswith(f" {target:g}")]


def rule_labels(summary: pd.DataFrame) -> pd.Series:
    """Rules' names, marked where the result is better than a reviewer can expect."""
    labels = summary["rule"].astype(str)
    labels = labels.mask(
        summary["hindsight"] & ~labels.str.contains("hindsight"), labels + " (hindsight)"
    )
    return labels.mask(summary["n_in_sample"] > 0, labels + " (in sample)")
