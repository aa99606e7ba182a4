"""Dual coordinate descent for the squared-hinge SVM with a penalised intercept.

With signed coefficients β, scores s = Kβ + Σβ and ridge d = 1/(2C) for each class, the optimum
has y·β ≥ 0, and y - s - d·β = 0 wherever β is not 0.

A new label moves the optimum mostly along two directions: all relevant coefficients together, and
all irrelevant ones. So each class has a scale, solved for exactly at no cost in rows of K, and
only the few records that still violate the conditions are updated one by one.
"""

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
from screensim.strategies.jit import inline_kernel, inner_kernel, lean_kernel
from screensim.strategies.pending import (
    Pending,
    add_due_columns,
    hold_row,
    no_pending,
    pending_products,
)
from screensim.strategies.solvers.classes import queue_flagged, shuffle
from screensim.strategies.solvers.tolerance import Tolerance, allowed, lead_of

# Rows of `totals`, which has a column for each class: 0 irrelevant, 1 relevant.
_COUNT, _RIDGE, _TOL, _SCALE, _SUM, _SQUARES, _SELF, _CROSS = range(8)
_HARD_ROUND = 4
_CAUTIOUS_ROUND = 50
_SLOW_ROUND = 8
_CLOSE = 0.7  # A tolerance is not lowered by less than this.
_LAG = 0.5  # The error of pending products, as a share of the relevant class's tolerance.


class SquaredHingeState(NamedTuple):
    """β = scale of the class × `raw`. Sums and products are kept for the raw coefficients."""

    space: Space
    C: float
    ratio: float
    tolerance: Tolerance
    max_rounds: int
    pending: Pending
    signs: Signs
    raw: Floats32
    products: Floats32  # K·raw less what is pending, for each class alone.
    totals: Floats
    intercept: Floats  # Σβ, and the share of a change to it that the scales would not absorb.
    flags: Signs  # Padded, so that it can be searched eight at a time.
    queue: Ints32  # The records to update, a row for each class.

    def refit(self, signs: Signs, scores: Floats32) -> bool:
        return _refit(self, signs, scores)

    @property
    def coefficients(self) -> Floats:
        return self.raw * self.totals[_SCALE][(self.signs > 0).astype(int)]


def squared_hinge_state(
    space: Space, C: float, ratio: float, tolerance: Tolerance, max_rounds: int
) -> SquaredHingeState:
    n_records = len(space.diagonal)
    totals = np.zeros((8, 2))
    totals[_SCALE] = 1
    return SquaredHingeState(
        space,
        float(C),
        float(ratio),
        tolerance,
        int(max_rounds),
        no_pending(space),
        signs=np.zeros(n_records, np.int8),
        raw=np.zeros(n_records, np.float32),
        products=np.zeros((2, n_records), np.float32),
        totals=totals,
        intercept=np.array([0.0, 1.0]),
        flags=np.zeros(n_records + -n_records % 8, np.int8),
        queue=np.empty((2, n_records), np.int32),
    )


@lean_kernel
def _refit(state: SquaredHingeState, signs: Signs, scores: Floats32) -> bool:
    _take_signs(state, signs)
    _balance(state)
    for round_ in range(state.max_rounds):
        # The scales absorb most of what a sweep adds to the intercept, and steps may count on
        # that. Steps that do not are slower but sure to descend.
        stiffness = state.intercept[1] if round_ < _CAUTIOUS_ROUND else 1.0
        n_irrelevant, n_relevant = queue_flagged(state.flags, state.signs, state.queue)
        for side, length in ((1, n_relevant), (0, n_irrelevant)):
            if round_ >= _HARD_ROUND:
                shuffle(state.queue[side, :length], round_)
            _sweep(state, state.queue[side, :length], side, stiffness)
            if length and not state.space.is_whole:
                _catch_up(state, state.queue[side, :length], side, round_)
        if round_ >= _HARD_ROUND and (state.space.is_whole or (round_ + 1) % _SLOW_ROUND == 0):
            _recount(state)
        _rescale(state)
        while _score_and_flag(state, scores) == 0:
            if not _tighten(state, scores):
                return True
    return False


