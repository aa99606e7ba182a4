"""A ranking's metrics, as functions of where its relevant records came.

`found_at` holds their positions, from 1. A metric that needs a record which was never screened
is NaN, so that a replay cannot look better for having ended early.
"""

import math

import numpy as np

from screensim.arrays import Ints
from screensim.simulator.replay.run import Replay
from screensim.strategies.stopping.base import n_needed

RECALL_SHARES = (5, 10, 25, 50)  # Per cent of the review.


def screened_to(found_at: Ints, n_relevant: int, recall: float) -> float:
    needed = n_needed(n_relevant, recall)
    return float(found_at[needed - 1]) if needed <= len(found_at) else math.nan


def wss(found_at: Ints, n_records: int, n_relevant: int, recall: float) -> float:
    """Work saved over sampling."""
    return recall - screened_to(found_at, n_relevant, recall) / n_records


def tnr(found_at: Ints, n_records: int, n_relevant: int, recall: float) -> float:
    """The share of the irrelevant records still unread when `recall` is reached."""
    wasted = screened_to(found_at, n_relevant, recall) - n_needed(n_relevant, recall)
    return 1 - wasted / (n_records - n_relevant)


def average_time_to_discovery(found_at: Ints, n_relevant: int) -> float:
    return float(found_at.mean()) if len(found_at) == n_relevant else math.nan


def loss(found_at: Ints, n_records: int, n_relevant: int) -> float:
    """ASReview's loss, which is 1 - ROC AUC."""
    if n_records == n_relevant:
        return math.nan
    delay = average_time_to_discovery(found_at, n_relevant) - (n_relevant + 1) / 2
    return delay / (n_records - n_relevant)


def run_metrics(replay: Replay) -> dict[str, float]:
    """A row of runs.csv. As in ASReview, `loss` and `atd` leave the start records out."""
    labels, n_start = replay.labels, replay.progress.n_start
    n_records, n_relevant = len(replay.all_labels), int(np.count_nonzero(replay.all_labels))
    found_at = np.flatnonzero(labels) + 1
    after_start = found_at[found_at > n_start] - n_start
    n_left = n_relevant - (len(found_at) - len(after_start))
    last = screened_to(found_at, n_relevant, 1)
    complete = len(found_at) == n_relevant
    batch_end = replay.batch_ends[np.searchsorted(replay.batch_ends, last)] if complete else last

    def recall_at(percent: int) -> float:
        n = percent * n_records // 100
        known = complete or n <= replay.n_screened
        return np.count_nonzero(found_at <= n) / n_relevant if known else math.nan

    return {
        "n_records": n_records,
        "n_relevant": n_relevant,
        "n_screened": replay.n_screened,
        "n_missed": n_relevant - len(found_at),
        "n_wrongly_excluded": int(np.count_nonzero(replay.progress.labels[found_at - 1] == 0)),
        "n_flagged": int(np.count_nonzero(replay.flagged)),
        "screened_at_95": screened_to(found_at, n_relevant, 0.95) / n_records,
        "screened_at_100": last / n_records,
        "screened_at_100_batch": batch_end / n_records,
        "wss_95": wss(found_at, n_records, n_relevant, 0.95),
        "wss_100": wss(found_at, n_records, n_relevant, 1),
        "tnr_95": tnr(found_at, n_records, n_relevant, 0.95),
        **{f"recall_at_{percent}": recall_at(percent) for percent in RECALL_SHARES},
        "atd": average_time_to_discovery(after_start, n_left),
        "loss": loss(after_start, n_records - n_start, n_left),
        "unconverged_fits": replay.unconverged_fits,
        "seconds": replay.seconds,
    }
