"""The arithmetic of the built-in rules: whether one condition holds after n records.

Each is told how many relevant records were found, and takes every later record up to n as
irrelevant. So the same code looks back over a stored order and ahead of a review in progress.
"""

import math
from enum import IntEnum

from screensim.arrays import Flags, Floats, Ints
from screensim.strategies.jit import inner_kernel, lean_kernel
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.left import finds_so_far, risk
from screensim.strategies.stopping.model_sums import estimated_recall
from screensim.strategies.stopping.urn import biased_p, fewest_missing, hypergeometric_p


class Kind(IntEnum):
    """What a condition tests, and the values that it takes. A target is two: its fraction."""

    EFFORT = 0  # records, further records for each one found
    FOUND = 1  # relevant records
    RUN = 2  # irrelevant records in a row
    HYPERGEOMETRIC = 3  # target, alpha, odds
    RUN_BOUND = 4  # target, alpha
    LEAD = 5  # exponent, threshold
    RISK = 6  # target, threshold, the forecast's coefficients
    PASSED = 7  # how many of the marked records, 1 if only those included count
    # Those above stay true for as long as no relevant record arrives. Those below may not.
    BATCH_PRECISION = 8  # batch size, batches, precision
    KNEE = 9  # slope ratio, the found count up to which each lowers that ratio by one
    PRODUCT = 10  # records screened times relevant found
    QUANT = 11  # recall, standard deviations


@inner_kernel
def holds(
    kind: int,
    values: Floats,
    marked: Flags,
    log_factorial: Floats,
    progress: Progress,
    found: int,
    n: int,
) -> bool:
    found_at, n_start = progress.found_at, progress.n_start
    unscreened = len(progress.order) - n
    run = n - max(found_at[found], n_start)
    if kind == Kind.EFFORT:
        return n + 1e-9 >= values[0] + values[1] * found
    if kind == Kind.FOUND:
        return found >= values[0]
    if kind == Kind.RUN:
        return run >= values[0]
    if kind == Kind.HYPERGEOMETRIC:
        missing, alpha, odds = fewest_missing(found, values[0], values[1]), values[2], values[3]
        if odds != 1:
            return biased_p(found_at, found, n, n_start, unscreened, missing, odds) < alpha
        p = hypergeometric_p(found_at, found, n, n_start, unscreened, missing, log_factorial, alpha)
        return p < alpha
    if kind == Kind.RUN_BOUND:
        missing = fewest_missing(found, values[0], values[1])
        left = unscreened / max(unscreened + run, 1)
        return missing > unscreened or left ** float(missing) <= values[2] * (1 - left)
    if kind == Kind.LEAD:
        return lead(found_at, found, n, len(progress.order), values[0]) > values[1]
    if kind == Kind.RISK:
        finds = finds_so_far(found_at, found, n, n_start, len(progress.order))
        return risk(values[3:], finds, fewest_missing(found, values[0], values[1])) < values[2]
    if kind == Kind.PASSED:
        passed = 0
        for position in range(n):
            record = progress.order[position]
            passed += record >= 0 and marked[record] and progress.labels[position] >= values[1]
        return passed >= values[0]
    if kind == Kind.BATCH_PRECISION:
        size, batches = int(values[0]), int(values[1])
        for back in range(batches):
            end = (n // size - back) * size
            if end <= 0:
                return False
            after = found if end >= found_at[found] else progress.n_found[end]
            before = found if end - size >= found_at[found] else progress.n_found[end - size]
            if (after - before) / size > values[2]:
                return False
        return True
    if kind == Kind.KNEE:
        return slope_ratio(found_at, found, n) >= values[0] - min(found, values[1])
    if kind == Kind.PRODUCT:
        return n * found >= values[0]
    # The model is summarised at some refits only. The latest counts, from the third onwards.
    latest, rounds = 0, 0
    for position in range(min(n, len(progress.model_sums) - 1), -1, -1):
        if progress.model_sums[position, 1] >= 0:
            latest, rounds = max(latest, position), rounds + 1
            if rounds == 3:
                return estimated_recall(progress.model_sums[latest], values[1]) >= values[0]
    return False


@lean_kernel
def lead(found_at: Ints, found: int, n: int, n_records: int, exponent: float) -> float:
    """The share screened, over a power of the share at which the finds typically came.

    "Typically" is their root mean square, which late finds raise most. A tenth of a find is
    added at n, so that a few early finds cannot end the screening at once. Calibration files of
    format 1 hold thresholds for this.
    """
    if found == 0:
        return 0.0
    squares = 0
    for k in range(1, found + 1):
        squares += found_at[k] * found_at[k]
    spread = math.sqrt((squares + 0.1 * n * n) / found)
    return n / n_records / (spread / n_records) ** exponent


@lean_kernel
def slope_ratio(found_at: Ints, found: int, n: int) -> float:
    """The gain curve's slope before its knee over its slope after (Cormack and Grossman 2016)."""
    knee, height = 0, -n * found - 1
    for k in range(1, found + (found_at[found] < n)):
        if n * k - found_at[k] * found > height:
            knee, height = k, n * k - found_at[k] * found
    if knee == 0:
        return 0.0
    return knee * (n - found_at[knee]) / (found_at[knee] * (found - knee + 1))