@inner_kernel
def _take_signs(state: SquaredHingeState, signs: Signs) -> None:
    """Flag the records whose sign is new, and take the old sign out of the model."""
    known, flags, totals = state.signs, state.flags, state.totals
    for record in range(len(signs)):
        flags[record] = signs[record] != known[record]
    words = flags.view(np.int64)
    for word in range(len(words)):
        if words[word] == 0:
            continue
        for record in range(8 * word, 8 * word + 8):
            if not flags[record]:
                continue
            if known[record] != 0:
                side = np.int64(known[record] > 0)
                totals[_COUNT, side] -= 1
                own, other = _products_at(state, record, side)
                _move(state, record, side, -state.raw[record], own, other, np.bool_(False))
                add_queued_rows(state.space, state.products[side])
            known[record] = signs[record]
            flags[record] = signs[record] != 0
            totals[_COUNT, np.int64(signs[record] > 0)] += flags[record]


@inner_kernel
def _balance(state: SquaredHingeState) -> None:
    """Give the relevant class `ratio` times the other's weight, and each its loosest tolerance."""
    totals = state.totals
    n_labels = totals[_COUNT, 0] + totals[_COUNT, 1]
    share = state.C * n_labels / (1 + state.ratio)
    totals[_RIDGE, 0] = totals[_COUNT, 0] / (2 * share)
    totals[_RIDGE, 1] = totals[_COUNT, 1] / (2 * share * state.ratio)
    for side in range(2):
        totals[_TOL, side] = allowed(state.tolerance, totals[_COUNT], side, np.inf)


@inline_kernel
def _tighten(state: SquaredHingeState, scores: Floats32) -> bool:
    """Lower the tolerance if the best record's lead is too small for it, and say if it was."""
    tolerance, sizes, tols = state.tolerance, state.totals[_COUNT], state.totals[_TOL]
    if allowed(tolerance, sizes, 1, 0.0) > _CLOSE * tols[1]:
        return False
    lead = lead_of(state.signs, scores)
    if allowed(tolerance, sizes, 1, lead) > _CLOSE * tols[1]:
        return False
    for side in range(2):
        tols[side] = allowed(tolerance, sizes, side, lead)
    return True


@inner_kernel
def _sweep(state: SquaredHingeState, records: Ints32, side: int, stiffness: float) -> None:
    """Solve for each of one class's records in turn."""
    space, totals, products, raw = state.space, state.totals, state.products, state.raw
    sign, ridge, scale = 2 * side - 1, totals[_RIDGE, side], totals[_SCALE, side]
    deferring, moved = space.is_whole and worth_deferring(space, records), False
    for k in range(len(records)):
        record = np.int64(records[k])
        own, other = _products_at(state, record, side)
        if deferring and moved:
            own += deferred_product(space, record)
        score = scale * own + totals[_SCALE, 1 - side] * other
        residual = sign - score - state.intercept[0] - ridge * scale * raw[record]
        step = np.float32(residual / (space.diagonal[record] + ridge + stiffness) / scale)
        if sign * (raw[record] + step) < 0:
            step = -raw[record]
        if step != 0:
            _move(state, record, side, step, own, other, deferring)
            state.intercept[0] += stiffness * scale * step
            moved = True
    add_queued_rows(space, products[side])
    if deferring and moved:
        add_deferred_rows(space, products[side])


