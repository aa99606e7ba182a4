"""The dot products between a review's records: all that a linear SVM needs to know of them.

Solvers work in the dual and reach the features only through the kernels here. Those read a
stored Gram matrix where it fits and the features themselves where it does not.
"""

import threading
from typing import NamedTuple

import numpy as np
from scipy import sparse

from screensim.arrays import Floats32, Index, Ints, Ints32, Matrix
from screensim.strategies.jit import inline_kernel, inner_kernel, kernel, lean_kernel, vector_kernel

MAX_GRAM_RECORDS = 15_000  # 900 MB. Fixed, so that results do not depend on the machine's memory.
_CACHED_ENTRIES = 150_000_000  # 600 MB of rows for each replay of a larger review.
_FREQUENT_SHARE = 0.08  # Above this, a term's column is quicker to add dense than to scatter.
_ENTRIES_TO_A_TERM = 6  # Adding this many entries of K takes as long as one sparse product term.
_ROWS_TO_COMPUTE_ONE = 60  # Computing a row takes as long as adding this many.


class Space(NamedTuple):
    """One feature matrix, laid out for products with its Gram matrix K."""

    gram: Floats32  # Empty for a large review.
    diagonal: Floats32
    private: Floats32  # The part of the diagonal from terms that no other record has.
    frequent: Floats32  # Dense columns of the first terms, one a row.
    record_starts: Ints
    record_terms: Ints32
    record_values: Floats32
    term_starts: Ints  # The other terms' columns.
    term_records: Ints32
    term_values: Floats32
    weights: Floats32  # Σ amount·x over the rows that are deferred, else zero.
    cached_rows: Floats32  # The first rows asked for, where `gram` is empty.
    slots: Ints32  # Each record's place in `cached_rows`, or -1. Last comes the number used.
    queue: Ints32  # The slots of up to four rows that wait to be added, and then their number.
    queued_amounts: Floats32


class FeatureViews:
    """A review's feature matrices. Most methods have one; RelRank has two."""

    def __init__(self, *matrices: Matrix) -> None:
        self.matrices = matrices
        self.n_records: int = matrices[0].shape[0]
        self._spaces: dict[int, Space] = {}
        self._lock = threading.Lock()

    def space(self, view: int = 0) -> Space:
        """The view's space, built once and shared, with scratch memory of the caller's own."""
        view %= len(self.matrices)
        with self._lock:
            if view not in self._spaces:
                self._spaces[view] = build_space(self.matrices[view])
        shared = self._spaces[view]
        n_cached = 0 if len(shared.gram) else _CACHED_ENTRIES // self.n_records
        return shared._replace(
            weights=np.zeros(len(shared.weights), np.float32),
            cached_rows=np.empty((min(n_cached, self.n_records), self.n_records), np.float32),
            slots=shared.slots.copy(),
            queue=shared.queue.copy(),
            queued_amounts=shared.queued_amounts.copy(),
        )


def build_space(matrix: Matrix) -> Space:
    """Lay out a sparse or dense matrix, and store its Gram matrix if that is small enough."""
    rows = sparse.csr_array(matrix, dtype=np.float32)
    n_records = rows.shape[0]
    counts = np.bincount(rows.indices, minlength=rows.shape[1])
    shared = np.flatnonzero(counts > 1)
    shared = shared[np.argsort(-counts[shared], kind="stable")]
    n_frequent = np.count_nonzero(counts[shared] > _FREQUENT_SHARE * n_records)
    by_term = rows[:, shared].tocsc()
    by_record = by_term.tocsr()
    starts = by_term.indptr
    head = (by_term.data, by_term.indices, starts[: n_frequent + 1])
    squares = np.square(rows.data)
    diagonal = _row_sums(squares, rows.indptr)
    squares *= (counts == 1)[rows.indices]
    space = Space(
        gram=np.empty((0, 0), np.float32),
        diagonal=diagonal,
        private=_row_sums(squares, rows.indptr, np.float32),
        frequent=sparse.csr_array(head, shape=(n_frequent, n_records)).toarray(),
        record_starts=by_record.indptr.astype(np.int64),
        record_terms=by_record.indices.astype(np.int32, copy=False),
        record_values=by_record.data,
        term_starts=starts[n_frequent:].astype(np.int64),
        term_records=by_term.indices.astype(np.int32, copy=False),
        term_values=by_term.data,
        weights=np.zeros(len(shared), np.float32),
        cached_rows=np.empty((0, 0), np.float32),
        slots=np.append(np.full(n_records, -1, np.int32), np.int32(0)),
        queue=np.zeros(5, np.int32),
        queued_amounts=np.zeros(4, np.float32),
    )
    if n_records > MAX_GRAM_RECORDS:
        return space
    gram = np.empty((n_records, n_records), np.float32)
    _fill_gram(space, gram)
    return space._replace(gram=gram)


