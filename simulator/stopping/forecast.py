"""A forecast of the relevant records left, from the labels in screening order alone."""

import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from screensim.arrays import Flags, Floats, Ints, Labels
from screensim.errors import ScreensimError
from screensim.strategies.jit import kernel
from screensim.strategies.stopping.left import (
    Finds,
    finds_so_far,
    is_too_early,
    mean_and_shape,
    tail,
)
from screensim.strategies.stopping.shipped import Shipped, shipped


@dataclass(frozen=True)
class Forecast:
    """How many relevant records are left among the unscreened.

    Attributes
    ----------
    found : int
        The relevant records so far.
    expected : float
        The mean number left.
    upper : int
        A 95% upper bound on the number left.
    too_early : bool
        Nothing relevant was found, or under 5% is screened. `upper` is then every unscreened
        record, and `expected` takes the order to be random.
    """

    found: int
    expected: float
    upper: int
    too_early: bool

    @property
    def recall_bound(self) -> float:
        """A 95% lower bound on the recall so far."""
        return self.found / (self.found + self.upper) if self.upper else 1.0


def forecast(labels: Any, n_records: int, n_start: int = 0) -> Forecast:
    """Forecast the relevant records left in a review.

    Do not stop on it: its bound holds at a given point, not at the first that looks good.

    Parameters
    ----------
    labels : sequence of int
        1 or 0 for each screened record, in the order of screening.
    n_records : int
        The size of the review, its unscreened records included.
    n_start : int, default=0
        How many of the first records were picked by hand. They would pass for early finds.

    Returns
    -------
    Forecast
        The `expected` number left, its 95% bound `upper`, and the `recall_bound` that follows.

    Notes
    -----
    docs/stopping-method.md has the regression. `upper` is the quantile at which the bound holds
    on 95% of new reviews' points from 20% to 80% screened. It is at least the bound for a random
    order until the finds refute one at the 1% level: with d finds at positions t of m, until d /
    3 - sum((t / m)^2) > 2.326 sqrt(4 d / 45).
    """
    labels = _checked(labels)
    n = len(labels)
    if not (isinstance(n_records, Integral) and n_records >= n):
        raise ScreensimError(
            f"n_records must be the whole review's size, at least the {n:,} labels given, "
            f"not {n_records!r}."
        )
    if not (isinstance(n_start, Integral) and 0 <= n_start <= n):
        raise ScreensimError(f"n_start must be from 0 to the {n:,} labels given, not {n_start!r}.")
    finds = np.flatnonzero(labels) + 1
    found, expected, upper, early = forecasts_at(finds, np.array([n]), n_records, n_start)
    return Forecast(int(found[0]), float(expected[0]), int(upper[0]), bool(early[0]))


def _checked(labels: Any) -> Labels:
    with suppress(TypeError, ValueError):  # Uneven lists, and pandas' NA.
        given = np.asarray(labels)
        if given.ndim == 1 and ((given == 0) | (given == 1)).all():
            return given.astype(np.int8)
    raise ScreensimError(
        "labels must be a list of 1 and 0, for the screened records alone, in their order."
    )


def forecasts_at(
    finds: Ints, points: Ints, n_records: int, n_start: int, made: Shipped | None = None
) -> tuple[Ints, Floats, Ints, Flags]:
    """`Forecast`'s fields after each of `points` records. `finds` are positions, from 1."""
    made = made or shipped()
    found = np.searchsorted(finds, points, "right")
    found_at, coefficients = np.append(0, finds).astype(np.int64), np.array(made.coefficients)
    sizes = int(n_start), int(n_records)
    points = points.astype(np.int64)
    return found, *_forecasts(coefficients, made.bound_risk, found_at, found, points, *sizes)


@kernel
def _forecasts(
    coefficients: Floats,
    bound_risk: float,
    found_at: Ints,
    n_found: Ints,
    points: Ints,
    n_start: int,
    n_records: int,
) -> tuple[Floats, Ints, Flags]:
    expected, upper = np.zeros(len(points)), np.zeros(len(points), np.int64)
    early = np.zeros(len(points), np.bool_)
    for k in range(len(points)):
        finds = finds_so_far(found_at, n_found[k], points[k], n_start, n_records)
        unscreened = finds.unscreened
        if unscreened == 0:
            continue
        early[k] = is_too_early(finds)
        if early[k]:
            mean, upper[k] = unscreened * (finds.found + 1) / (points[k] + 2), unscreened
        else:
            mean, shape = mean_and_shape(coefficients, finds)
            upper[k] = max(tail(mean, shape, unscreened, bound_risk)[0], _bound_if_random(finds))
        expected[k] = min(mean, upper[k])
    return expected, upper, early


@kernel
def _bound_if_random(finds: Finds) -> int:
    """The 95% bound for a random order, or 0 once the finds refute one at the 1% level."""
    if finds.drawn / 3 - finds.recent > 2.326 * math.sqrt(finds.drawn * 4 / 45):
        return 0
    shape = finds.drawn + 1.0
    return tail(shape * finds.unscreened / finds.screened, shape, finds.unscreened, 0.05)[0]
