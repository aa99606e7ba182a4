"""The forecast of the relevant records left against the truth, and how often its bound held."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from screensim.simulator.summary.averaging import plain, with_overall

PERCENTS = np.arange(10, 100, 5)  # At 5% it is still too early.
JUDGED = (0.2, 0.8)
_ORDER = ["replay.answers", "replay.labels", "replay.n_start", "n_records", "n_relevant"]
STORED = ["seed", *_ORDER]
_KEYS = ["review", "group", "method", "setup", "seed", "n_relevant"]


def forecast_table(replays: pd.DataFrame, configs: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """A row at every 5% of each replay. `replays` has their keys and `STORED` columns."""
    from screensim.simulator.stopping.forecast import forecasts_at  # It loads Numba.

    replays = replays[replays["setup"].isin([name for name in configs if _is_whole(configs[name])])]
    if replays.empty:
        return pd.DataFrame()
    columns = []
    for answers, labels, n_start, n_records, n_relevant in replays[_ORDER].to_numpy():
        points = PERCENTS * n_records // 100
        _, expected, upper, _ = forecasts_at(answers.nonzero()[0] + 1, points, n_records, n_start)
        left = n_relevant - labels.nonzero()[0].searchsorted(points)
        columns.append((points, left, expected, upper))
    n_screened, left, expected, upper = map(np.concatenate, zip(*columns, strict=True))
    return (
        replays[_KEYS]
        .iloc[np.repeat(np.arange(len(replays)), len(PERCENTS))]
        .reset_index(drop=True)
        .assign(share_screened=np.tile(PERCENTS / 100, len(replays)), n_screened=n_screened)
        .assign(left=left, expected=expected, upper=upper, held=upper >= left)
    )


def _is_whole(config: Mapping[str, Any]) -> bool:
    """Whether the screener's labels are known past the replay's end, as all being irrelevant."""
    hides_alarms = config.get("false_alarm_rate") and config.get("until") != "end"
    return not (config.get("stop") or hides_alarms)


def summarise_forecasts(forecasts: pd.DataFrame) -> pd.DataFrame:
    """One row for each prevalence group (and all) and setup, from 20% to 80% screened."""
    points = plain(forecasts[forecasts["share_screened"].between(*JUDGED)])
    shares = {name: points[name] / points["n_relevant"] for name in ("left", "expected", "upper")}
    points = with_overall(points.assign(**shares, excess=shares["upper"] - shares["left"]))
    keys = ["group", "method", "setup"]
    reviews = points.groupby([*keys, "review"], sort=False)[["held", "left", "expected"]].mean()
    table = reviews.groupby(keys, sort=False).agg(
        bound_held=("held", "mean"),
        share_left=("left", "mean"),
        share_expected=("expected", "mean"),
        n_reviews=("held", "size"),
    )
    table.insert(1, "median_excess", points.groupby(keys)["excess"].median())
    return table.reset_index()
