"""A built-in learner that a plug-in fits on a replay's screened records starts from its last fit.

The replay announces the matrices that it hands over. If they reach the learner unchanged, the
learner works on the review's Gram matrix, as it does with no plug-in, and gives the same scores.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from screensim.arrays import Floats, Ints, Matrix
from screensim.strategies.learners.base import Learner
from screensim.strategies.solvers.scaling import Guarded, weights_of
from screensim.strategies.space import FeatureViews

_MOST_STATES = 8  # A plug-in may try new parameters at every step.


class Lent(NamedTuple):
    """A matrix that a user's code could change in place, and the values that it had."""

    matrix: Matrix
    values: np.ndarray

    def is_intact(self, X: Matrix) -> bool:
        return X is self.matrix and np.array_equal(_values(X), self.values)


def lend(matrix: Matrix) -> Lent:
    return Lent(matrix, _values(matrix).copy())


def _values(matrix: Matrix) -> np.ndarray:
    return matrix.data if sparse.issparse(matrix) else matrix


@dataclass(frozen=True)
class Step:
    """What a replay has handed to a plug-in."""

    views: FeatureViews
    everything: Lent
    screened: Lent
    rows: Ints  # Those of `screened`.
    states: dict[str, Any]  # The replay's, by learner.


current_step: ContextVar[Step | None] = ContextVar("current_step", default=None)


class _Fit(NamedTuple):
    matrix: Matrix
    coefficients: Floats
    everything: Lent
    products: Floats  # The scores of `everything`, less the intercept.


class WarmLearner(Learner):
    """A learner whose fit does not depend on the unscreened records."""

    def fit(self, X: Matrix, y: Any) -> Self:
        step = current_step.get()
        self.__dict__.pop("_last", None)
        if step is None or not (step.screened.is_intact(X) and _are_plain_labels(y, X)):
            return super().fit(X, y)
        signs = np.zeros(step.views.n_records, np.int8)
        signs[step.rows] = 2 * y - 1
        self.classes_, self.n_features_in_ = np.array([0, 1], y.dtype), X.shape[1]
        key = repr((type(self), self.get_params()))
        state = step.states.pop(key, None) or self.start(step.views)
        if len(step.states) < _MOST_STATES:
            step.states[key] = state
        matrix, scores = step.views.matrices[0], self._solve(state, signs)
        if isinstance(state, Guarded):
            self.coef_ = np.array([weights_of(state, matrix)])
            return self
        self.__dict__.pop("coef_", None)
        coefficients = state.coefficients.astype(np.float64)
        self._last = _Fit(matrix, coefficients, step.everything, scores - self.intercept_[0])
        return self

    @cached_property
    def coef_(self) -> Floats:  # type: ignore[override]
        """Made only if asked for, as it takes longer than a warm fit."""
        return np.array([self._last.matrix.T @ self._last.coefficients])

    def decision_function(self, X: Matrix) -> Floats:
        # Whoever has read `coef_` may have changed it.
        unread = "_last" in vars(self) and "coef_" not in vars(self)
        if unread and self._last.everything.is_intact(X):
            return self._last.products + self.intercept_[0]
        return super().decision_function(X)


def _are_plain_labels(y: Any, X: Matrix) -> bool:
    """Whether `y` has a 0 or 1 for each row, and both. Validating it would outlast the fit."""
    is_vector = isinstance(y, np.ndarray) and y.shape == X.shape[:1] and y.dtype.kind in "bi"
    return is_vector and (y.min(), y.max()) == (0, 1)
