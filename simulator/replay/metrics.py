"""An order's metrics, as functions of where its relevant records came.

`found_at` holds their positions, from 1. A metric that needs a record which was never found is
NaN, so that a replay cannot look better for having ended early, or for a screener's mistake.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from screensim.arrays import Ints, Labels
from screensim.metrics import INSIGHTS_SHARES, RECALL_SHARES
from screensim.strategies.stopping.base import n_needed

if TYPE_CHECKING:
    from screensim.simulator.replay.run import Replay


def screened_to(found_at: Ints, n_relevant: int, recall: float) -> float:
    needed = n_needed(n_relevant, recall)
    return float(found_at[needed - 1]) if needed <= len(found_at) else math.nan


def wss(found_at: Ints, n_records: int, n_relevant: int, recall: float) -> float:
    """Work saved over sampling."""
    return recall - screened_to(found_at, n_relevant, recall) / n_records


def average_time_to_discovery(found_at: Ints, n_relevant: int) -> float:
    return float(found_at.mean()) if len(found_at) == n_relevant else math.nan


def loss(found_at: Ints, n_records: int, n_relevant: int) -> float:
    """ASReview's loss, which is 1 - ROC AUC."""
    if n_records == n_relevant:
        return math.nan
    delay = average_time_to_discovery(found_at, n_relevant) - (n_relevant + 1) / 2
    return delay / (n_records - n_relevant)


def tnr(found_at: Ints, shown_at: Ints, n_records: int, n_relevant: int, recall: float) -> float:
    """The share of the irrelevant records still unread when `recall` is reached."""
    n = screened_to(found_at, n_relevant, recall)
    return 1 - (n - int(shown_at.searchsorted(n, "right"))) / (n_records - n_relevant)


def recall_after(found_at: Ints, n_relevant: int, n: int, n_known: int) -> float:
    return int(found_at.searchsorted(n, "right")) / n_relevant if n <= n_known else math.nan


def insights_metrics(
    found_at: Ints, n_records: int, n_relevant: int, n_known: int
) -> dict[str, float]:
    """As ASReview Insights defines them, on an order without its start records.

    Its random order is a straight line from the first record to the last, rounded to whole records.
    """
    by_chance = np.linspace(0, n_relevant, n_records).round()

    def work_saved(percent: int) -> float:
        k = percent * n_relevant // 100 or n_relevant
        if k > len(found_at):
            return math.nan
        return float(by_chance.searchsorted(k) + 1 - found_at[k - 1]) / n_records

    def recall(percent: int) -> float:
        return recall_after(found_at, n_relevant, percent * n_records // 100, n_known)

    return {
        "erf_10": recall(10) - float(by_chance[max(n_records // 10 - 1, 0)]) / n_relevant,
        **{f"insights_wss_{percent}": work_saved(percent) for percent in (95, 100)},
        **{f"insights_recall_at_{percent}": recall(percent) for percent in INSIGHTS_SHARES},
    }


def order_metrics(
    labels: Labels,
    answers: Labels,
    n_start: int,
    n_records: int,
    n_relevant: int,
    screeners: int = 1,
) -> dict[str, float]:
    """From the true labels and the screeners' answers, both in screening order.

    Recall counts the relevant records that were included. `loss` and `atd` judge the order alone,
    so they count those that were shown and, as in ASReview, leave the start records out.
    """
    shown_at, found_at = np.flatnonzero(labels) + 1, np.flatnonzero(labels & answers) + 1
    n_screened = len(labels)
    n_known = n_records if len(shown_at) == n_relevant else n_screened
    n_given = int(shown_at.searchsorted(n_start, "right"))
    n_left = n_relevant - n_given
    shown_later, found_later = shown_at[n_given:] - n_start, found_at[n_given:] - n_start
    at_95 = screened_to(found_at, n_relevant, 0.95) / n_records
    return {
        "n_records": n_records,
        "n_relevant": n_relevant,
        "n_screened": n_screened,
        "n_missed": n_relevant - len(shown_at),
        "n_wrongly_excluded": len(shown_at) - len(found_at),
        "share_screened": n_screened / n_records,
        "cost": screeners * n_screened / n_records,
        "cost_at_95": screeners * at_95,
        "screened_at_95": at_95,
        "screened_at_95_shown": screened_to(shown_at, n_relevant, 0.95) / n_records,
        "screened_at_100": screened_to(found_at, n_relevant, 1) / n_records,
        "wss_95": wss(found_at, n_records, n_relevant, 0.95),
        "wss_100": wss(found_at, n_records, n_relevant, 1),
        "tnr_95": tnr(found_at, shown_at, n_records, n_relevant, 0.95),
        **{
            f"recall_at_{p}": recall_after(found_at, n_relevant, p * n_records // 100, n_known)
            for p in RECALL_SHARES
        },
        "recall_at_end": len(found_at) / n_relevant,
        "recall_shown": len(shown_at) / n_relevant,
        "atd": average_time_to_discovery(shown_later, n_left),
        "loss": loss(shown_later, n_records - n_start, n_left),
        **insights_metrics(found_later, n_records - n_start, n_left, n_known - n_start),
    }


def run_metrics(replay: Replay, screeners: int = 1) -> dict[str, float]:
    """A row of runs.csv."""
    labels, progress = replay.labels, replay.progress
    n_records, n_relevant = len(replay.all_labels), int(np.count_nonzero(replay.all_labels))
    answers = progress.labels[: len(labels)]
    row = order_metrics(labels, answers, progress.n_start, n_records, n_relevant, screeners)
    batch_end = math.nan
    if row["recall_at_end"] == 1:
        batch_end = replay.batch_ends[replay.batch_ends.searchsorted(labels.nonzero()[0][-1] + 1)]
    return row | {
        "screened_at_100_batch": batch_end / n_records,
        "n_flagged": int(np.count_nonzero(replay.flagged)),
        "unconverged_fits": replay.unconverged_fits,
        "seconds": replay.seconds,
    }
