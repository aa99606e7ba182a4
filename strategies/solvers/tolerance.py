"""How nearly a replay's fit must meet the optimum's conditions.

An early pick decides what a replay learns next, and a late one little, so the tolerance grows with
the labels. And a rough fit picks the right record when that one leads the others by far.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Index, Signs
from screensim.strategies.jit import inline_kernel, lean_kernel

_PER_LABEL = 1e-6
_MANY_LABELS = 1500  # From here on, it grows with the square of their number.
_PER_LEAD = 3.0
_MOST_SLACK = 10.0  # The most that a lead multiplies it by.
_FEW_FINDS = (10.0, 50.0)  # By class. With more relevant labels, each pick matters less.
_NO_KEY = np.iinfo(np.int32).min


class Tolerance(NamedTuple):
    """The limits of the KKT violation that is allowed."""

    least: float
    most: tuple[float, float]  # For irrelevant and relevant records.


STUDY_TOLERANCE = Tolerance(1e-5, (0.03, 0.01))


def fixed_tolerance(tol: float) -> Tolerance:
    return Tolerance(float(tol), (float(tol), float(tol)))


@inline_kernel
def allowed(tolerance: Tolerance, sizes: Floats, side: Index, lead: float) -> float:
    """The violation allowed in one class. `sizes` has the number of labels in each."""
    n_labels = sizes[0] + sizes[1]
    grown = _PER_LABEL * n_labels * max(n_labels / _MANY_LABELS, 1.0)
    eased = min(max(_PER_LEAD * lead, grown), _MOST_SLACK * grown)
    eased *= max(sizes[1] / _FEW_FINDS[side], 1.0)
    return float(min(max(eased, tolerance.least), tolerance.most[side]))


@lean_kernel
def lead_of(signs: Signs, scores: Floats32) -> float:
    """How far the best unlabelled record is ahead of the next that is not tied with it."""
    bits = scores.view(np.int32)  # A maximum of integers is vectorised, and one of floats is not.
    best = second = none = np.int32(_NO_KEY)
    for record in range(len(bits)):
        key = _ordered(bits[record])
        best = max(best, key if signs[record] == 0 else none)
    for record in range(len(bits)):
        key = _ordered(bits[record])
        second = max(second, key if (signs[record] == 0) & (key < best) else none)
    if second == none:
        return 0.0
    high, low = np.int32(_ordered(best)), np.int32(_ordered(second))
    return float(high.view(np.float32) - low.view(np.float32))


@inline_kernel
def _ordered(bits: np.int32) -> np.int32:
    """From a float's bits to an integer that sorts as it does, or back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
