"""How many relevant records are left: a negative binomial regression on where the finds came.

Positions count from the origin: the end of the start, or the first find if that is later, since
no model ranks the records before it has one.
"""

import math
from typing import NamedTuple

from screensim.arrays import Floats, Ints
from screensim.strategies.jit import lean_kernel

N_COEFFICIENTS = 8
EARLIEST = 0.05  # The share of the records after the origin that must have been screened.


class Finds(NamedTuple):
    """Where the finds came, counted from the origin."""

    found: int  # Those up to the origin included.
    drawn: int
    recent: float  # The sum of their (position / screened)², so each fades as it recedes.
    screened: int
    unscreened: int


@lean_kernel
def finds_so_far(found_at: Ints, found: int, n: int, n_start: int, n_records: int) -> Finds:
    origin = max(n_start, found_at[1]) if found else n
    squares = drawn = 0
    for k in range(1, found + 1):
        position = max(found_at[k] - origin, 0)
        squares += position * position
        drawn += position > 0
    return Finds(found, drawn, squares / max(n - origin, 1) ** 2, n - origin, n_records - n)


@lean_kernel
def is_too_early(finds: Finds) -> bool:
    return finds.screened < EARLIEST * (finds.screened + finds.unscreened)


@lean_kernel
def predictors(finds: Finds) -> tuple[float, float, float, float, float]:
    """The terms of the log mean. The first is also the one term of the log shape."""
    return (
        math.log(finds.recent + 0.1),
        math.log(finds.drawn + 1),
        math.log(finds.found),
        math.log(math.log1p(finds.unscreened / finds.screened)),
        finds.recent / (finds.drawn + 10),  # Nears a third if many finds have not thinned out.
    )


@lean_kernel
def mean_and_shape(coefficients: Floats, finds: Finds) -> tuple[float, float]:
    terms = predictors(finds)
    log_mean = coefficients[0]
    for k in range(len(terms)):
        log_mean += coefficients[k + 1] * terms[k]
    return math.exp(log_mean), math.exp(coefficients[6] + coefficients[7] * terms[0])


@lean_kernel
def tail(mean: float, shape: float, highest: int, enough: float) -> tuple[int, float]:
    """The first count, up to `highest`, that is exceeded with a chance of at most `enough`.

    Also that chance.
    """
    odds = mean / (mean + shape)
    count, log_chance = 0, shape * math.log1p(-odds)  # In logs, as the first can underflow.
    above = 1 - math.exp(log_chance)
    while count < highest and above > enough:
        log_chance += math.log(odds * (shape + count) / (count + 1))
        above -= math.exp(log_chance)
        count += 1
    return count, max(above, 1e-12)  # Rounding hides anything smaller.


@lean_kernel
def risk(coefficients: Floats, finds: Finds, missing: int) -> float:
    """The calibrated rule's score, from 0 to 1. It falls until the next find.

    It is the model's chance that `missing` or more are left, discounted by screening's lead over
    the finds. The chance alone is too bold in large reviews, and the lead alone in small ones.
    """
    if missing > finds.unscreened:
        return 0.0
    if is_too_early(finds):
        return 1.0
    mean, shape = mean_and_shape(coefficients, finds)
    chance = tail(mean, shape, missing - 1, 0.0)[1]
    share = finds.screened / (finds.screened + finds.unscreened)
    spread = share * math.sqrt((finds.recent + 0.1) / (finds.drawn + 1))
    return min(chance / (share / spread**0.7) ** 8, 1.0)
