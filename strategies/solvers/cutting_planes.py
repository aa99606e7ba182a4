"""The structural SVM of SVMperf: minimise ½‖w‖² + cost·(the highest of many planes).

The planes found so far give a model of the objective, whose optimum is a lower bound. The best
point seen gives an upper bound. Each new plane is taken between those two points, which avoids
the zigzag of cutting at the model's optimum, until the bounds meet. A point is a pair of rows:
the coefficients of w = Σ coefficients[i]·x_i, and every record's score.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Index, Ints, Ints32, Signs
from screensim.strategies.gram import Space, add_rows
from screensim.strategies.jit import inner_kernel, vector_kernel
from screensim.strategies.solvers.double_rows import DoubleRows, add_products, double_rows
from screensim.strategies.solvers.losses import Training, plane_offset, worst_plane
from screensim.strategies.solvers.simplex import Simplex, dot, empty_simplex, solve_simplex

MAX_PLANES = 400
_MAX_IDLE = 20  # Rounds without weight after which a plane is dropped.


class Bundle(NamedTuple):
    """The planes and best point of the last fit. Plane 0 is all zeros: no loss is negative."""

    space: Space
    features: DoubleRows  # Used instead of `space`, if it has rows.
    simplex: Simplex
    fit_intercept: bool
    n_planes: Ints
    planes: Floats32
    plane_scores: Floats  # Every record's score, were w that plane.
    sums: Floats  # Of each plane's entries on either class; negative for a merged plane.
    idle: Ints
    signs: Signs  # Those that the planes were made for.
    best: Floats
    trial: Floats  # Scratch, as are the rest.
    records: Ints32
    amounts: Floats32
    row: Floats32


def empty_bundle(space: Space, fit_intercept: bool) -> Bundle:
    n = len(space.diagonal)
    bundle = Bundle(
        space=space,
        features=double_rows(None),
        simplex=empty_simplex(MAX_PLANES),
        fit_intercept=fit_intercept,
        n_planes=np.ones(1, np.int64),
        planes=np.empty((MAX_PLANES, n), np.float32),
        plane_scores=np.empty((MAX_PLANES, n)),
        sums=np.zeros((MAX_PLANES, 2)),
        idle=np.zeros(MAX_PLANES, np.int64),
        signs=np.zeros(n, np.int8),
        best=np.zeros((2, n)),
        trial=np.empty((2, n)),
        records=np.empty(n, np.int32),
        amounts=np.empty(n, np.float32),
        row=np.empty(n, np.float32),
    )
    bundle.planes[0] = bundle.plane_scores[0] = bundle.simplex.hessian[0, 0] = 0
    return bundle


@inner_kernel
def solve_structural(
    bundle: Bundle, training: Training, cost: float, tol: float, max_rounds: int
) -> bool:
    """Move `bundle.best` to within cost·tol of the optimum, and say if that was reached."""
    simplex, best, trial, n = bundle.simplex, bundle.best, bundle.trial, len(bundle.row)
    _carry_over(bundle, training)
    upper, reach = np.inf, 0.0  # The first plane is taken at the last fit's solution.
    for _ in range(max_rounds):
        _blend(bundle, cost, reach)
        value = dot(trial[0], trial[1], n) / (2 * cost) + _cut(bundle, training)
        if value < upper:
            for record in range(n):
                best[0, record], best[1, record] = trial[0, record], trial[1, record]
        # Reach further while that pays.
        reach = min(max(reach * (1.3 if value < upper else 0.6), 0.05), 1.0) if reach else 0.5
        upper = min(upper, value)
        lower = solve_simplex(simplex, bundle.n_planes[0], cost, tol / 10)
        _drop_idle_planes(bundle)
        if upper - lower <= tol:
            return True
    return False


@inner_kernel
def _carry_over(bundle: Bundle, training: Training) -> None:
    """Keep the planes that hold for the new labels, and give them their new offsets."""
    simplex, sums, signs, old_signs = bundle.simplex, bundle.sums, training.signs, bundle.signs
    for record in range(len(signs)):
        if old_signs[record] != 0 and old_signs[record] != signs[record]:
            for plane in range(bundle.n_planes[0]):
                if bundle.planes[plane, record] != 0:
                    sums[plane, 0] = -1
            if bundle.best[0, record] != 0:  # A withdrawn label must leave no trace in the model.
                for other in range(len(signs)):
                    bundle.best[0, other] = bundle.best[1, other] = 0
        old_signs[record] = signs[record]
    simplex.weights[0] = 1
    for plane in range(bundle.n_planes[0] - 1, 0, -1):
        if sums[plane, 0] < 0:
            _remove(bundle, plane)
        else:
            simplex.offsets[plane] = plane_offset(training, sums[plane, 0], sums[plane, 1])
            simplex.weights[0] = max(simplex.weights[0] - simplex.weights[plane], 0.0)
    simplex.lift[0] = 0


@inner_kernel
def _blend(bundle: Bundle, cost: float, reach: float) -> None:
    """Set `trial` to the point that lies `reach` of the way from the best one to the model's."""
    trial, best, planes, scores = bundle.trial, bundle.best, bundle.planes, bundle.plane_scores
    n = len(bundle.row)
    for side in range(2):
        for record in range(n):
            trial[side, record] = (1 - reach) * best[side, record]
    for plane in range(1, bundle.n_planes[0]):
        amount = reach * cost * bundle.simplex.weights[plane]
        if amount > 0:
            for record in range(n):
                trial[0, record] += amount * planes[plane, record]
            for record in range(n):
                trial[1, record] += amount * scores[plane, record]


