"""The rules that every summary follows: each review counts once, and a blank stays blank."""

from collections.abc import Sequence

import pandas as pd

from screensim.simulator.review import GROUPS

OVERALL = "all"


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with categorical columns as text, so that grouping invents no empty cells."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))


def shared_seeds(table: pd.DataFrame, n_setups: int) -> pd.DataFrame:
    """The rows of the seeds that every setup has, for each review.

    A seed fixes the start and the folds, so setups differ on other seeds by luck as well.
    """
    setups = table.groupby(["review", "seed"])["setup"].transform("nunique")
    return table[setups == n_setups]


def strict_mean(table: pd.DataFrame, keys: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """Means that are blank if any value is: the values left over are the easy cases."""
    values = table[list(columns)].astype(float)
    grouped = values.groupby([table[key] for key in keys], sort=False, dropna=False)
    return grouped.mean().where(grouped.count().eq(grouped.size(), axis=0))


def in_group_order(table: pd.DataFrame) -> pd.DataFrame:
    place = {group: i for i, group in enumerate((*GROUPS, OVERALL))}
    return table.sort_values(
        "group", key=lambda groups: groups.map(place), kind="stable", ignore_index=True
    )


def with_overall(table: pd.DataFrame) -> pd.DataFrame:
    """Each row twice: under its prevalence group, and under the group of all reviews."""
    return in_group_order(pd.concat([table, table.assign(group=OVERALL)]))
