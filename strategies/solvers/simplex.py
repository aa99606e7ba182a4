"""The small quadratic programme inside the cutting-plane method.

Maximise offsets·α - ½·cost·αᵀHα over weights α ≥ 0 that sum to 1. Planes are nearly parallel, so
H is too ill-conditioned for coordinate steps. This is Wolfe's active-set method: Newton steps on
the planes with weight, through a Cholesky factor that grows by a row as each plane joins.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Index, Ints
from screensim.strategies.jit import inner_kernel, kernel, vector_kernel


class Simplex(NamedTuple):
    """Arrays are by plane, except that `factor` follows the order of `support`."""

    hessian: Floats
    offsets: Floats
    weights: Floats
    support: Ints  # The planes with weight.
    n_support: Ints
    factor: Floats  # Of H + lift on the support. A constant changes nothing where Σα is fixed,
    lift: Floats  # and it makes the matrix positive definite. 0 marks the factor as stale.


def empty_simplex(max_planes: int) -> Simplex:
    return Simplex(
        hessian=np.empty((max_planes, max_planes)),
        offsets=np.zeros(max_planes),
        weights=np.zeros(max_planes),
        support=np.zeros(max_planes, np.int64),
        n_support=np.zeros(1, np.int64),
        factor=np.empty((max_planes, max_planes)),
        lift=np.zeros(1),
    )


@kernel
def solve_simplex(simplex: Simplex, n_planes: Index, cost: float, tol: float) -> float:
    """Improve the weights until no plane is violated by more than `tol`; return the objective."""
    hessian, offsets, weights = simplex.hessian, simplex.offsets, simplex.weights
    support, n_support = simplex.support, simplex.n_support
    largest = 1e-30
    for plane in range(n_planes):
        largest = max(largest, max(hessian[plane, plane], offsets[plane] / cost))
    if largest > 10 * simplex.lift[0]:
        simplex.lift[0] = largest
        n_support[0] = 0
        for plane in range(n_planes):
            support[n_support[0]] = plane
            n_support[0] += weights[plane] > 0
        _factorise(simplex, np.int64(0), np.int64(0))
    slacks, work = np.empty(n_planes), np.empty((2, n_planes))
    objective = 0.0
    for _ in range(2 * n_planes + 10):
        for plane in range(n_planes):
            slacks[plane] = offsets[plane]
        for k in range(n_support[0]):
            held, amount = support[k], cost * weights[support[k]]
            for plane in range(n_planes):
                slacks[plane] -= amount * hessian[held, plane]
        mean, worst = dot(weights, slacks, n_planes), 0
        objective = (mean + dot(weights, offsets, n_planes)) / 2
        for plane in range(n_planes):
            if slacks[plane] > slacks[worst]:
                worst = plane
        if slacks[worst] - mean <= tol:
            break
        if weights[worst] == 0:
            support[n_support[0]] = worst
            n_support[0] += 1
            _factorise(simplex, n_support[0] - 1, np.int64(0))
        for plane in range(n_planes):
            slacks[plane] = (slacks[plane] - mean) / cost
        while not _newton_step(simplex, slacks, work[0], work[1]):
            pass
    return objective


@inner_kernel
def _newton_step(simplex: Simplex, slopes: Floats, step: Floats, ones: Floats) -> bool:
    """Head for the support's optimum. If a weight reaches 0 first, drop it and return False."""
    weights, support, factor = simplex.weights, simplex.support, simplex.factor
    n = simplex.n_support[0]
    for k in range(n):
        step[k] = (slopes[support[k]] - dot(factor[k], step, k)) / factor[k, k]
        ones[k] = (1 - dot(factor[k], ones, k)) / factor[k, k]
    level = dot(step, ones, n) / dot(ones, ones, n)  # Keeps the sum of the weights.
    for k in range(n):
        step[k] -= level * ones[k]
    length, blocked = 1.0, -1
    for k in range(n - 1, -1, -1):
        amount = step[k] = step[k] / factor[k, k]
        for other in range(k):
            step[other] -= amount * factor[k, other]
        if amount < 0 and weights[support[k]] + length * amount <= 0:
            length, blocked = -weights[support[k]] / amount, k
    for k in range(n):
        plane = support[k]
        weights[plane] = 0.0 if k == blocked else max(weights[plane] + length * step[k], 1e-300)
        slopes[plane] = (slopes[plane] - level) * (1 - length)
    if blocked < 0:
        return True
    simplex.n_support[0] = n - 1
    for k in range(blocked, n - 1):
        support[k] = support[k + 1]
        for column in range(blocked):
            factor[k, column] = factor[k + 1, column]
    _factorise(simplex, blocked, blocked)
    return False


@inner_kernel
def _factorise(simplex: Simplex, first_row: Index, first_column: Index) -> None:
    hessian, support, factor, lift = simplex.hessian, simplex.support, simplex.factor, simplex.lift
    for row in range(first_row, simplex.n_support[0]):
        for column in range(first_column, row + 1):
            entry = hessian[support[row], support[column]] + lift[0]
            rest = entry - dot(factor[row], factor[column], column)
            if column < row:
                factor[row, column] = rest / factor[column, column]
            else:
                # A plane that depends on the others gets a long step, which drives one of them out.
                factor[row, row] = np.sqrt(max(abs(rest), 1e-15 * entry))


@vector_kernel
def dot(left: Floats, right: Floats, n: Index) -> float:
    total = 0.0
    for k in range(n):
        total += left[k] * right[k]
    return total
