"""The hinge-loss SVM with a cost for each record, and an unpenalised intercept or none.

In the dual, w = Σ coefficients[i]·x_i. A coefficient lies between 0 and its record's limit, which
is sign × cost, and with an intercept the coefficients sum to 0. A record's gradient is its sign
minus w·x. At the optimum, none that can rise is above the intercept and none that can fall is
below it. Rounds of SMO on the records near the margin alternate with a check of all the others.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Ints32
from screensim.strategies.gram import (
    Space,
    add_rows,
    compute_entries,
    slot_of,
    worth_computing_entries,
)
from screensim.strategies.jit import compiled_method, inner_kernel, vector_kernel
from screensim.strategies.solvers.smo import (
    FAR,
    WorkingSet,
    admit,
    empty_working_set,
    evict,
    optimise,
)
from screensim.strategies.solvers.sorting import sort_records

_NEAR = 0.1  # A record stays in the working set while it may end this close to the margin.
_SPARE_SLOTS = 256
_MANY_WAITING = 16  # So many violators outside mean a long solve, which repays a smaller set.
_ROUND_STEPS = 100  # What a round counts for against the limit on steps, besides its own.


class HingeDual(NamedTuple):
    """The last solution, from which the next problem is solved."""

    space: Space
    working: WorkingSet
    fit_intercept: bool
    limits: Floats
    coefficients: Floats
    intercept: Floats
    products: Floats  # w·x for every record, where w is made of `applied`.
    applied: Floats
    records: Ints32  # Scratch, as are the next two.
    amounts: Floats32
    row: Floats32

    def solve_hinge(
        self, limits: Floats, scale: float, tol: float, max_steps: int, scores: Floats32
    ) -> bool:
        return solve_hinge(self, limits, scale, tol, max_steps, scores)

    def start_from(self, other: HingeDual) -> None:
        _copy_solution(other, self)


# So that a learner's code can also be run by Python, on a `Primal`.
compiled_method(HingeDual.solve_hinge)
compiled_method(HingeDual.start_from)


def empty_dual(space: Space, fit_intercept: bool) -> HingeDual:
    n = len(space.diagonal)
    return HingeDual(
        space=space,
        working=empty_working_set(n),
        fit_intercept=fit_intercept,
        limits=np.zeros(n),
        coefficients=np.zeros(n),
        intercept=np.zeros(1),
        products=np.zeros(n),
        applied=np.zeros(n),
        records=np.empty(n, np.int32),
        amounts=np.empty(n, np.float32),
        row=np.empty(n, np.float32),
    )


@inner_kernel
def _copy_solution(source: HingeDual, target: HingeDual) -> None:
    target.intercept[0] = source.intercept[0]
    for record in range(len(source.limits)):
        target.limits[record] = source.limits[record]
        target.coefficients[record] = source.coefficients[record]
        target.products[record] = source.products[record]
        target.applied[record] = source.applied[record]


@inner_kernel
def solve_hinge(
    dual: HingeDual, limits: Floats, scale: float, tol: float, max_steps: int, scores: Floats32
) -> bool:
    """Solve to a largest KKT violation of `tol`, score every record, and say if that was reached.

    The start is the last solution times `scale`. Scaling reads no Gram row, so it is the cheap
    way to follow a drift in the cost that most records at their limit share.
    """
    excess = _move_limits(
        dual.coefficients, dual.applied, dual.products, dual.limits, limits, scale
    )
    if dual.fit_intercept and excess != 0:
        _restore_sum(dual, excess, tol)
    gap = 2 * tol if dual.fit_intercept else tol
    level, steps_left = dual.intercept[0], max_steps
    while True:
        _update_products(dual)
        top, bottom = _extreme_gradients(
            dual.coefficients, limits, dual.products, dual.fit_intercept
        )
        if top - bottom <= gap or steps_left <= 0:
            break
        level = min(max(level, bottom), top)
        complete = _choose_working_set(dual, level, _NEAR + top - bottom)
        # While violators wait outside, an exact answer for those inside would be wasted.
        round_gap = 0.98 * gap if complete else max(0.98 * gap, 0.1 * (top - bottom))
        n_steps, level = _optimise_working_set(dual, level, round_gap, steps_left)
        steps_left -= n_steps + _ROUND_STEPS
    intercept = dual.intercept[0] = (top + bottom) / 2 if dual.fit_intercept else 0.0
    products = dual.products
    for record in range(len(scores)):
        scores[record] = products[record] + intercept
    return top - bottom <= gap


@vector_kernel
def _move_limits(
    coefficients: Floats,
    applied: Floats,
    products: Floats,
    old_limits: Floats,
    limits: Floats,
    scale: float,
) -> float:
    """Bring the coefficients within new limits, and return their sum unless it is negligible."""
    for record in range(len(limits)):
        products[record] *= scale
    total = size = 0.0
    for record in range(len(limits)):
        old, limit = coefficients[record], limits[record]
        scaled = old * scale
        new = min(max(scaled, min(limit, 0.0)), max(limit, 0.0))
        if (old == old_limits[record]) & (old * limit > 0):
            new = limit
        coefficients[record], old_limits[record] = new, limit
        applied[record] = new if abs(new - scaled) <= 1e-12 * abs(new) else scaled
        total += new
        size += abs(new)
    return total if abs(total) > 1e-10 * size else 0.0


@inner_kernel
def _restore_sum(dual: HingeDual, excess: float, tol: float) -> None:
    """Take `excess` off the coefficients: from those between their bounds, as far as they allow."""
    coefficients, limits, diagonal = dual.coefficients, dual.limits, dual.space.diagonal
    members, side = dual.working.records[1 : dual.working.size[0]], 1.0 if excess > 0 else -1.0
    left = abs(excess)
    for _ in range(3):
        for k in range(len(members)):
            record = members[k]
            old, limit = coefficients[record], limits[record]
            if old != 0 and old != limit:
                # Even shares disturb least, but a tiny excess is not worth touching everyone.
                share = min(left, max(2 * left / (len(members) - k), tol / diagonal[record]))
                new = min(max(old - side * share, min(limit, 0.0)), max(limit, 0.0))
                coefficients[record] = new
                left -= abs(new - old)
                if left <= 1e-9 * abs(excess):
                    return
    heavy = 0.0
    for record in range(len(limits)):
        heavy += max(side * coefficients[record], 0.0)
    for record in range(len(limits)):
        if side * coefficients[record] > 0:
            coefficients[record] *= 1 - left / heavy if left < heavy * (1 - 1e-9) else 0.0


@inner_kernel
def _update_products(dual: HingeDual) -> None:
    coefficients, applied, products = dual.coefficients, dual.applied, dual.products
    records, amounts, change = dual.records, dual.amounts, dual.row
    n_moved = 0
    for record in range(len(products)):
        if coefficients[record] != applied[record]:
            records[n_moved], amounts[n_moved] = record, coefficients[record] - applied[record]
            applied[record] = coefficients[record]
            n_moved += 1
    if n_moved == 0:
        return
    # Only the change is summed in single precision, so that a long replay does not drift.
    for record in range(len(products)):
        change[record] = 0
    add_rows(dual.space, records[:n_moved], amounts[:n_moved], change)
    for record in range(len(products)):
        products[record] += change[record]


@vector_kernel
def _extreme_gradients(
    coefficients: Floats, limits: Floats, products: Floats, fit_intercept: bool
) -> tuple[float, float]:
    """The highest gradient of a coefficient that can rise, and the lowest of one that can fall."""
    top, bottom = (-FAR, FAR) if fit_intercept else (0.0, 0.0)
    for record in range(len(limits)):
        coefficient, limit = coefficients[record], limits[record]
        gradient = (1.0 if limit > 0 else -1.0) - products[record]
        top = np.fmax(top, gradient if coefficient < max(limit, 0.0) else -FAR)
        bottom = np.fmin(bottom, gradient if coefficient > min(limit, 0.0) else FAR)
    return top, bottom


@inner_kernel
def _choose_working_set(dual: HingeDual, level: float, near: float) -> bool:
    """Swap settled records for the worst violators, and say if all violators are now inside."""
    working, coefficients, limits = dual.working, dual.coefficients, dual.limits
    products, violations, waiting, slots = dual.products, dual.amounts, dual.records, working.slots
    for record in range(len(limits)):
        coefficient, limit = coefficients[record], limits[record]
        above = (1.0 if limit > 0 else -1.0) - products[record] - level
        rising = above if coefficient < max(limit, 0.0) else -FAR
        violations[record] = max(rising, -above if coefficient > min(limit, 0.0) else -FAR)
    n_waiting = 0
    for record in range(len(limits)):
        if (violations[record] > 0) & (slots[record] == 0):
            waiting[n_waiting] = record
            n_waiting += 1
    roomy = _SPARE_SLOTS
    for record in working.records[1 : working.size[0]]:
        roomy += 2 * ((coefficients[record] != 0) & (coefficients[record] != limits[record]))
    # Thousands can lie near the margin and yet stay at a bound. They would slow every step.
    near = 0.0 if working.size[0] > roomy or n_waiting > _MANY_WAITING else near
    for slot in range(working.size[0] - 1, 0, -1):
        if violations[working.records[slot]] < -near:
            evict(working, slot, dual.space.is_whole)
    if n_waiting > 1:
        sort_records(waiting[:n_waiting], violations)  # Also keeps file order out of the slots.
    n_slots = len(working.records)
    intake = min(n_waiting, roomy // 4, n_slots // 2)
    while working.size[0] + intake > n_slots:
        slot = 1 + (waiting[n_waiting - 1] + 7919 * working.size[0]) % (n_slots // 2)
        evict(working, slot, dual.space.is_whole)
    _admit_all(dual, waiting[n_waiting - intake : n_waiting])
    return intake == n_waiting


@inner_kernel
def _admit_all(dual: HingeDual, records: Ints32) -> None:
    space, working = dual.space, dual.working
    sparingly = worth_computing_entries(space, records, working.size[0] + len(records))
    for k in range(len(records)):
        record = np.int64(records[k])
        if sparingly and space.slots[record] < 0:
            compute_entries(space, record, working.records[1 : working.size[0]], dual.row)
            admit(working, record, dual.row, space.is_whole)
        else:
            admit(working, record, space.rows[slot_of(space, record)], space.is_whole)


@inner_kernel
def _optimise_working_set(
    dual: HingeDual, level: float, gap: float, max_steps: int
) -> tuple[int, float]:
    """Run SMO. Return its number of steps, and the intercept that suits the working set."""
    working, coefficients, limits = dual.working, dual.coefficients, dual.limits
    records, gradient, products = working.records, working.gradient, dual.products
    inside, lower, upper = working.coefficients, working.lower, working.upper
    upper[0] = 0.0 if dual.fit_intercept else FAR
    lower[0], inside[0], gradient[0] = -upper[0], 0.0, -level
    for slot in range(1, working.size[0]):
        record = np.uint32(records[slot])
        limit = limits[record]
        inside[slot], lower[slot], upper[slot] = coefficients[record], min(limit, 0), max(limit, 0)
        gradient[slot] = (1.0 if limit > 0 else -1.0) - products[record] - level
    n_steps = optimise(working, dual.space.rows, gap, max_steps)
    top, bottom = -FAR, FAR
    for slot in range(1, working.size[0]):
        coefficients[np.uint32(records[slot])] = inside[slot]
        top = max(top, gradient[slot] - working.cannot_rise[slot])
        bottom = min(bottom, gradient[slot] + working.cannot_fall[slot])
    return n_steps, level + (top + bottom) / 2 if dual.fit_intercept else 0.0
