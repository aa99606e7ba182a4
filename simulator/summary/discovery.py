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
    is_wanted = np.zeros(np.max([records.max(initial=0), *map(np.max, orders)]) + 1, np.bool_)
    is_wanted[records] = True
    total, shares, n_counted, n_never = np.zeros((4, len(records)))
    low, high = np.full(len(records), np.inf), np.full(len(records), -np.inf)
    for order, n_start in zip(orders, n_starts, strict=True):
        (places,), times = is_wanted[order].nonzero(), np.full(len(records), np.inf)
        times[records.searchsorted(order[places])] = places + 1 - n_start
        counted = times > 0
        np.add(total, times, total, where=counted)
        np.add(shares, times / (n_records - n_start), shares, where=counted)
        np.minimum(low, times, out=low, where=counted)
        np.maximum(high, times, out=high, where=counted)
        n_counted += counted
        n_never += np.isinf(times)
    with np.errstate(invalid="ignore"):
        values = np.array([total / n_counted, low, high, shares / n_counted])
    values[~np.isfinite(values)] = np.nan
    counts = [n_counted.astype(np.int64), n_never.astype(np.int64)]
    return dict(zip(COLUMNS, [*values, *counts], strict=True))