@inner_kernel
def _catch_up(state: SquaredHingeState, records: Ints32, side: int, round_: int) -> None:
    """Add what is due of these records' pending products."""
    # A record that is flagged only because its products lag would be flagged for ever.
    tightest = allowed(state.tolerance, state.totals[_COUNT], 1, 0.0)
    error = _LAG * tightest / (1 + (round_ // _SLOW_ROUND) ** 2)
    for either in range(2):
        if either == side or round_ >= _SLOW_ROUND:
            raw_error, out = error / state.totals[_SCALE, either], state.products[either]
            add_due_columns(state.space, state.pending, either, records, raw_error, out)


@inline_kernel
def _products_at(
    state: SquaredHingeState, record: Index, side: Index
) -> tuple[np.float32, np.float32]:
    """A record's exact products with its own class and with the other."""
    own = entry_after_queue(state.space, record, state.products[side])
    other = state.products[1 - side, record]
    if state.space.is_whole:
        return own, other
    low, high = pending_products(state.space, state.pending, record)
    return (own + high, other + low) if side else (own + low, other + high)


@inline_kernel
def _move(
    state: SquaredHingeState,
    record: Index,
    side: Index,
    step: np.float32,
    own: np.float32,
    other: np.float32,
    deferring: bool | np.bool_,
) -> None:
    """Add `step` to a raw coefficient, whose products are `own` and `other`."""
    totals, out = state.totals, state.products[side]
    before = np.float64(state.raw[record])
    state.raw[record] += step
    change = state.raw[record] - before
    totals[_SUM, side] += change
    totals[_SQUARES, side] += change * (2 * before + change)
    totals[_SELF, side] += change * (2 * own + change * state.space.diagonal[record])
    for either in range(2):
        totals[_CROSS, either] += change * other
    step = np.float32(change)
    if not state.space.is_whole:
        hold_row(state.space, state.pending, side, record, step, out)
    elif deferring:
        defer_row(state.space, record, step, out)
    else:
        queue_row(state.space, record, step, out)


@inner_kernel
def _recount(state: SquaredHingeState) -> None:
    """Drop the rounding errors that running totals gather, which could stall a hard fit."""
    totals = state.totals
    for side in range(2):
        totals[_SELF, side] = totals[_CROSS, side] = 0
    for record in range(len(state.raw)):
        side, raw = int(state.signs[record] > 0), np.float64(state.raw[record])
        if raw != 0:
            own, other = _products_at(state, record, side)
            totals[_SELF, side] += raw * own
            totals[_CROSS, side] += raw * other


@inner_kernel
def _rescale(state: SquaredHingeState) -> None:
    """Solve for both scales, and for how stiff that leaves the intercept."""
    totals = state.totals
    down, up = totals[_SUM, 0], totals[_SUM, 1]
    low = totals[_SELF, 0] + totals[_RIDGE, 0] * totals[_SQUARES, 0] + down * down
    high = totals[_SELF, 1] + totals[_RIDGE, 1] * totals[_SQUARES, 1] + up * up
    low_cross, high_cross = totals[_CROSS, 0] + down * up, totals[_CROSS, 1] + down * up
    determinant = low * high - low_cross * high_cross
    irrelevant = (-down * high - up * low_cross) / determinant
    relevant = (up * low + down * high_cross) / determinant
    state.intercept[1] = 1
    if 1e-3 < irrelevant < 1e3 and 1e-3 < relevant < 1e3:
        totals[_SCALE, 0], totals[_SCALE, 1] = irrelevant, relevant
        absorbed = down * down * high - down * up * (low_cross + high_cross) + up * up * low
        state.intercept[1] = min(max(1 - absorbed / determinant, 0.0), 1.0)
    state.intercept[0] = totals[_SCALE, 0] * down + totals[_SCALE, 1] * up


@inner_kernel
def _score_and_flag(state: SquaredHingeState, scores: Floats32) -> int:
    """Score every record, flag those that violate the optimum's conditions, and count them."""
    totals, signs, raw, flags = state.totals, state.signs, state.raw, state.flags
    products = state.products
    low, high = np.float32(totals[_SCALE, 0]), np.float32(totals[_SCALE, 1])
    low_ridge = np.float32(totals[_SCALE, 0] * totals[_RIDGE, 0])
    high_ridge = np.float32(totals[_SCALE, 1] * totals[_RIDGE, 1])
    low_tol, high_tol = np.float32(totals[_TOL, 0]), np.float32(totals[_TOL, 1])
    intercept, any_flag = np.float32(state.intercept[0]), np.int8(0)
    for record in range(len(scores)):
        score = low * products[0, record] + high * products[1, record] + intercept
        scores[record] = score
        sign = np.float32(signs[record])
        ridge = high_ridge if sign > 0 else low_ridge
        tol = high_tol if sign > 0 else low_tol
        shortfall = sign * (sign - score - ridge * raw[record])
        flag = np.int8((shortfall > tol) | ((shortfall < -tol) & (raw[record] != 0)))
        flags[record] = flag
        any_flag = np.int8(any_flag | flag)
    return int(any_flag)
