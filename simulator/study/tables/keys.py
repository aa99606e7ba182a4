"""The tables that say what a study's setups and groups stand for."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from screensim.simulator.review import GROUPS

_SUMMARIES = (
    *("review_scores", "method_summary", "rank_groups", "paired_tests"),
    *("stop_summary", "forecast_summary", "group_curves"),
)


def with_keys(
    tables: Mapping[str, pd.DataFrame], keys: Iterable[str], cuts: Sequence[float]
) -> dict[str, pd.DataFrame]:
    """Adds `groups` and `setups`, and gives the summaries a column for each swept key."""
    results = [tables[name] for name in ("runs", "crossval") if len(tables[name])]
    if not results:
        return dict(tables)
    keys = list(dict.fromkeys(keys))
    setups = pd.concat([one.filter(keys).drop_duplicates("setup") for one in results])
    setups = setups.drop_duplicates("setup").set_index("setup")
    swept = setups.loc[:, setups.nunique(dropna=False) > 1]
    groups = {"group": GROUPS, "prevalence_from": [0, *cuts], "prevalence_to": [*cuts, 1]}
    added = {"groups": pd.DataFrame(groups), "setups": swept.reset_index()}
    for name in tables.keys() & _SUMMARIES:
        table = tables[name]
        added[name] = table.join(swept.drop(columns=table.columns, errors="ignore"), on="setup")
    return {**tables, **added}
