"""The squared-hinge SVM with a penalised intercept, for features that the dual cannot take."""

import numpy as np
from scipy import sparse

from screensim.arrays import Floats, Floats32, Matrix
from screensim.strategies.solvers.primal import Primal


class SquaredPrimal(Primal):
    """The intercept is the weight of one more feature, which is 1 in every record."""

    def __init__(self, matrix: Matrix) -> None:
        ones = np.ones((matrix.shape[0], 1), matrix.dtype)
        stack = sparse.hstack if sparse.issparse(matrix) else np.hstack
        super().__init__(stack([matrix, ones]), fit_intercept=False)

    @property
    def weights(self) -> Floats:
        return super().weights[:-1]

    @property
    def intercept(self) -> Floats:
        return super().weights[-1:]

    def solve(self, limits: Floats, tol: float, max_steps: int, scores: Floats32) -> bool:
        return self.solve_smooth(_squared_hinge, limits, tol, max_steps, scores)


def _squared_hinge(limits: Floats, fitted: Floats) -> tuple[Floats, Floats]:
    shortfalls = np.maximum(1 - np.sign(limits) * fitted, 0)
    return 2 * limits * shortfalls, 2 * np.abs(limits) * (shortfalls > 0)
