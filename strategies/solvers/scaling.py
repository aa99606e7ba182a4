"""Telling the features for which a Gram matrix in single precision may not do.

There are two kinds. Records far from the origin and close together differ only in the last digits
of their products. And a cost that is large for the records' length gives coefficients whose terms
nearly cancel, which coordinate steps take millions of rounds to find.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from screensim.arrays import Floats, Floats32, Matrix, Signs
from screensim.strategies.solvers.primal import Primal
from screensim.strategies.space import FeatureViews

_N_SAMPLED = 16
_HUDDLED = 1e-2  # Half the squared distance between records, over their squared length.
_STIFF = 3e3  # The cost times the mean squared length.
_STEPS_TO_A_RECORD = 100
_LARGEST_TERMS = 1e4  # Of a score. Single precision rounds their sum by about 1e-3.

_spreads: WeakKeyDictionary[FeatureViews, dict[int, float]] = WeakKeyDictionary()


def huddle(views: FeatureViews, view: int = 0) -> float:
    """The records' variance as a share of their squared length if that is tiny, and otherwise 1."""
    known = _spreads.setdefault(views, {})
    if view not in known:
        matrix = views.matrices[view % len(views.matrices)]
        rows = matrix[np.linspace(0, views.n_records - 1, _N_SAMPLED, dtype=int)].astype(np.float64)
        products = rows @ rows.T
        products = products.toarray() if sparse.issparse(products) else products
        lengths = products.diagonal()
        distance = np.median(lengths[:, np.newaxis] + lengths - 2 * products)
        length = np.median(lengths)
        known[view] = float(distance / (2 * length)) if 0 < distance < 2 * _HUDDLED * length else 1
    return known[view]


def is_stiff(cost: float, diagonal: Floats32, limit: float = _STIFF) -> bool:
    return bool(cost and cost * diagonal.mean(dtype=np.float64) > limit)


def patience(max_steps: int, n_records: int) -> int:
    """The SMO steps after which Newton's method is likely to be the quicker."""
    return min(max_steps, _STEPS_TO_A_RECORD * (n_records + 1000))


class Guarded:
    """A learner's state that uses its quick solver, if any, until that fails, and then `primal`."""

    def __init__(
        self,
        quick: Any,
        diagonal: Floats32,
        primal: Primal,
        refit_primal: Callable[[Signs, Floats32], bool],
    ) -> None:
        self.quick = quick
        self._diagonal = diagonal
        self.primal = primal
        self._refit_primal = refit_primal

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        if self.quick is not None:
            converged = self.quick.refit(signs, scores)
            if converged and np.abs(self.quick.coefficients) @ self._diagonal < _LARGEST_TERMS:
                return True
            self.quick = None
        return self._refit_primal(signs, scores)

    @property
    def intercept(self) -> Floats:
        return (self.quick or self.primal).intercept


def weights_of(state: Any, matrix: Matrix) -> Floats:
    """A fitted state's weights. Dual coefficients would lose those of a primal fit to rounding."""
    dual = state.quick if isinstance(state, Guarded) else state
    return matrix.T @ dual.coefficients.astype(np.float64) if dual else state.primal.weights
