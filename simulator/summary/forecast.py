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
    keys, judged = ["group", "method", "setup"], forecasts["share_screened"].between(*JUDGED)
    # Numbers stand for the names, as there may be millions of rows.
    jobs = forecasts.groupby([*keys, "review"], sort=False).ngroup()[judged]
    points = pd.DataFrame({"held": forecasts["held"][judged]})
    for name in ("left", "expected", "upper"):
        points[name] = (forecasts[name] / forecasts["n_relevant"])[judged]
    excess = (points.pop("upper") - points["left"]).to_numpy()
    names = plain(forecasts.loc[jobs.drop_duplicates().index, [*keys, "review"]])
    reviews = points.groupby(jobs, sort=False).mean().set_axis(names.index).join(names)
    reviews["rows"] = list(jobs.groupby(jobs, sort=False).indices.values())
    table = (
        with_overall(reviews)
        .groupby(keys, sort=False)
        .agg(
            bound_held=("held", "mean"),
            median_excess=("rows", lambda rows: np.median(excess[np.concatenate(list(rows))])),
            share_left=("left", "mean"),
            share_expected=("expected", "mean"),
            n_reviews=("held", "size"),
        )
    )
    return table.reset_index()
