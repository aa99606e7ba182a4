"""Curves on one grid of shares screened, averaged over seeds and then over reviews."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from screensim import metrics
from screensim.arrays import Floats, Ints
from screensim.simulator.replay.curves import STEPS, grid
from screensim.simulator.summary.averaging import in_group_order, strict_mean
from screensim.simulator.summary.intervals import interval, margins

CURVES = list(metrics.CURVES)  # The two recalls come first.
BAND = ["recall_min", "recall_max"]


class _Tally:
    """Of the curves of one review and setup."""

    def __init__(self, counts: Ints) -> None:
        self.counts, self.n, self.sums = counts, 0, np.zeros((len(counts), len(CURVES)))
        self.low, self.high = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)

    def add(self, sampled: Floats) -> None:
        self.low = np.minimum(self.low, sampled[:, :, 0].min(axis=0))
        self.high = np.maximum(self.high, sampled[:, :, 0].max(axis=0))
        sampled[0] += self.sums  # So the sum is the same wherever the pieces are cut.
        self.sums, self.n = sampled.sum(axis=0), self.n + len(sampled)


def review_curves(pieces: Iterable[pd.DataFrame], runs: pd.DataFrame) -> pd.DataFrame:
    """Each review's mean over seeds, with the recall of its lowest and highest seed."""
    jobs, steps = runs.drop_duplicates(["review", "setup"]), np.arange(STEPS + 1)
    tallies = {
        (review, setup): _Tally(grid(n_records))
        for review, setup, n_records in jobs[["review", "setup", "n_records"]].to_numpy()
    }
    for curves in pieces:
        seeds, screened = curves["seed"].to_numpy(), curves["n_screened"].to_numpy()
        values = curves.reindex(columns=CURVES).to_numpy(float)
        for job, rows in curves.groupby(["review", "setup"], sort=False).indices.items():
            tally = tallies[job]
            tally.add(_sample(seeds[rows], screened[rows], values[rows], tally.counts))
    blocks = [np.column_stack([one.sums / one.n, one.low, one.high]) for one in tallies.values()]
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
