"""Dual coordinate descent for logistic regression with a free intercept.

With signed coefficients β, scores s = Kβ + b and a cost u for each class, the optimum has Σβ = 0,
and β = y·u·σ(−y·s) for every record. The intercept is the multiplier of the first condition.

A new label moves every coefficient, but mostly by a factor for each class. So those two scales
take a Newton step, at no cost in rows of K, and only the records that are still far from their
optimum are updated one by one.
"""

import math
from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Index, Ints32, Signs
from screensim.strategies.gram import (
    Space,
    add_deferred_rows,
    add_queued_rows,
    defer_row,
    deferred_product,
    entry_after_queue,
    queue_row,
    worth_deferring,
)
from screensim.strategies.jit import inline_kernel, inner_kernel, lean_kernel, vector_kernel
from screensim.strategies.solvers.classes import class_weight, list_changes, queue_flagged, shuffle
from screensim.strategies.solvers.elementary import chance_of_error

_HARD_ROUND = 4
_CAUTIOUS_ROUND = 8
_RIGID = 1e4  # Times the usual stiffness, this holds Σβ at 0.
_REACH = 4.0  # In log odds: a quick step that goes further cannot be trusted.
_NEARLY = 0.25  # Of the tolerance.
_ROUNDING = np.float32(2e-6)  # The error of a product, as a share of it.


class LogisticState(NamedTuple):
    """β = scale of the class × `raw`. Arrays of two are by class: 0 irrelevant, 1 relevant."""

    space: Space
    C: float
    ratio: float
    tol: float
    max_rounds: int
    mean_diagonal: float
    signs: Signs
    raw: Floats32
    products: Floats32  # K·raw for each class alone, less its centre.
    centres: Floats
    sizes: Floats
    costs: Floats
    scales: Floats
    sums: Floats  # Of `raw`.
    offset: Floats  # The intercept, plus the scaled centres.
    flags: Signs  # Padded, so that it can be searched eight at a time.
    queue: Ints32  # The records to update, a row for each class.

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return refit_logistic(self, signs, scores)

    @property
    def coefficients(self) -> Floats:
        return self.raw * self.scales[(self.signs > 0).astype(int)]

    @property
    def intercept(self) -> Floats:
        return self.offset - self.scales @ self.centres


def logistic_state(
    space: Space, C: float, ratio: float, tol: float, max_rounds: int
) -> LogisticState:
    n_records = len(space.diagonal)
    return LogisticState(
        space,
        float(C),
        float(ratio),
        float(tol),
        int(max_rounds),
        mean_diagonal=float(space.diagonal.mean()),
        signs=np.zeros(n_records, np.int8),
        raw=np.zeros(n_records, np.float32),
        products=np.zeros((2, n_records), np.float32),
        centres=np.zeros(2),
        sizes=np.zeros(2),
        costs=np.zeros(2),
        scales=np.ones(2),
        sums=np.zeros(2),
        offset=np.zeros(1),
        flags=np.zeros(n_records + -n_records % 8, np.int8),
        queue=np.empty((2, n_records + 1), np.int32),
    )


@lean_kernel
def refit_logistic(state: LogisticState, signs: Signs, scores: Floats32) -> bool:
    _take_signs(state, signs)
    for side in range(2):
        state.costs[side] = state.C * class_weight(state.sizes, side, state.ratio)
    # How hard the intercept pushes back on Σβ: about what moving all records at once would meet.
    n_known = state.sizes[0] + state.sizes[1]
    stiffness = state.mean_diagonal / 3 + 4 / (state.C * n_known)
    cautious = False
    for round_ in range(state.max_rounds):
        n_irrelevant, n_relevant = queue_flagged(state.flags, state.signs, state.queue)
        irrelevant = state.queue[0, :n_irrelevant]
        if round_ and not state.space.is_whole and worth_deferring(state.space, irrelevant):
            _score_and_flag(state, scores, _NEARLY * state.tol)  # One pass serves any number.
            n_irrelevant, n_relevant = queue_flagged(state.flags, state.signs, state.queue)
        # At first sweeps ignore Σβ and the scales restore it, which is quick but can oscillate.
        # Later both descend on one augmented Lagrangian.
        for side, length in ((1, n_relevant), (0, n_irrelevant)):
            if round_ >= _HARD_ROUND:
                shuffle(state.queue[side, :length], round_)
            _sweep(state, state.queue[side, :length], side, stiffness if cautious else 0.0)
        if cautious or round_ == _CAUTIOUS_ROUND or not _rescale(state, _RIGID * stiffness, _REACH):
            cautious = True
            _rescale(state, stiffness, math.inf)
        settled = abs(_total(state, 1)) * math.sqrt(n_known) <= state.tol * _total(state, -1)
        if _score_and_flag(state, scores, state.tol) == 0 and settled:
            return True
    return False


