"""The number that a built-in rule's answer turns on, for a reviewer to report."""

from typing import NamedTuple

import numpy as np

from screensim.strategies.progress import Progress
from screensim.strategies.stopping.checks import Condition
from screensim.strategies.stopping.conditions import Kind, lead, slope_ratio
from screensim.strategies.stopping.left import finds_so_far, risk
from screensim.strategies.stopping.model_sums import estimated_recall
from screensim.strategies.stopping.urn import (
    biased_p,
    fewest_missing,
    hypergeometric_p,
    log_factorials,
)


class Statistic(NamedTuple):
    name: str
    value: float
    needs: str  # How the value must compare with the threshold for the condition to hold.
    threshold: float


def statistic(condition: Condition, progress: Progress, n: int) -> Statistic | None:
    """What `conditions.holds` compares after the n records screened so far."""
    kind, values, marked = condition
    found_at, found, n_start = progress.found_at, int(progress.n_found[n]), progress.n_start
    size = len(progress.order)
    run = n - max(int(found_at[found]), n_start)
    if kind in (Kind.HYPERGEOMETRIC, Kind.RUN_BOUND, Kind.RISK):
        missing, level = fewest_missing(found, float(values[0]), float(values[1])), values[2]
    match kind:
        case Kind.EFFORT:
            return Statistic("records screened", n, "at least", values[0] + values[1] * found)
        case Kind.FOUND:
            return Statistic("relevant records", found, "at least", values[0])
        case Kind.RUN:
            return Statistic("irrelevant in a row", run, "at least", values[0])
        case Kind.HYPERGEOMETRIC:
            urn = (found_at, found, n, n_start, size - n, missing)
            if values[3] != 1:
                return Statistic("p-value", biased_p(*urn, float(values[3])), "under", level)
            p = hypergeometric_p(*urn, log_factorials(size), 1.0)
            return Statistic("p-value", p, "under", level)
        case Kind.RUN_BOUND:
            left = (size - n) / (size - n + run)
            bound = 0.0 if missing > size - n else min(left**missing / (1 - left), 1) if run else 1
            return Statistic("bound on the risk", bound, "at most", level)
        case Kind.LEAD:
            return Statistic("lead", lead(found_at, found, n, size, values[0]), "over", values[1])
        case Kind.RISK:
            finds = finds_so_far(found_at, found, n, n_start, size)
            score = risk(np.array(values[3:], float), finds, missing)
            return Statistic("risk score", score, "under", level)
        case Kind.PASSED if marked is not None:
            passed = int(marked[progress.order[:n]].sum())
            return Statistic("sampled relevant records passed", passed, "at least", values[0])
        case Kind.BATCH_PRECISION if n >= values[0] * values[1]:
            batch, batches = int(values[0]), int(values[1])
            counts = np.diff(progress.n_found[: n + 1 : batch])[-batches:]
            return Statistic("precision", float(counts.max() / batch), "at most", values[2])
        case Kind.KNEE:
            least = values[0] - min(found, values[1])
            return Statistic("slope ratio", slope_ratio(found_at, found, n), "at least", least)
        case Kind.QUANT if progress.model_sums[n, 1] >= 0:
            recall = estimated_recall(progress.model_sums[n], float(values[1]))
            return Statistic("estimated recall", recall, "at least", values[0])
    return None
