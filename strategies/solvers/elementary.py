"""Functions in single precision, for loops that a call to `exp` or `log` would keep scalar."""

import math

import numpy as np

from screensim.strategies.jit import inline_kernel

_TWO_TO_THE = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(6, -1, -1))
_LARGEST_POWER = np.float32(60)
_ATANH = tuple(np.float32(2 / k) for k in (9, 7, 5, 3, 1))
_ROOT_HALF = int(np.float32(math.sqrt(0.5)).view(np.int32))


@inline_kernel
def chance_of_error(margin: np.float32) -> np.float32:
    """σ(−margin)."""
    power = margin * np.float32(1 / math.log(2))
    power = power if power < _LARGEST_POWER else _LARGEST_POWER
    power = power if power > -_LARGEST_POWER else -_LARGEST_POWER
    whole = np.rint(power)
    series = np.float32(0)
    for factor in _TWO_TO_THE:
        series = series * (power - whole) + factor
    two_to_whole = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return np.float32(1) / (np.float32(1) + series * two_to_whole)


@inline_kernel
def log_one_plus(x: np.float32) -> np.float32:
    """log(1 + x), for x from 0 up."""
    whole = (np.float32(np.float32(1) + x).view(np.int32) - _ROOT_HALF) >> 23
    unit = np.int32((whole + 127) << 23).view(np.float32)
    ratio = (x + (np.float32(1) - unit)) / (x + (np.float32(1) + unit))
    series = np.float32(0)
    for factor in _ATANH:
        series = series * (ratio * ratio) + factor
    return series * ratio + np.float32(np.int32(whole)) * np.float32(math.log(2))
