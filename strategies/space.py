"""Laying out a review's feature matrices for the solvers, once for all seeds and folds."""

import threading
from typing import Any

import numpy as np
from scipy import sparse

from screensim.arrays import Floats32, Ints, Ints32, Matrix
from screensim.strategies.gram import QUEUE_LENGTH, Space
from screensim.strategies.jit import kernel, lean_kernel

MAX_GRAM_RECORDS = 15_000  # 900 MB. Fixed, so that results do not depend on the machine's memory.
_CACHED_ENTRIES = 150_000_000  # 600 MB of rows for each replay of a larger review.
_BYTES_A_RECORD = 10_000  # Its text and features.
_STATE_BYTES_A_RECORD = 500
_FREQUENT_SHARE = 0.14  # Above this, a term's column is quicker to add dense than to scatter.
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

    @property
    def shared_bytes(self) -> int:
        """About the most that a review's text, matrices and Gram matrices take."""
        gram = 4 * self.n_records * self._is_whole
        return len(self.matrices) * self.n_records * (_BYTES_A_RECORD + gram)

    @property
    def replay_bytes(self) -> int:
        """About the most that each replay or fit adds to that."""
        cache = 0 if self._is_whole else 4 * _n_slots(self.n_records)
        return len(self.matrices) * self.n_records * (_STATE_BYTES_A_RECORD + cache)

    def space(self, view: int = 0) -> Space:
        """The view's space, built once and shared, with scratch memory of the caller's own."""
        view %= len(self.matrices)
        with self._lock:
            if view not in self._spaces:
                self._spaces[view] = _build_space(self.matrices[view], self._is_whole)
        shared = self._spaces[view]
        own = _scratch(self.n_records, len(shared.weights))
        if not shared.is_whole:
            own |= _row_cache(self.n_records, _n_slots(self.n_records))
        return shared._replace(**own)

    def columns(self) -> Space:
        """The first view with every term that occurs, for a solver that needs no row of K."""
        with self._lock:
            if self._columns is None:
                self._columns = _build_space(self.matrices[0], is_whole=False, min_records=1)
        return self._columns


def _build_space(matrix: Matrix, is_whole: bool, min_records: int = 2) -> Space:
    """Lay out a sparse or dense matrix by record and by term, with the commonest terms first."""
    rows = sparse.csr_array(matrix, dtype=np.float32)
    if not rows.has_canonical_format:  # SciPy lets a row list one column twice.
        rows = rows.copy()
        rows.sum_duplicates()
    n_records = rows.shape[0]
    row_starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
    ranks, starts = _rank_terms(columns, rows.shape[1], n_records, min_records)
    n_terms, n_entries = len(starts) - 1, int(starts[-1])
    n_frequent = np.count_nonzero(np.diff(starts) > _FREQUENT_SHARE * n_records)
    is_dense = bool(n_frequent == n_terms and 2 * n_entries > n_terms * n_records)
    pass_cost = _ENTRIES_TO_A_TERM * n_entries / n_records
    space = Space(
        diagonal=np.zeros(n_records, np.float32),
        private=np.zeros(n_records, np.float32),
        frequent=np.zeros((n_frequent, n_records), np.float32),
        record_starts=np.zeros(n_records + 1, np.int64),
        record_terms=np.empty(n_entries, np.int32),
        record_values=np.empty(n_entries, np.float32),
        term_starts=starts[n_frequent:],
        term_records=np.empty(n_entries, np.int32),
        term_values=np.empty(n_entries, np.float32),
        is_dense=is_dense,
        row_cost=float(n_terms / 2 if is_dense else _ROWS_TO_COMPUTE_ONE),
        # Deferring a dense row costs as much as adding it, unless rows are very long.
        pass_cost=float(n_terms if is_dense and not is_whole else pass_cost),
        is_whole=is_whole,
        **_row_cache(n_records, n_records * is_whole),
        **_scratch(n_records, n_terms),
    )
    _fill_terms(space, row_starts, columns, rows.data, ranks, starts.copy())
    _fill_records(space, starts, space.record_starts.copy())
    return space


def _scratch(n_records: int, n_terms: int) -> dict[str, Any]:
    return {
        "new_row": np.empty(n_records, np.float32),
        "queue": np.zeros(QUEUE_LENGTH + 1, np.int32),
        "queued_amounts": np.zeros(QUEUE_LENGTH, np.float32),
        "weights": np.zeros(n_terms, np.float32),
    }


def _n_slots(n_records: int) -> int:
    # No fewer than a queue holds, or a row could be replaced while it waits.
    return min(max(_CACHED_ENTRIES // n_records, QUEUE_LENGTH), n_records)


def _row_cache(n_records: int, n_slots: int) -> dict[str, Any]:
    return {
        "rows": np.empty((n_slots, n_records), np.float32),
        "slots": np.full(n_records, -1, np.int32),
        "holders": np.full(n_slots, -1, np.int32),
        "last_used": np.zeros(n_slots + 1, np.int64),
    }


@kernel
def _rank_terms(
    columns: Ints32, n_columns: int, n_records: int, min_records: int
) -> tuple[Ints32, Ints]:
    """Each column's rank by its number of records (-1 for too few), and each rank's start."""
    ranks, n_with = np.zeros(n_columns, np.int32), np.zeros(n_records + 1, np.int64)
    for column in columns:
        ranks[np.uint32(column)] += 1
    for column in range(n_columns):
        n_with[np.uint32(ranks[column])] += 1
    starts = np.zeros(n_columns - n_with[:min_records].sum() + 1, np.int64)
    next_rank, rank = np.full(n_records + 1, -1, np.int32), 0
    for count in range(n_records, min_records - 1, -1):
        next_rank[count] = rank
        for _ in range(n_with[count]):
            starts[rank + 1] = starts[rank] + count
            rank += 1
    for column in range(n_columns):
        own = np.uint32(ranks[column])
        ranks[column] = next_rank[own]
        next_rank[own] += own >= min_records
    return ranks, starts


@lean_kernel
def _fill_terms(
    space: Space, row_starts: Ints, columns: Ints32, entries: Floats32, ranks: Ints32, places: Ints
) -> None:
    """Move each entry to its term's next place, if it has one, and sum the squares."""
    for record in range(len(space.diagonal)):
        total, private, n_shared = 0.0, np.float32(0), 0
        for entry in range(np.uint64(row_starts[record]), np.uint64(row_starts[record + 1])):
            rank, value = ranks[np.uint32(columns[entry])], entries[entry]
            total += value * value
            if rank < 0:
                private += value * value
            else:
                place = np.uint64(places[np.uint32(rank)])
                space.term_records[place], space.term_values[place] = record, value
                places[np.uint32(rank)] += 1
                n_shared += 1
        space.diagonal[record], space.private[record] = total, private
        space.record_starts[record + 1] = space.record_starts[record] + n_shared


@lean_kernel
def _fill_records(space: Space, starts: Ints, places: Ints) -> None:
    for term in range(len(starts) - 1):
        for entry in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            record, value = np.uint32(space.term_records[entry]), space.term_values[entry]
            place = np.uint64(places[record])
            space.record_terms[place], space.record_values[place] = term, value
            places[record] += 1
            if term < len(space.frequent):
                space.frequent[term, record] = value
