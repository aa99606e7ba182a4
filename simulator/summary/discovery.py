"""Each relevant record's time to discovery."""

from collections.abc import Sequence

import numpy as np

from screensim.arrays import Floats, Ints, Ints32

COLUMNS = [
    *("time_to_discovery", "time_to_discovery_min", "time_to_discovery_max"),
    *("share_to_discovery", "n_replays", "n_never_shown"),
]


def discovery_times(
    records: Ints, orders: Sequence[Ints32], n_starts: Sequence[int], n_records: int
) -> dict[str, Floats | Ints]:
    """For each of `records`, which rise, over the replays that did not start from it.

    The mean is blank if one of those never showed it, as the other replays are the easy ones.
    """
    times = np.full((len(orders), len(records)), np.inf)
    for own, order, n_start in zip(times, orders, n_starts, strict=True):
        (places,) = np.isin(order, records, kind="table").nonzero()
        own[records.searchsorted(order[places])] = places + 1 - n_start
    counted = times > 0
    shares = times / (n_records - np.array(n_starts))[:, None]
    with np.errstate(invalid="ignore"):
        values = [
            times.sum(axis=0, where=counted) / counted.sum(axis=0),
            times.min(axis=0, where=counted, initial=np.inf),
            times.max(axis=0, where=counted, initial=-np.inf),
            shares.sum(axis=0, where=counted) / counted.sum(axis=0),
        ]
    values = [np.where(np.isfinite(one), one, np.nan) for one in values]
    counts = [counted.sum(axis=0), np.isinf(times).sum(axis=0)]
    return dict(zip(COLUMNS, [*values, *counts], strict=True))
