"""What a stop has found and cost."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from screensim.arrays import Ints, Labels


class Finds(NamedTuple):
    """Where in an order, from 1, its relevant records came."""

    shown_at: Ints
    found_at: Ints  # Those that were included.
    n_records: int
    n_relevant: int
    screeners: int = 1

    @classmethod
    def of(cls, labels: Labels, answers: Labels, n_records: int, n_relevant: int) -> Finds:
        """From the true labels and the screeners' answers, both in screening order."""
        shown_at = np.flatnonzero(labels) + 1
        return cls(shown_at, shown_at[answers[shown_at - 1] == 1], n_records, n_relevant)

    def ideal_stop(self, needed: int) -> float:
        return int(self.found_at[needed - 1]) if 0 < needed <= len(self.found_at) else math.nan

    def measure(self, n: int, needed: int, sampled: Labels | Sequence[int] = ()) -> dict[str, Any]:
        """Of a stop after n records. `sampled` has the labels of those that a sample adds."""
        n_records, n_relevant = self.n_records, self.n_relevant or math.nan
        extra = int(np.count_nonzero(sampled)) if len(sampled) else 0
        shown, found = (int(at.searchsorted(n, "right")) + extra for at in self[:2])
        stop, ideal = min(n + len(sampled), n_records), self.ideal_stop(needed)
        cost = self.screeners * stop / n_records
        loss_r, loss_e = (1 - found / n_relevant) ** 2, (100 * cost / (n_relevant + 100)) ** 2
        return {
            "stopped_at": stop,
            "recall": found / n_relevant,
            "recall_shown": shown / n_relevant,
            "cost": cost,
            "share_screened": stop / n_records,
            "on_target": found >= needed,
            "n_found": found,
            "overshoot": (stop - ideal) / n_records,
            "excess_cost": (stop - ideal) / (n_records - ideal) if ideal < n_records else math.nan,
            "loss_r": loss_r,
            "loss_e": loss_e,
            "loss_er": loss_r + loss_e,
        }
