"""The rules that every summary follows: each review counts once, and a blank stays blank."""

from collections.abc import Collection, Sequence

import pandas as pd

from screensim.arrays import Flags
from screensim.simulator.review import GROUPS

OVERALL = "all"


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with categorical columns as text, so that grouping invents no empty cells."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))


def among(names: pd.Series, wanted: Collection[str]) -> Flags:
    """As `isin`, which converts the wanted names one by one, and is slow for hundreds."""
    own = wanted if isinstance(wanted, pd.Series) else list(wanted)
    return pd.Index(own).unique().get_indexer(pd.Index(names)) >= 0


def rows_where(table: pd.DataFrame, keep: Flags) -> pd.DataFrame:
    return table if keep.all() else table[keep]


def asked_seeds(table: pd.DataFrame) -> pd.Series:
    """The seed that each row is compared on: blank for an order made elsewhere, which fits any.

    The replays from each relevant record are together one seed, and only once all are there.
    """
    seeds = table["seed"].astype(float)
    if "repeat" in table:
        size = table.groupby(["review", "setup", "repeat"])["seed"].transform("size")
        unshared = -1.0 - pd.factorize(table["setup"])[0]
        seeds = seeds.mask(
            size.notna(), table["repeat"].where(size == table["n_relevant"], unshared)
        )
    return seeds.mask(table["order_from"].notna()) if "order_from" in table else seeds


def shared_seeds(table: pd.DataFrame, n_setups: int) -> pd.DataFrame:
    """The rows of the seeds that every setup has, for each review.

    A seed fixes the start and the folds, so setups differ on other seeds by luck as well.
    """
    seeds = asked_seeds(table)
    setups = table.groupby(["review", seeds])["setup"].transform("nunique")
    table = table[seeds.isna() | (setups == table.loc[seeds.notna(), "setup"].nunique())]
    return table[table.groupby("review")["setup"].transform("nunique") == n_setups]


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