@inner_kernel
def _take_signs(state: LogisticState, signs: Signs) -> None:
    """Flag the records whose sign is new, and take the old sign out of the model."""
    known, changed = state.signs, state.queue[0]
    for record in changed[: list_changes(known, signs, changed)]:
        if known[record] != 0:
            side = np.int64(known[record] > 0)
            state.sizes[side] -= 1
            _move(state, np.int64(record), side, -state.raw[record], np.bool_(False))
            add_queued_rows(state.space, state.products[side])
        known[record] = signs[record]
        state.flags[record] = signs[record] != 0
        state.sizes[np.int64(signs[record] > 0)] += state.flags[record]


@inner_kernel
def _sweep(state: LogisticState, records: Ints32, side: int, stiffness: float) -> None:
    """Solve for each of one class's records in turn."""
    space, products, scales = state.space, state.products, state.scales
    sign, deferring = 2 * side - 1, worth_deferring(space, records)
    for k in range(len(records)):
        record = np.int64(records[k])
        own = entry_after_queue(space, record, products[side])
        if deferring:
            own += deferred_product(space, record)
        score = scales[side] * own + scales[1 - side] * products[1 - side, record] + state.offset[0]
        size, curvature = (
            sign * scales[side] * state.raw[record],
            space.diagonal[record] + stiffness,
        )
        step = sign * (_solve(size, sign * score, curvature, state.costs[side]) - size)
        _move(state, record, side, np.float32(step / scales[side]), deferring)
        state.offset[0] += stiffness * step
    add_queued_rows(space, products[side])
    if deferring:
        add_deferred_rows(space, products[side])


@inline_kernel
def _solve(size: float, margin: float, curvature: float, cost: float) -> float:
    """The α with α = cost·σ(−margin − curvature·(α − size))."""
    rest = margin - curvature * size
    # The equation bends at a margin of 0, and Newton's method is safe on the root's side of that.
    side = 1.0 if rest + curvature * cost / 2 > 0 else -1.0
    for _ in range(100):
        margin = side * max(side * margin, 0.0)
        chance = 1 / (1 + math.exp(margin))
        slope = cost * chance * (1 - chance)
        step = (rest + curvature * cost * chance - margin) / (1 + curvature * slope)
        margin, size = margin + step, cost * chance - slope * step
        if abs(step) < 1e-2:
            break
    return size


@inline_kernel
def _move(
    state: LogisticState, record: Index, side: Index, step: np.float32, deferring: bool | np.bool_
) -> None:
    before = state.raw[record]
    state.raw[record] += step
    change = state.raw[record] - before
    state.sums[side] += change
    if deferring:
        defer_row(state.space, record, change, state.products[side])
    else:
        queue_row(state.space, record, change, state.products[side])


@inner_kernel
def _rescale(state: LogisticState, stiffness: float, reach: float) -> bool:
    """Take a Newton step in both scales, and move the intercept against what is left of Σβ.

    Returns whether it did: not if that would move the scores by more than `reach`.
    """
    scales, centres, down, up = state.scales, state.centres, state.sums[0], state.sums[1]
    low_slope, high_slope, low, high, low_self, high_self, cross = _derivatives(
        state.signs, state.raw, state.products, scales, state.offset[0], state.costs
    )
    pull = stiffness * _total(state, 1)
    low_slope, high_slope = low_slope + pull * down, high_slope + pull * up
    low_push, high_push = centres[0] + stiffness * down, centres[1] + stiffness * up
    low, high = low + low_self + low_push * down, high + high_self + high_push * up
    cross += high_push * down
    determinant = low * high - cross * cross
    irrelevant = (high_slope * cross - low_slope * high) / determinant
    relevant = (low_slope * cross - high_slope * low) / determinant
    shift = pull + irrelevant * low_push + relevant * high_push
    share = 1 / max(2 * abs(irrelevant) / scales[0], 2 * abs(relevant) / scales[1], 1.0)
    if not abs(shift) < reach:
        return False
    scales[0] += share * irrelevant
    scales[1] += share * relevant
    state.offset[0] += share * shift
    for side, mean in ((0, low_self / down), (1, high_self / up)):
        if abs(mean) * scales[side] > 0.5 or not 1e-3 < scales[side] < 1e3:
            _renormalise(state, side, np.float32(mean))
    return True


