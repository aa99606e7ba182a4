"""Tests that treat the latest records as draws from an urn of the records unscreened before them.

Callaghan and Müller-Hansen, Systematic Reviews 2020;9:273. Of the windows that hold k relevant
records the longest has the smallest p, so only those that start just after a find are tried.
"""

import math
from functools import lru_cache

import numpy as np

from screensim.arrays import Floats, Ints
from screensim.strategies.jit import inner_kernel, kernel, lean_kernel


@lru_cache(maxsize=4)
def log_factorials(largest: int) -> Floats:
    return np.array([math.lgamma(count + 1) for count in range(largest + 1)])


@lean_kernel
def fewest_missing(found: int, numerator: float, denominator: float) -> int:
    """The fewest unfound relevant records that put recall below numerator / denominator."""
    return found * int(denominator) // int(numerator) + 1 - found


@lean_kernel
def hypergeometric_p(
    found_at: Ints,
    found: int,
    n: int,
    n_start: int,
    unscreened: int,
    missing: int,
    log_factorial: Floats,
    ceiling: float,
) -> float:
    """The smallest p of any window, or `ceiling` if none is smaller. A low ceiling is quicker."""
    if missing > unscreened:
        return 0.0
    smallest = ceiling
    for k in range(found + 1):
        opens = max(found_at[found - k], n_start)
        draws, relevant = n - opens, missing + k
        # At or above its mean, a hypergeometric count has passed its median.
        if draws > 0 and (smallest > 0.5 or k * (unscreened + draws) < draws * relevant):
            smallest = min(smallest, _at_most(k, draws, missing, unscreened, log_factorial))
        if opens == n_start:
            break
    return smallest


@inner_kernel
def _at_most(k: int, draws: int, missing: int, unscreened: int, log_factorial: Floats) -> float:
    """P(X ≤ k) when the urn holds missing + k relevant records among unscreened + draws."""
    # The four cells of the table: drawn or left, by relevant or irrelevant.
    hit, miss, hit_left, miss_left = k, draws - k, missing, unscreened - missing
    term = math.exp(
        log_factorial[hit + hit_left]
        + log_factorial[miss + miss_left]
        + log_factorial[draws]
        + log_factorial[unscreened]
        - log_factorial[unscreened + draws]
        - log_factorial[hit]
        - log_factorial[miss]
        - log_factorial[hit_left]
        - log_factorial[miss_left]
    )
    # Sum the tail that leads away from the mean, whose terms only shrink.
    lower = hit * miss_left < miss * hit_left
    total = term if lower else 0.0
    if not lower:
        hit, miss, hit_left, miss_left = miss, hit, miss_left, hit_left
    while hit > 0 and miss_left > 0 and term > 1e-17 * total:
        miss, hit_left = miss + 1, hit_left + 1
        term *= (hit * miss_left) / (miss * hit_left)
        total += term
        hit, miss_left = hit - 1, miss_left - 1
    return total if lower else 1 - total


@kernel
def biased_p(
    found_at: Ints, found: int, n: int, n_start: int, unscreened: int, missing: int, odds: float
) -> float:
    """The same for Wallenius' urn, in which a relevant record has `odds` times the chance.

    Every window's urn is a state of one Markov chain, so a single recursion gives them all:
    chance[m] is the chance of drawing m irrelevant records before k + 1 relevant ones.
    """
    if missing > unscreened:
        return 0.0
    chance = np.empty(n - found + 1)
    for m in range(len(chance)):
        chance[m] = 1.0 if m == 0 else 0.0
    smallest = 1.0
    for k in range(found + 1):
        pull = odds * (missing + k)
        for m in range(1, len(chance)):
            irrelevant = unscreened - missing + m
            share = irrelevant / (irrelevant + pull)
            chance[m] = (1 - share) * chance[m] + share * chance[m - 1]
        opens = max(found_at[found - k], n_start)
        smallest = min(smallest, chance[n - opens - k])
        if opens == n_start:
            break
    return smallest
