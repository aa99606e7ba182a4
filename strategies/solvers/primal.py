"""Newton's method on the weights, in double precision: slow, but right on any scale.

It minimises ½‖w‖² plus a loss for each record, whose sign and cost are those of its limit. A loss
is given by its pull, which is minus its slope in the record's score, and by its curvature.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy import linalg, sparse

from screensim.arrays import Floats, Floats32, Ints, Matrix

Loss = Callable[[Floats], tuple[Floats, Floats]]
_MAX_STEPS = 1000
_MAX_ROUNDS = 100
_FEW_FEATURES = 100
_FLAT = 1e-4  # Beside the penalty's curvature of 1, less than this is left out of a step.


class Primal:
    """The last solution, from which the next problem is solved."""

    def __init__(self, matrix: Matrix, fit_intercept: bool) -> None:
        self._matrix = matrix
        self._fit_intercept = fit_intercept
        self._weights = np.zeros(matrix.shape[1] + 1)  # The last is the intercept's.
        self._pulls = np.zeros(matrix.shape[0])

    @property
    def weights(self) -> Floats:
        return self._weights[:-1]

    @property
    def intercept(self) -> Floats:
        return self._features[0, -1] * self._weights[-1:] - self._centre @ self.weights

    def start_from(self, other: Primal) -> None:
        self._weights, self._pulls = other._weights.copy(), other._pulls.copy()

    def solve_logistic(self, limits: Floats, tol: float, max_steps: int, scores: Floats32) -> bool:
        return self.solve_smooth(_logistic, limits, tol, max_steps, scores)

    def solve_smooth(
        self, by_limits: Callable, limits: Floats, tol: float, max_steps: int, scores: Floats32
    ) -> bool:
        """`by_limits` is a `Loss` that takes the records' limits first."""
        known = np.flatnonzero(limits)
        loss = partial(by_limits, limits[known])
        converged = self._minimise(known, self._features[known], loss, tol, max_steps)
        scores[:] = self._features @ self._weights
        return converged

    def solve_hinge(
        self, limits: Floats, _scale: float, tol: float, max_steps: int, scores: Floats32
    ) -> bool:
        """The method of multipliers: each round smooths the hinge around the last one's pulls."""
        known = np.flatnonzero(limits)
        rows, limits = self._features[known], limits[known]
        pulls = self._pulls[known].clip(np.minimum(limits, 0), np.maximum(limits, 0))
        stiffness = 10 * max(np.abs(pulls).max(), min(1 / self._unit, 100 * np.abs(limits).max()))
        for _ in range(_MAX_ROUNDS):
            loss = partial(_smooth_hinge, limits, pulls, stiffness)
            converged = self._minimise(known, rows, loss, tol, max_steps)
            fitted = rows @ self._weights
            pulls, before = loss(fitted)[0], pulls
            if converged := converged and (
                np.abs(pulls - before).max() <= stiffness * _tolerance(tol, fitted)
            ):
                break
            stiffness = min(5 * stiffness, 1e3 * max(np.abs(limits).max(), 1 / self._unit))
        if self._fit_intercept and converged:
            # As in the dual, an interval of optimal intercepts gives its middle.
            slack = np.sign(limits) - fitted
            top = slack[pulls < np.maximum(limits, 0)].max(initial=slack.min())
            bottom = slack[pulls > np.minimum(limits, 0)].min(initial=slack.max())
            self._weights[-1] += (top + bottom) / 2 / self._features[0, -1]
        self._pulls[:] = 0
        self._pulls[known] = pulls
        scores[:] = self._features @ self._weights
        return bool(converged)

    def _minimise(self, known: Ints, rows: Matrix, loss: Loss, tol: float, max_steps: int) -> bool:
        from scipy.optimize import brentq

        lengths = _squared_lengths(rows[:, :-1]) + self._unit
        for _ in range(min(max_steps, _MAX_STEPS)):
            fitted, penalised = rows @ self._weights, np.append(self._weights[:-1], 0)
            pulls, curvatures = loss(fitted)
            curvatures[curvatures * lengths < _FLAT] = 0
            step = _newton_step(rows, penalised, pulls, curvatures)
            moves = self._features @ step
            change = moves[known]
            start, bend = float(penalised @ step), float(step[:-1] @ step[:-1])
            slope = partial(_slope, loss, fitted, change, start, bend)
            if not slope(0.0) < 0:
                return True
            far = 1.0
            while slope(far) < 0:
                far *= 4
            length = brentq(slope, 0, far, xtol=1e-300, rtol=1e-6, disp=False)
            self._weights += length * step
            if max(length, 1) * np.abs(moves).max() <= _tolerance(tol, fitted):
                return True
        return False

    @cached_property
    def _centre(self) -> Floats:
        """The mean of each column that is mostly filled, if an intercept can make up for it."""
        n_records = self._matrix.shape[0]
        filled = 2 * np.ravel((self._matrix != 0).sum(axis=0)) > n_records
        means = np.ravel(self._matrix.astype(np.float64).sum(axis=0)) / n_records
        return means * filled * self._fit_intercept

    @cached_property
    def _centred(self) -> Matrix:
        if sparse.issparse(self._matrix):
            ones = sparse.csr_array(np.ones((len(self._pulls), 1)))
            return sparse.csr_array(self._matrix) - ones @ sparse.csr_array([self._centre])
        return self._matrix - self._centre

    @cached_property
    def _unit(self) -> float:
        return float(_squared_lengths(self._centred).mean()) or 1.0

    @cached_property
    def _features(self) -> Matrix:
        """With a last column for the intercept, so large that a step's penalty on it is slight."""
        constant = np.full((len(self._pulls), 1), 30 * self._unit**0.5 * self._fit_intercept)
        if sparse.issparse(self._matrix):
            return sparse.hstack([self._centred, sparse.csr_array(constant)], format="csr")
        return np.hstack([self._centred, constant])


