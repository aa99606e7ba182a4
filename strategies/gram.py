"""Products with a review's Gram matrix K: all that a linear SVM needs to know of its records.

Solvers work in the dual and reach the features only through the kernels here. Those read a
stored K where it fits and the features themselves where it does not.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats32, Index, Ints, Ints32
from screensim.strategies.jit import fence, inline_kernel, inner_kernel, lean_kernel, vector_kernel

QUEUE_LENGTH = 4  # Memory serves four streams nearly as fast as one.


class Space(NamedTuple):
    """One feature matrix, laid out for products with K."""

    diagonal: Floats32
    private: Floats32  # The part of the diagonal from terms that no other record has.
    frequent: Floats32  # Dense columns of the first terms, one a row.
    record_starts: Ints
    record_terms: Ints32
    record_values: Floats32
    term_starts: Ints  # The other terms' columns.
    term_records: Ints32
    term_values: Floats32
    is_dense: bool  # Every term is frequent, and most records have it.
    row_cost: float  # Computing a row of K takes as long as adding this many,
    pass_cost: float  # and one pass over the features as long as adding this many.
    is_whole: bool  # `rows` has room for all of K, and threads share it. Else the rows last used.
    rows: Floats32
    slots: Ints32  # Each record's place in `rows`, or -1.
    holders: Ints32  # The record in each slot, or -1.
    last_used: Ints  # By slot, and then the clock.
    new_row: Floats32  # Scratch.
    queue: Ints32  # The slots of the rows that wait to be added, and then their number.
    queued_amounts: Floats32
    weights: Floats32  # Σ amount·x over the rows that are deferred, else zero.


@lean_kernel
def add_rows(space: Space, records: Ints32, amounts: Floats32, out: Floats32) -> None:
    """out += Σ amounts[k]·K[records[k]]. Many rows in one call cost far less than one by one."""
    if worth_deferring(space, records):
        for k in range(len(records)):
            defer_row(space, np.int64(records[k]), amounts[k], out)
        add_deferred_rows(space, out)
    elif space.is_whole:
        for record in records:
            slot_of(space, np.int64(record))
        add_dense_rows(space.rows, records, amounts, out)
    else:
        for k in range(len(records)):
            queue_row(space, np.int64(records[k]), amounts[k], out)
        add_queued_rows(space, out)


@inline_kernel
def slot_of(space: Space, record: Index) -> Index:
    """Where K[record] is in `space.rows`. If it was not there, it is now."""
    if not space.is_whole:
        return _cache_row(space, record)
    if space.slots[record] < 0:
        _store_row(space, record)
    fence()
    return record


@inner_kernel
def _store_row(space: Space, record: Index) -> None:
    """Rows are made when first needed, as a short replay needs few."""
    # Made aside and copied, so that two threads that make one row write the same values.
    _compute_row(space, record, space.new_row)
    _copy(space.new_row, space.rows[record])
    fence()
    space.slots[record] = record


@inner_kernel
def _cache_row(space: Space, record: Index) -> Index:
    slots, holders, last_used = space.slots, space.holders, space.last_used
    if slots[record] < 0:
        oldest = 0
        for slot in range(len(holders)):
            oldest = slot if last_used[slot] < last_used[oldest] else oldest
        if holders[oldest] >= 0:
            slots[holders[oldest]] = -1
        slots[record], holders[oldest] = oldest, record
        _compute_row(space, record, space.rows[oldest])
    last_used[-1] += 1
    last_used[slots[record]] = last_used[-1]
    return np.int64(slots[record])


@inline_kernel
def queue_row(space: Space, record: Index, amount: np.float32, out: Floats32) -> None:
    """Begin out += amount·K[record]. `add_queued_rows` completes it."""
    rows, queue, amounts = space.rows, space.queue, space.queued_amounts
    n_queued = queue[QUEUE_LENGTH]
    queue[n_queued], amounts[n_queued] = slot_of(space, record), amount
    queue[QUEUE_LENGTH] = (n_queued + 1) % QUEUE_LENGTH
    if queue[QUEUE_LENGTH] == 0:
        r0, r1, r2, r3 = rows[queue[0]], rows[queue[1]], rows[queue[2]], rows[queue[3]]
        a0, a1, a2, a3 = amounts[0], amounts[1], amounts[2], amounts[3]
        for j in range(len(out)):
            out[j] = out[j] + a0 * r0[j] + a1 * r1[j] + a2 * r2[j] + a3 * r3[j]


@inline_kernel
def entry_after_queue(space: Space, record: Index, out: Floats32) -> np.float32:
    """What out[record] will be once the queued rows are added."""
    entry = out[record]
    for k in range(space.queue[QUEUE_LENGTH]):
        entry += space.queued_amounts[k] * space.rows[space.queue[k], record]
    return entry


@inner_kernel
def add_queued_rows(space: Space, out: Floats32) -> None:
    for k in range(space.queue[QUEUE_LENGTH]):
        _add_row(space.rows[space.queue[k]], space.queued_amounts[k], out)
    space.queue[QUEUE_LENGTH] = 0


@inner_kernel
def worth_deferring(space: Space, records: Ints32) -> bool:
    """Whether one pass over the features is quicker than these rows of K, one by one."""
    n_absent = 0
    if not space.is_whole:
        for record in records:
            n_absent += space.slots[record] < 0
    return len(records) + n_absent * space.row_cost > space.pass_cost


@inner_kernel
def defer_row(space: Space, record: Index, amount: np.float32, out: Floats32) -> None:
    """Begin out += amount·K[record]. `add_deferred_rows` completes it."""
    terms, values, weights = space.record_terms, space.record_values, space.weights
    start, end = space.record_starts[record], space.record_starts[record + 1]
    out[record] += amount * space.private[record]
    for entry in range(np.uint64(start), np.uint64(end)):
        weights[np.uint32(terms[entry])] += amount * values[entry]


@inner_kernel
def deferred_product(space: Space, record: Index) -> np.float32:
    """What the deferred rows have yet to add to this record's entry."""
    start, end = space.record_starts[record], space.record_starts[record + 1]
    return _sparse_dot(space.record_terms[start:end], space.record_values[start:end], space.weights)


