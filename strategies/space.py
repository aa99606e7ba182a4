"""Laying out a review's feature matrices for the solvers, once for all seeds and folds."""

import threading
from typing import Any

import numpy as np
from scipy import sparse

from screensim.arrays import Floats32, Ints, Ints32, Matrix
from screensim.strategies.gram import QUEUE_LENGTH, Space, compute_rows
from screensim.strategies.jit import lean_kernel

MAX_GRAM_RECORDS = 15_000  # 900 MB. Fixed, so that results do not depend on the machine's memory.
_CACHED_ENTRIES = 150_000_000  # 600 MB of rows for each replay of a larger review.
_FREQUENT_SHARE = 0.08  # Above this, a term's column is quicker to add dense than to scatter.
_ENTRIES_TO_A_TERM = 6  # Adding this many entries of K takes as long as one sparse product term.
_ROWS_TO_COMPUTE_ONE = 60  # From sparse features.


class FeatureViews:
    """A review's feature matrices. Most methods have one; RelRank has two."""

    def __init__(self, *matrices: Matrix, worth_gram: bool = True) -> None:
        self.matrices = matrices
        self.n_records: int = matrices[0].shape[0]
        self._is_whole = worth_gram and self.n_records <= MAX_GRAM_RECORDS
        self._spaces: dict[int, Space] = {}
        self._columns: Space | None = None
        self._lock = threading.Lock()

    def space(self, view: int = 0) -> Space:
        """The view's space, built once and shared, with scratch memory of the caller's own."""
        view %= len(self.matrices)
        with self._lock:
            if view not in self._spaces:
                self._spaces[view] = _build_space(self.matrices[view], self._is_whole)
        shared = self._spaces[view]
        own = _scratch(len(shared.weights))
        return shared._replace(**own, **({} if shared.is_whole else _row_cache(self.n_records)))

    def columns(self) -> Space:
        """The first view with every term that occurs, for a solver that needs no row of K."""
        with self._lock:
            if self._columns is None:
                self._columns = _build_space(self.matrices[0], is_whole=False, min_records=1)
        return self._columns


def _build_space(matrix: Matrix, is_whole: bool, min_records: int = 2) -> Space:
    """Lay out a sparse or dense matrix, with its whole Gram matrix or none of it."""
    by_term, diagonal, private = _shared_terms(matrix, min_records)
    n_records, n_terms = by_term.shape
    by_record, starts = by_term.tocsr(), by_term.indptr
    n_frequent = np.count_nonzero(np.diff(starts) > _FREQUENT_SHARE * n_records)
    head = (by_term.data, by_term.indices, starts[: n_frequent + 1])
    is_dense = bool(n_frequent == n_terms and 2 * by_term.nnz > n_terms * n_records)
    pass_cost = _ENTRIES_TO_A_TERM * by_term.nnz / n_records
    space = Space(
        diagonal=diagonal,
        private=private,
        frequent=sparse.csr_array(head, shape=(n_frequent, n_records)).toarray(),
        record_starts=by_record.indptr.astype(np.int64),
        record_terms=by_record.indices.astype(np.int32, copy=False),
        record_values=by_record.data,
        term_starts=starts[n_frequent:].astype(np.int64),
        term_records=by_term.indices.astype(np.int32, copy=False),
        term_values=by_term.data,
        is_dense=is_dense,
        row_cost=float(n_terms / 2 if is_dense else _ROWS_TO_COMPUTE_ONE),
        # Deferring a dense row costs as much as adding it, unless rows are very long.
        pass_cost=float(n_terms if is_dense and not is_whole else pass_cost),
        is_whole=is_whole,
        **_row_cache(0),
        **_scratch(n_terms),
    )
    if is_whole:
        space = space._replace(rows=np.empty((n_records, n_records), np.float32))
        compute_rows(space, 0, space.rows)
    return space


def _scratch(n_terms: int) -> dict[str, Any]:
    return {
        "queue": np.zeros(QUEUE_LENGTH + 1, np.int32),
        "queued_amounts": np.zeros(QUEUE_LENGTH, np.float32),
        "weights": np.zeros(n_terms, np.float32),
    }


def _row_cache(n_records: int) -> dict[str, Any]:
    # No fewer than a queue holds, or a row could be replaced while it waits.
    n_slots = min(max(_CACHED_ENTRIES // max(n_records, 1), QUEUE_LENGTH), n_records)
    return {
        "rows": np.empty((n_slots, n_records), np.float32),
        "slots": np.full(n_records, -1, np.int32),
        "holders": np.full(n_slots, -1, np.int32),
        "last_used": np.zeros(n_slots + 1, np.int64),
    }


def _shared_terms(matrix: Matrix, min_records: int) -> tuple[sparse.csc_array, Floats32, Floats32]:
    """The columns that enough records have, commonest first, and Space's two diagonals."""
    rows = sparse.csr_array(matrix, dtype=np.float32)
    if not rows.has_canonical_format:  # SciPy lets a row list one column twice.
        rows = rows.copy()
        rows.sum_duplicates()
    n_records, n_terms = rows.shape
    row_starts, terms = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
    counts = np.zeros(n_terms, np.int64)
    np.add.at(counts, terms, 1)
    shared = np.flatnonzero(counts >= min_records)
    shared = shared[np.argsort(-counts[shared], kind="stable")]
    starts = np.append(0, np.cumsum(counts[shared]))
    places = np.full(n_terms, -1, np.int64)
    places[shared] = starts[:-1]
    records, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    diagonal, private = np.zeros((2, n_records), np.float32)
    _deal(row_starts, terms, rows.data, places, records, values, diagonal, private)
    starts = starts.astype(sparse.get_index_dtype(maxval=starts[-1]))
    by_term = sparse.csc_array((values, records, starts), shape=(n_records, len(shared)))
    return by_term, diagonal, private


@lean_kernel
def _deal(
    row_starts: Ints,
    terms: Ints32,
    entries: Floats32,
    places: Ints,
    records: Ints32,
    values: Floats32,
    diagonal: Floats32,
    private: Floats32,
) -> None:
    """Move each entry to its term's next place, if it has one, and sum the squares."""
    for record in range(len(diagonal)):
        total = 0.0
        for entry in range(row_starts[record], row_starts[record + 1]):
            place, square = places[terms[entry]], entries[entry] * entries[entry]
            total += square
            if place < 0:
                private[record] += square
            else:
                records[place], values[place] = record, entries[entry]
                places[terms[entry]] += 1
        diagonal[record] = total
