"""Conformal thresholds: how low the forecast's risk may fall before a stop is safe."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from screensim.arrays import Floats, Ints
from screensim.strategies.jit import lean_kernel
from screensim.strategies.stopping.base import as_fraction
from screensim.strategies.stopping.left import finds_so_far, risk
from screensim.strategies.stopping.urn import fewest_missing


def conformal_threshold(
    values: Floats, reviews: Sequence[Any] | np.ndarray, alpha: float, weights: Floats | None = None
) -> float:
    """The highest threshold at which (reviews under it + 1) / (reviews + 1) ≤ alpha.

    A review counts as the share of its values that are under, by `weights` if given, as seeds of
    one review are no stand-in for new reviews. It is rounded down to four digits.
    """
    review = np.unique(reviews, return_inverse=True)[1]
    weights = np.ones(len(values)) if weights is None else weights
    totals, rising = np.bincount(review, weights), np.argsort(values)
    under = np.cumsum((weights / totals[review])[rising])
    allowed = alpha * (len(totals) + 1) - 1 + 1e-9
    exact = float(values[rising[np.searchsorted(under, allowed, "right")]])
    if allowed < 0 or exact == 0:
        return 0.0
    scale = 10 ** (3 - math.floor(math.log10(exact)))
    return math.floor(exact * scale) / scale


def lowest_early_risk(
    coefficients: Floats, finds: Ints, met_at: int, n_start: int, n_records: int, target: float
) -> float:
    """The lowest risk before record `met_at` meets the target: any higher threshold stops early.

    `finds` are the positions, from 1, of the records that the screener took as relevant.
    """
    found_at = np.append(0, finds[finds < met_at]).astype(np.int64)
    return _lowest(coefficients, found_at, met_at, n_start, n_records, *as_fraction(target))


@lean_kernel
def _lowest(
    coefficients: Floats,
    found_at: Ints,
    met_at: int,
    n_start: int,
    n_records: int,
    numerator: int,
    denominator: int,
) -> float:
    lowest = 1.0
    for found in range(len(found_at)):
        n = (found_at[found + 1] if found + 1 < len(found_at) else met_at) - 1
        if n >= max(n_start, 1):
            missing = fewest_missing(found, numerator, denominator)
            finds = finds_so_far(found_at, found, n, n_start, n_records)
            lowest = min(lowest, risk(coefficients, finds, missing))
    return lowest