@inner_kernel
def _cut(bundle: Bundle, training: Training) -> float:
    """Add the plane that `trial` violates most, and return the loss there."""
    new, trial, row = bundle.n_planes[0], bundle.trial, bundle.row
    plane, scores = bundle.planes[new], bundle.plane_scores[new]
    records, amounts = bundle.records, bundle.amounts
    for record in range(len(row)):
        row[record] = trial[1, record]
    worst_plane(training, row, plane)
    # Its scores come from those of the most similar plane, so few Gram rows are read.
    nearest = _most_similar(bundle.planes, new)
    n_changed, rise, fall, shift = 0, 0.0, 0.0, 0.0
    for record in range(len(row)):
        change = plane[record] - bundle.planes[nearest, record]
        records[n_changed], amounts[n_changed], row[record] = record, change, 0
        n_changed += change != 0
        shift += change * bundle.fit_intercept
        rise, fall = rise + max(plane[record], 0), fall + max(-plane[record], 0)
    offset = plane_offset(training, rise, fall)
    if n_changed:
        in_double = len(bundle.features.starts) > 1
        if not in_double:
            add_rows(bundle.space, records[:n_changed], amounts[:n_changed], row)
        for record in range(len(row)):
            scores[record] = bundle.plane_scores[nearest, record] + row[record] + shift
        if in_double:
            add_products(bundle.features, records[:n_changed], amounts[:n_changed], scores)
        bundle.sums[new, 0], bundle.sums[new, 1] = rise, fall
        _register(bundle, offset)
    return max(offset - _height(plane, trial[1]), 0.0)


@inner_kernel
def _register(bundle: Bundle, offset: float) -> None:
    """Enter the plane after the last into the quadratic programme."""
    simplex, new = bundle.simplex, bundle.n_planes[0]
    for plane in range(new + 1):
        product = _height(bundle.planes[plane], bundle.plane_scores[new])
        simplex.hessian[new, plane] = simplex.hessian[plane, new] = product
    simplex.offsets[new], simplex.weights[new], bundle.idle[new] = offset, 0, 0
    bundle.n_planes[0] += 1


@inner_kernel
def _drop_idle_planes(bundle: Bundle) -> None:
    weights, idle = bundle.simplex.weights, bundle.idle
    for plane in range(bundle.n_planes[0] - 1, 0, -1):
        idle[plane] = 0 if weights[plane] > 0 else idle[plane] + 1
        full = bundle.n_planes[0] >= len(idle) - 1
        if idle[plane] > (0 if full else _MAX_IDLE):
            _remove(bundle, plane)
    if bundle.n_planes[0] >= len(idle) - 1:
        _merge_planes(bundle)


@inner_kernel
def _merge_planes(bundle: Bundle) -> None:
    """Make room by replacing all planes with their weighted mean, which gives the same bound."""
    simplex = bundle.simplex
    offset = dot(simplex.weights, simplex.offsets, bundle.n_planes[0])
    _blend(bundle, 1.0, 1.0)
    for record in range(len(bundle.row)):
        bundle.planes[1, record] = bundle.trial[0, record]
        bundle.plane_scores[1, record] = bundle.trial[1, record]
    bundle.n_planes[0], bundle.sums[1, 0] = 1, -1
    _register(bundle, offset)
    simplex.weights[0], simplex.weights[1], simplex.lift[0] = 0, 1, 0


@inner_kernel
def _remove(bundle: Bundle, plane: Index) -> None:
    """Move the last plane into this one's place."""
    simplex, last = bundle.simplex, bundle.n_planes[0] - 1
    planes, scores, hessian = bundle.planes, bundle.plane_scores, simplex.hessian
    bundle.n_planes[0] = last
    for record in range(len(bundle.row)):
        planes[plane, record], scores[plane, record] = planes[last, record], scores[last, record]
    for other in range(last):
        hessian[plane, other] = hessian[other, plane] = hessian[last, other]
    hessian[plane, plane] = hessian[last, last]
    simplex.offsets[plane], simplex.weights[plane] = simplex.offsets[last], simplex.weights[last]
    bundle.sums[plane, 0], bundle.sums[plane, 1] = bundle.sums[last, 0], bundle.sums[last, 1]
    bundle.idle[plane] = bundle.idle[last]
    for k in range(simplex.n_support[0]):
        if simplex.support[k] == last:
            simplex.support[k] = plane


@inner_kernel
def _most_similar(planes: Floats32, new: Index) -> int:
    nearest, fewest = 0, planes.shape[1] + 1
    for plane in range(new):
        n_changed = np.int32(0)
        for record in range(planes.shape[1]):
            n_changed = np.int32(n_changed + (planes[plane, record] != planes[new, record]))
        if n_changed < fewest:
            nearest, fewest = plane, n_changed
    return nearest


@vector_kernel
def _height(plane: Floats32, scores: Floats) -> float:
    total = 0.0
    for record in range(len(plane)):
        total += plane[record] * scores[record]
    return total
