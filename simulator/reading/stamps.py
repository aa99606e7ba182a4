"""Columns that say when each record was screened: positions or times."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from screensim.arrays import Flags, Floats
from screensim.errors import ScreensimError

FASTEST = 1.0  # Seconds for a decision. Nobody reads titles faster.
DAY = 86_400
SCORES = re.compile(r"scor(e|ing)|prob(a|s?\b|s?_)|confidence|similarity|relevanc|rating|stars")


def read_stamps(cells: pd.Series) -> tuple[Floats, bool]:
    """A number for each cell, NaN if it has none, and whether they are times, in seconds."""
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    given = numbers[np.isfinite(numbers)]
    if not len(given):
        return _read_times(cells), True
    for unit in (1, 1e3):  # Unix times from 2001 on, in seconds or milliseconds.
        if 1e9 <= given.min() / unit <= given.max() / unit < 4e9:
            return numbers / unit, True
    if 36_526 < given.min() <= given.max() < 73_000 and (given % 1).any():
        return np.round(numbers * DAY), True  # A spreadsheet's days, from 2000 on.
    return numbers, False


def _read_times(cells: pd.Series) -> Floats:
    """ISO times, or a spreadsheet's own style if it cannot matter whether the day comes first."""

    def seconds(style: str) -> pd.Series:
        times = pd.to_datetime(cells, errors="coerce", format=style, utc=True)
        return (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()

    iso, filled = seconds("ISO8601"), cells[cells != ""]
    if iso.notna().any() or filled.empty:
        return iso.to_numpy()
    with warnings.catch_warnings(action="ignore"):
        styles = [guess_datetime_format(filled.iloc[0], dayfirst=first) for first in (True, False)]
    readings = [one for one in map(seconds, filter(None, styles)) if one.count() == len(filled)]
    agree = readings and readings[0].rank().equals(readings[-1].rank())
    return (readings[0] if agree else iso).to_numpy()


def refuse_scores(column: str, positions: Floats, relevant: Flags) -> None:
    """Raise if these numbers look like scores, which put the best record last."""
    ranks, n, k = pd.Series(positions).rank().to_numpy(), len(positions), int(relevant.sum())
    lateness = ranks[relevant].sum() - k * (n + 1) / 2
    spread = np.sqrt(k * (n - k) / max(n - 1, 1) * ranks.var())  # Of that, in a random order.
    if SCORES.search(column.lower()):
        sign = "its name says so"
    elif (positions % 1).any() and not np.array_equal(positions, ranks):  # Ties share a half.
        sign = "it has fractions"
    elif lateness > 3 * spread + 0.5:
        sign = "the relevant records have the highest numbers"
    else:
        return
    raise ScreensimError(
        f"column {column!r} holds scores, not positions: {sign}. An order needs times, or whole"
        " numbers that rise from the first record screened."
    )


def hasty(seconds: Floats, screeners: pd.Series) -> Flags:
    """The decisions that one screener stamped faster than anyone reads, as an import does."""
    tick = next((tick for tick in (DAY, 3600, 60, 1) if not (seconds % tick).any()), 0)
    found = np.zeros(len(seconds), bool)
    for own in screeners.groupby(screeners.to_numpy()).indices.values():
        rising = own[np.argsort(seconds[own], kind="stable")]
        found[rising] = _in_bursts(seconds[rising], tick)
    return found


def _in_bursts(seconds: Floats, tick: int) -> Flags:
    """A coarse clock shows haste only over many decisions, so runs of every scale are tried."""
    edges = np.zeros(len(seconds) + 1, np.int64)
    for steps in 2 ** np.arange((len(seconds) - 1).bit_length()):
        starts = np.flatnonzero(seconds[steps:] - seconds[:-steps] + tick < steps * FASTEST)
        edges[starts] += 1
        edges[starts + steps + 1] -= 1
    gaps = np.diff(seconds, prepend=-np.inf, append=np.inf)
    crowded = np.minimum(gaps[:-1], gaps[1:]) <= max(tick, FASTEST)  # Not just near a burst.
    return (np.cumsum(edges)[:-1] > 0) & crowded