@inner_kernel
def add_deferred_rows(space: Space, out: Floats32) -> None:
    starts, terms, values = space.record_starts, space.record_terms, space.record_values
    weights = space.weights
    if space.is_dense:
        for term in range(len(weights)):
            _add_row(space.frequent[term], weights[term], out)
    else:
        for record in range(len(out)):
            start, end = starts[record], starts[record + 1]
            out[record] += _sparse_dot(terms[start:end], values[start:end], weights)
    for term in range(len(weights)):
        weights[term] = 0


@inner_kernel
def compute_entries(space: Space, record: Index, others: Ints32, out: Floats32) -> None:
    """Set `out` to K[record] at `record` and `others` alone. No row may be deferred."""
    out[record] = 0
    defer_row(space, record, np.float32(1), out)
    out[record] += deferred_product(space, record)
    for other in others:
        out[other] = deferred_product(space, np.int64(other))
    for entry in range(space.record_starts[record], space.record_starts[record + 1]):
        space.weights[space.record_terms[entry]] = 0


@inner_kernel
def worth_computing_entries(space: Space, records: Ints32, n_entries: int) -> bool:
    """Whether to compute only some entries of these rows, which a pass is going to add anyway."""
    dearer = space.row_cost * len(space.diagonal) > 2 * space.pass_cost * n_entries
    return not space.is_whole and dearer and worth_deferring(space, records)


@vector_kernel
def _sparse_dot(terms: Ints32, values: Floats32, weights: Floats32) -> np.float32:
    total = np.float32(0)
    for k in range(len(terms)):
        total += values[k] * weights[np.uint32(terms[k])]
    return total