def _newton_step(rows: Matrix, weights: Floats, pulls: Floats, curvatures: Floats) -> Floats:
    """Solved by feature, or by record where that is far quicker, although it rounds worse."""
    bent = curvatures > 0
    roots = np.sqrt(curvatures[bent])
    scaled = rows[bent] * roots[:, np.newaxis]
    if rows.shape[1] < 1.5 * len(roots) + _FEW_FEATURES:
        return _solve_ridge(scaled.T @ scaled, rows.T @ pulls - weights)
    rest = rows.T @ (pulls * ~bent) - weights
    return rest + scaled.T @ _solve_ridge(scaled @ scaled.T, pulls[bent] / roots - scaled @ rest)


def _squared_lengths(rows: Matrix) -> Floats:
    return np.ravel((rows.power(2) if sparse.issparse(rows) else rows**2).sum(axis=1))


def _solve_ridge(gram: Matrix, target: Floats) -> Floats:
    gram = gram.toarray() if sparse.issparse(gram) else gram
    np.fill_diagonal(gram, gram.diagonal() * (1 + 1e-13) + 1)  # Rounding must not make it singular.
    return linalg.cho_solve(linalg.cho_factor(gram, check_finite=False), target, check_finite=False)


def _slope(
    loss: Loss, fitted: Floats, change: Floats, start: float, bend: float, length: float
) -> float:
    return float(start + length * bend - loss(fitted + length * change)[0] @ change)


def _tolerance(tol: float, fitted: Floats) -> float:
    """A weak model's scores all lie close together, and must still be in the right order."""
    return tol * float(np.clip(fitted.std(), 1e-6, 1))


def _logistic(limits: Floats, fitted: Floats) -> tuple[Floats, Floats]:
    chances = np.exp(-np.logaddexp(0, np.sign(limits) * fitted))
    return limits * chances, np.abs(limits) * chances * (1 - chances)


def _smooth_hinge(
    limits: Floats, pulls: Floats, stiffness: float, fitted: Floats
) -> tuple[Floats, Floats]:
    free = pulls + stiffness * (np.sign(limits) - fitted)
    bounded = np.minimum(np.maximum(free, np.minimum(limits, 0)), np.maximum(limits, 0))
    return bounded, stiffness * (bounded == free)