def _row_sums(values: Floats32, starts: Ints, precision: type = np.float64) -> Floats32:
    one_column = (values, np.zeros(len(values), starts.dtype), starts)
    sums = sparse.csr_array(one_column, shape=(len(starts) - 1, 1)) @ np.ones(1, precision)
    return sums.astype(np.float32)


@kernel
def gram_row(space: Space, record: Index, buffer: Floats32) -> Floats32:
    """K[record], for reading only. It is computed into `buffer` if there is no room to keep it."""
    if len(space.gram):
        return space.gram[record]
    slot = _cache_row(space, record, buffer)
    return space.cached_rows[slot] if slot >= 0 else buffer


@inline_kernel
def queue_row(
    space: Space, record: Index, amount: np.float32, buffer: Floats32, out: Floats32
) -> None:
    """Begin out += amount·K[record]. `add_queued_rows` completes it.

    Stored rows wait until there are four, as memory serves four streams nearly as fast as one.
    """
    rows = space.gram if len(space.gram) else space.cached_rows
    queue, amounts = space.queue, space.queued_amounts
    slot = record if len(space.gram) else _cache_row(space, record, buffer)
    if slot < 0:
        _add_row(buffer, amount, out)
        return
    queue[queue[4]], amounts[queue[4]] = slot, amount
    queue[4] = (queue[4] + 1) % 4
    if queue[4] == 0:
        r0, r1, r2, r3 = rows[queue[0]], rows[queue[1]], rows[queue[2]], rows[queue[3]]
        a0, a1, a2, a3 = amounts[0], amounts[1], amounts[2], amounts[3]
        for j in range(len(out)):
            out[j] = out[j] + a0 * r0[j] + a1 * r1[j] + a2 * r2[j] + a3 * r3[j]


@inline_kernel
def entry_after_queue(space: Space, record: Index, out: Floats32) -> np.float32:
    """What out[record] will be once the queued rows are added."""
    rows, entry = space.gram if len(space.gram) else space.cached_rows, out[record]
    for k in range(space.queue[4]):
        entry += space.queued_amounts[k] * rows[space.queue[k], record]
    return entry


@inner_kernel
def add_queued_rows(space: Space, out: Floats32) -> None:
    rows = space.gram if len(space.gram) else space.cached_rows
    for k in range(space.queue[4]):
        _add_row(rows[space.queue[k]], space.queued_amounts[k], out)
    space.queue[4] = 0


@inline_kernel
def _add_row(row: Floats32, amount: np.float32, out: Floats32) -> None:
    for other in range(len(out)):
        out[other] += amount * row[other]


@inner_kernel
def _cache_row(space: Space, record: Index, buffer: Floats32) -> int:
    """The row's slot, or -1 if the cache is full and the row is in `buffer`."""
    slots = space.slots
    if slots[record] < 0:
        if slots[-1] < len(space.cached_rows):
            slots[record] = slots[-1]
            slots[-1] += 1
            buffer = space.cached_rows[slots[record]]
        _compute_row(space, record, buffer)
    return slots[record]


@lean_kernel
def add_rows(space: Space, records: Ints32, amounts: Floats32, out: Floats32) -> None:
    """out += Σ amounts[k]·K[records[k]]. Many rows in one call cost far less than one by one."""
    if len(space.gram) and not worth_deferring(space, records):
        _add_dense_rows(space.gram, records, amounts, out)
        return
    for k in range(len(records)):
        defer_row(space, np.int64(records[k]), amounts[k], out)
    add_deferred_rows(space, out)


@inner_kernel
def worth_deferring(space: Space, records: Ints32) -> bool:
    """Whether one pass over the features is quicker than these rows of K, one by one."""
    n_rows = len(records)
    if not len(space.gram):
        for record in records:
            n_rows += _ROWS_TO_COMPUTE_ONE * (space.slots[record] < 0)
    return n_rows * len(space.diagonal) > _ENTRIES_TO_A_TERM * len(space.record_terms)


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
    for record in range(len(out)):
        start, end = starts[record], starts[record + 1]
        out[record] += _sparse_dot(terms[start:end], values[start:end], weights)
    for term in range(len(weights)):
        weights[term] = 0


@vector_kernel
def _sparse_dot(terms: Ints32, values: Floats32, weights: Floats32) -> np.float32:
    total = np.float32(0)
    for k in range(len(terms)):
        total += values[k] * weights[np.uint32(terms[k])]
    return total


@lean_kernel
def _fill_gram(space: Space, gram: Floats32) -> None:
    for record in range(len(gram)):
        _compute_row(space, record, gram[record])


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
    _add_dense_rows(space.frequent, terms[:split], amounts[:split], out)
    starts, records, values = space.term_starts, space.term_records, space.term_values
    for k in range(split, len(terms)):
        column, amount = terms[k] - n_frequent, amounts[k]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            out[np.uint32(records[entry])] += amount * values[entry]


@inner_kernel
def _add_dense_rows(matrix: Floats32, rows: Ints32, amounts: Floats32, out: Floats32) -> None:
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