@lean_kernel
def compute_rows(space: Space, first: int, rows: Floats32) -> None:
    """Fill `rows` with those of K from `first` on."""
    for k in range(len(rows)):
        if space.is_whole:
            _copy(space.rows[slot_of(space, first + k)], rows[k])
        else:
            _compute_row(space, first + k, rows[k])


@inner_kernel
def _compute_row(space: Space, record: Index, out: Floats32) -> None:
    for other in range(len(out)):
        out[other] = 0
    out[record] = space.private[record]
    start, end = space.record_starts[record], space.record_starts[record + 1]
    terms, amounts = space.record_terms[start:end], space.record_values[start:end]
    n_frequent, split = len(space.frequent), 0
    while split < len(terms) and terms[split] < n_frequent:
        split += 1
    add_dense_rows(space.frequent, terms[:split], amounts[:split], out)
    starts, records, values = space.term_starts, space.term_records, space.term_values
    for k in range(split, len(terms)):
        column, amount = terms[k] - n_frequent, amounts[k]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            out[np.uint32(records[entry])] += amount * values[entry]


@inner_kernel
def add_columns_thrice(space: Space, terms: Ints32, amounts: Floats32, out: Floats32) -> None:
    """out[r] += Σ amounts[r, k]·X[:, terms[k]] for three rows r, reading each column once.

    `terms` must rise.
    """
    out0, out1, out2, dense = out[0], out[1], out[2], space.frequent
    a, b, c = amounts[0], amounts[1], amounts[2]
    k = 0
    while k + 3 < len(terms) and terms[k + 3] < len(dense):
        x0, x1, x2, x3 = (
            dense[terms[k]],
            dense[terms[k + 1]],
            dense[terms[k + 2]],
            dense[terms[k + 3]],
        )
        a0, a1, a2, a3 = a[k], a[k + 1], a[k + 2], a[k + 3]
        b0, b1, b2, b3 = b[k], b[k + 1], b[k + 2], b[k + 3]
        c0, c1, c2, c3 = c[k], c[k + 1], c[k + 2], c[k + 3]
        for j in range(len(out0)):
            v0, v1, v2, v3 = x0[j], x1[j], x2[j], x3[j]
            out0[j] += a0 * v0 + a1 * v1 + a2 * v2 + a3 * v3
            out1[j] += b0 * v0 + b1 * v1 + b2 * v2 + b3 * v3
            out2[j] += c0 * v0 + c1 * v1 + c2 * v2 + c3 * v3
        k += 4
    while k < len(terms) and terms[k] < len(dense):
        for row in range(3):
            _add_row(dense[terms[k]], amounts[row, k], out[row])
        k += 1
    starts, records, values = space.term_starts, space.term_records, space.term_values
    for rare in range(k, len(terms)):
        column, a0, b0, c0 = terms[rare] - len(dense), a[rare], b[rare], c[rare]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            record, value = np.uint32(records[entry]), values[entry]
            out0[record] += a0 * value
            out1[record] += b0 * value
            out2[record] += c0 * value


@inner_kernel
def add_dense_rows(matrix: Floats32, rows: Ints32, amounts: Floats32, out: Floats32) -> None:
    # Four rows to a pass, so that `out` is read and written a quarter as often.
    whole = len(rows) - len(rows) % 4
    for k in range(0, whole, 4):
        r0, r1, r2, r3 = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        a0, a1, a2, a3 = amounts[k], amounts[k + 1], amounts[k + 2], amounts[k + 3]
        for j in range(len(out)):
            out[j] += (
                a0 * matrix[r0, j] + a1 * matrix[r1, j] + a2 * matrix[r2, j] + a3 * matrix[r3, j]
            )
    for k in range(whole, len(rows)):
        _add_row(matrix[rows[k]], amounts[k], out)


@inline_kernel
def _add_row(row: Floats32, amount: np.float32, out: Floats32) -> None:
    for other in range(len(out)):
        out[other] += amount * row[other]


@inline_kernel
def _copy(row: Floats32, out: Floats32) -> None:
    for other in range(len(out)):
        out[other] = row[other]
