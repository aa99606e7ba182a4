"""95% t intervals of means across reviews."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from screensim.arrays import Floats
from screensim.metrics import metric


def margins(table: pd.DataFrame, keys: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """Half the width of each interval, from a row for each review. One review gives none."""
    values = table[list(columns)].astype(float)
    grouped = values.groupby([table[key] for key in keys], sort=False, dropna=False)
    return grouped.sem().mul(stdtrit(grouped.size() - 1, 0.975), axis=0)


def interval(
    means: pd.Series, margin: pd.Series, metrics: pd.Index, screeners: Floats | float = 1.0
) -> dict[str, pd.Series]:
    """The columns NAME_low and NAME_high, cut to the values that each row's metric can take."""
    codes, names = pd.factorize(metrics)
    lowest, highest = np.array([_possible(name) for name in names])[codes].T
    highest = np.where(names.str.startswith("cost")[codes], screeners, highest)
    return {
        f"{means.name}_low": np.maximum(means - margin, lowest),
        f"{means.name}_high": np.minimum(means + margin, highest),
    }


def n_screeners(means: pd.DataFrame) -> Floats:
    """For each row, the decisions that a screened record costs."""
    cost, screened = means.reindex(columns=["cost", "share_screened"]).to_numpy(float).T
    return np.fmax(np.ceil(cost / screened - 1e-9), 1)


def _possible(name: str) -> tuple[float, float]:
    lowest = -0.05 if name == "wss_95" else -1 if name.startswith(("erf", "insights_wss")) else 0
    return lowest, np.inf if metric(name).unit == "count" else 1
