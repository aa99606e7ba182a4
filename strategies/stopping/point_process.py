"""Stevenson and Bin-Hezam's rule (TOIS 42, 2024): extrapolate the falling rate of finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from screensim.arrays import Labels
from screensim.errors import ScreensimError
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.base import RuleState
from screensim.strategies.stopping.context import RuleContext
from screensim.strategies.stopping.rules import SignificanceRule

_N_CHECKS, _N_WINDOWS, _FIRST_GATE, _MAX_MISFIT = 40, 10, 20, 0.1


class _Curve(NamedTuple):
    rate: Callable[..., Any]
    integral: Callable[..., Any]
    bounds: tuple[Any, Any] = (-np.inf, np.inf)


_CURVES = {
    "exponential": _Curve(
        lambda x, a, k: a * np.exp(-k * x), lambda x, a, k: -a / k * np.exp(-k * x)
    ),
    "power_law": _Curve(lambda x, a, k: a * x**k, lambda x, a, k: a * x ** (k + 1) / (k + 1)),
    "hyperbolic": _Curve(
        lambda x, a, b, k: a * (1 + b * k * x) ** (-1 / b),
        lambda x, a, b, k: a * (1 + b * k * x) ** (1 - 1 / b) / (k * (b - 1)),
        ((0, 1e-6, 1e-12), (np.inf, 1 - 1e-6, np.inf)),
    ),
}


@dataclass(frozen=True, kw_only=True)
class PointProcess(SignificanceRule):
    """A falling rate, fitted at each 2.5% of the review, leaves too few to miss the target.

    SciPy fits the curve, so a replay that this rule ends runs its loop in Python. Published
    implementations differ, so results may not match other studies.

    Parameters
    ----------
    rate : {"hyperbolic", "exponential", "power_law"}, default="hyperbolic"
        The form of the curve.
    target : float, default=0.95
        The recall that it aims at.
    alpha : float, default=0.05
        The allowed chance of missing the target.
    name : str, optional
        Replaces the label in results.
    """

    rate: str = "hyperbolic"

    key = "point_process"
    citation = "Stevenson and Bin-Hezam, ACM TOIS 2024;42"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rate not in _CURVES:
            raise ScreensimError(
                f"Stopping rule {self.key}: rate must be one of {', '.join(_CURVES)}, "
                f"not {self.rate!r}."
            )

    def start(self, context: RuleContext) -> RuleState:
        return _PointProcessState(self)


@dataclass
class _PointProcessState:
    rule: PointProcess
    gate: int = _FIRST_GATE
    checks_done: int = 0
    verdict: bool = False  # The latest check's.

    def should_stop(self, progress: Progress, n: int) -> bool:
        n_records = len(progress.order)
        if n * _N_CHECKS // n_records > self.checks_done:
            self.checks_done = n * _N_CHECKS // n_records
            found = int(progress.n_found[n])
            ready = n >= _N_WINDOWS and found >= self.gate
            self.verdict = ready and self._is_met(progress.labels[:n], found, n_records)
            self.gate = self.gate * (n_records - n) // n_records
        return self.verdict

    def _is_met(self, labels: Labels, found: int, n_records: int) -> bool:
        from scipy.stats import poisson

        expected = expected_remainder(labels, n_records, self.rule.rate)
        if not 0 <= expected < math.inf:
            return False
        unscreened = n_records - len(labels)
        at_most = poisson.ppf(1 - self.rule.alpha, expected) if expected < 1e9 else unscreened
        return found >= self.rule.n_needed(found + int(min(at_most, unscreened)))


def expected_remainder(labels: Labels, n_records: int, rate: str) -> float:
    """How many relevant records the fitted curve leaves unscreened; NaN if it fits badly."""
    from scipy.optimize import least_squares

    curve = _CURVES[rate]
    windows = np.array_split(np.arange(len(labels)), _N_WINDOWS)
    precisions = np.array([labels[window].mean() for window in windows])
    places = 1.0 + np.array([w[0] if rate == "power_law" else w.mean() for w in windows])
    first_guess = (precisions.max(), 0.5, 0.001) if rate == "hyperbolic" else (0.1, 0.001)
    with np.errstate(all="ignore"):
        fit = least_squares(
            lambda values: curve.rate(places, *values) - precisions,
            first_guess,
            bounds=curve.bounds,
            x_scale="jac",
        )
        if not (fit.success and 2 * fit.cost < _MAX_MISFIT * np.ptp(precisions)):
            return math.nan
        ends = curve.integral(np.array([len(labels), n_records], float), *fit.x)
        return float(ends[1] - ends[0])
