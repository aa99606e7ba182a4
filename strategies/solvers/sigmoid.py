"""The logistic function, as the solver of logistic regression needs it."""

import math

import numpy as np

from screensim.strategies.jit import inline_kernel

_TAYLOR = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(6, -1, -1))
_LARGEST_POWER = np.float32(60)


@inline_kernel
def chance_of_error(margin: np.float32) -> np.float32:
    """σ(−margin), in single precision. A loop that called `exp` would not be vectorised."""
    power = margin * np.float32(1 / math.log(2))
    power = power if power < _LARGEST_POWER else _LARGEST_POWER
    power = power if power > -_LARGEST_POWER else -_LARGEST_POWER
    whole = np.rint(power)
    series = np.float32(0)
    for factor in _TAYLOR:
        series = series * (power - whole) + factor
    two_to_whole = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return np.float32(1) / (np.float32(1) + series * two_to_whole)


@inline_kernel
def solve_coefficient(size: float, margin: float, curvature: float, cost: float) -> float:
    """The α with α = cost·σ(−margin − curvature·(α − size))."""
    rest = margin - curvature * size
    # The equation bends at a margin of 0, and Newton's method is safe on the root's side of that.
    side = 1.0 if rest + curvature * cost / 2 > 0 else -1.0
    for _ in range(100):
        margin = side * max(side * margin, 0.0)
        chance = 1 / (1 + math.exp(margin))
        slope = cost * chance * (1 - chance)
        step = (rest + curvature * cost * chance - margin) / (1 + curvature * slope)
        margin, size = margin + step, cost * chance - slope * step
        if abs(step) < 1e-2:
            break
    return size
