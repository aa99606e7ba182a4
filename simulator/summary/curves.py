"""Curves on one grid of shares screened, averaged over seeds and then over reviews."""

import numpy as np
import pandas as pd

from screensim import metrics
from screensim.arrays import Floats, Ints
from screensim.simulator.replay.curves import STEPS, grid
from screensim.simulator.summary.averaging import in_group_order, strict_mean
from screensim.simulator.summary.intervals import interval, margins

CURVES = list(metrics.CURVES)  # The two recalls come first.
BAND = ["recall_min", "recall_max"]


def review_curves(curves: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Each review's mean over seeds, with the recall of its lowest and highest seed."""
    rows_of = curves.groupby(["review", "setup"], observed=True, sort=False).indices
    seeds, screened = curves["seed"].to_numpy(), curves["n_screened"].to_numpy()
    columns = [one.to_numpy() for _, one in curves.reindex(columns=CURVES).items()]
    jobs = runs.drop_duplicates(["review", "setup"])
    steps = np.arange(STEPS + 1)
    blocks = []
    for review, setup, n_records in jobs[["review", "setup", "n_records"]].to_numpy():
        rows = rows_of[review, setup]
        values = np.column_stack([column[rows] for column in columns])
        sampled = _sample(seeds[rows], screened[rows], values, grid(int(n_records)))
        recall = sampled[:, :, 0]
        blocks.append(np.column_stack([sampled.mean(axis=0), recall.min(0), recall.max(0)]))
    table = jobs[["review", "group", "method", "setup"]].iloc[
        np.repeat(np.arange(len(jobs)), len(steps))
    ]
    table = table.reset_index(drop=True).assign(share_screened=np.tile(steps / STEPS, len(jobs)))
    table[CURVES + BAND] = np.concatenate(blocks)
    return table


def _sample(seeds: Ints, screened: Ints, values: Floats, counts: Ints) -> Floats:
    """The values [seed, count, curve] at each seed's last point at or before each count.

    A line between points would credit relevant records before they were found. Outside a
    replay's points there is no model, so only recall is known: none before, no more after.
    """
    _, replay = np.unique(seeds, return_inverse=True)
    stride = int(counts[-1]) + 1
    keys = replay * stride + screened
    order = np.argsort(keys, kind="stable")
    keys, values = keys[order], values[order]

    offsets = np.arange(replay.max() + 1)[:, None] * stride
    latest = np.searchsorted(keys, offsets + counts, side="right") - 1
    first, last = np.searchsorted(keys, offsets), np.searchsorted(keys, offsets + stride) - 1
    sampled = values[latest].astype(float)
    before, after = latest < first, offsets + counts > keys[last]
    sampled[before | after, 2:] = np.nan
    sampled[before, :2] = 0
    return sampled


def group_curves(by_review: pd.DataFrame) -> pd.DataFrame:
    """The mean of `review_curves` in each prevalence group."""
    keys = ["group", "method", "setup", "share_screened"]
    table = strict_mean(by_review, keys, CURVES + BAND)
    table["n_reviews"] = by_review.groupby(keys, sort=False).size()
    for name, margin in margins(by_review, keys, CURVES).items():
        table = table.assign(**interval(table[name], margin, pd.Index([name])))
    return in_group_order(table.reset_index())