@inner_kernel
def _renormalise(state: LogisticState, side: int, mean: np.float32) -> None:
    """Centre a class's products and bring its scale near 1, which changes no score.

    The two classes' products nearly cancel. Left to grow, they would use up single precision.
    """
    factor = np.float32(2.0 ** round(math.log2(state.scales[side])))
    products, raw, signs = state.products[side], state.raw, state.signs
    for record in range(len(raw)):
        products[record] = (products[record] - mean) * factor
        raw[record] *= factor if signs[record] == 2 * side - 1 else np.float32(1)
    state.offset[0] += state.scales[side] * mean
    state.centres[side] = (state.centres[side] + mean) * factor
    state.sums[side] *= factor
    state.scales[side] /= factor


@vector_kernel
def _derivatives(
    signs: Signs, raw: Floats32, products: Floats32, scales: Floats, offset: float, costs: Floats
) -> tuple[float, ...]:
    """By each scale: the dual's slope, its entropy's curvature, and raw·products. Then across."""
    low, high, base = np.float32(scales[0]), np.float32(scales[1]), np.float32(offset)
    low_unit, high_unit = np.float32(scales[0] / costs[0]), np.float32(scales[1] / costs[1])
    slope0 = slope1 = bend0 = bend1 = self0 = self1 = cross = zero = np.float32(0)
    for record in range(len(signs)):
        sign, p0, p1 = np.float32(signs[record]), products[0, record], products[1, record]
        raw0, raw1 = raw[record] if sign < 0 else zero, raw[record] if sign > 0 else zero
        held = abs(raw0 * low_unit + raw1 * high_unit)
        due = chance_of_error(sign * (low * p0 + high * p1 + base))
        # The slope is the difference of these chances' log odds, which this bounded form is near.
        spread = max(held + due - np.float32(2) * held * due, abs(held - due), np.float32(1e-7))
        steepness = np.float32(2) / spread
        slope0 -= raw0 * steepness * (held - due)
        slope1 += raw1 * steepness * (held - due)
        bend0, bend1 = bend0 + raw0 * raw0 * steepness, bend1 + raw1 * raw1 * steepness
        self0, self1, cross = self0 + raw0 * p0, self1 + raw1 * p1, cross + raw0 * p1
    bends = bend0 / costs[0], bend1 / costs[1]
    return float(slope0), float(slope1), *bends, float(self0), float(self1), float(cross)


@inner_kernel
def _score_and_flag(state: LogisticState, scores: Floats32, tol: float) -> int:
    """Score every record, flag those whose update would exceed `tol`, and say if any does."""
    signs, raw, flags, products = state.signs, state.raw, state.flags, state.products
    low, high = np.float32(state.scales[0]), np.float32(state.scales[1])
    low_cost, high_cost = np.float32(state.costs[0]), np.float32(state.costs[1])
    limit = np.float32(tol * _total(state, -1) / (state.sizes[0] + state.sizes[1]))
    offset, diagonal, any_flag = np.float32(state.offset[0]), state.space.diagonal, np.int8(0)
    for record in range(len(scores)):
        score = low * products[0, record] + high * products[1, record] + offset
        scores[record] = score
        sign = np.float32(signs[record])
        chance = chance_of_error(sign * score)
        size = chance * (high_cost if sign > 0 else low_cost)
        residual = sign * size - (high if sign > 0 else low) * raw[record]
        slack = limit * diagonal[record] + _ROUNDING * abs(low * products[0, record])
        flag = np.int8(abs(residual) > limit + slack * (size - size * chance))
        flags[record] = flag
        any_flag = np.int8(any_flag | flag)
    return int(any_flag)


@inline_kernel
def _total(state: LogisticState, irrelevant_sign: int) -> float:
    """Σβ for a sign of 1, and Σ|β| for -1."""
    scales, sums = state.scales, state.sums
    return float(scales[1] * sums[1] + irrelevant_sign * scales[0] * sums[0])
