"""Products with K that lag a little, for reviews too large to store it.

An update goes into a weight for each of the record's terms. A term's column is added to the
products only when that weight has grown to a whole step, so a small update costs almost nothing.
The products are those of weights rounded to the step, and any one of them can be had exactly.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats32, Index, Ints32
from screensim.strategies.gram import Space, add_dense_rows
from screensim.strategies.jit import inline_kernel, inner_kernel, vector_kernel

_COMMON_SHARE = 0.08  # Terms that fewer records have take smaller steps.


class Pending(NamedTuple):
    weights: Floats32  # What the products lack: a row for each term, a column for each class.
    steps: Floats32  # For each term, to be multiplied by the error that a product may have.
    due: Ints32  # Scratch: the frequent terms to add,
    amounts: Floats32  # and how much of each.


def no_pending(space: Space) -> Pending:
    """Nothing pending yet. Where the Gram matrix is stored nothing ever is, and this is empty."""
    n_terms, n_frequent = 0 if space.is_whole else len(space.weights), len(space.frequent)
    # A rare term's column is cheap to add, and matters most to the few records that have it.
    counts = np.diff(space.term_starts[: n_terms + 1])
    shares = np.append(np.ones(n_frequent), counts / (_COMMON_SHARE * len(space.diagonal)))
    steps = np.sqrt(shares[:n_terms].clip(max=1) / space.diagonal.max(initial=1e-30))
    return Pending(
        weights=np.zeros((n_terms, 2), np.float32),
        steps=steps.astype(np.float32),
        due=np.empty(n_frequent, np.int32),
        amounts=np.empty(n_frequent, np.float32),
    )


@inline_kernel
def pending_products(
    space: Space, pending: Pending, record: Index
) -> tuple[np.float32, np.float32]:
    """What each class's product lacks at this record."""
    start, end = space.record_starts[record], space.record_starts[record + 1]
    return _two_dots(space.record_terms[start:end], space.record_values[start:end], pending.weights)


@vector_kernel
def _two_dots(terms: Ints32, values: Floats32, weights: Floats32) -> tuple[np.float32, np.float32]:
    low = high = np.float32(0)
    for k in range(len(terms)):
        term = np.uint32(terms[k])
        low += values[k] * weights[term, 0]
        high += values[k] * weights[term, 1]
    return low, high


@inner_kernel
def hold_row(
    space: Space, pending: Pending, side: Index, record: Index, amount: np.float32, out: Floats32
) -> None:
    """Begin out += amount·K[record], for the products of one class."""
    terms, values, weights = space.record_terms, space.record_values, pending.weights
    start, end = space.record_starts[record], space.record_starts[record + 1]
    out[record] += amount * space.private[record]
    for entry in range(np.uint64(start), np.uint64(end)):
        weights[np.uint32(terms[entry]), np.uint32(side)] += amount * values[entry]


@inner_kernel
def add_due_columns(
    space: Space, pending: Pending, side: Index, records: Ints32, error: float, out: Floats32
) -> None:
    """Add to `out` the whole steps that the terms of these records have gathered."""
    n_frequent, n_terms, n_due = len(space.frequent), len(pending.steps), 0
    for term in range(n_frequent):
        pending.due[n_due] = term
        pending.amounts[n_due] = _take_steps(pending, side, term, error)
        n_due += pending.amounts[n_due] != 0
    add_dense_rows(space.frequent, pending.due[:n_due], pending.amounts[:n_due], out)
    if len(records) * len(space.record_terms) > n_terms * len(out):  # Quicker to try them all.
        for term in range(n_frequent, n_terms):
            _add_due_column(space, pending, side, term, error, out)
        return
    for record in records:
        for entry in range(space.record_starts[record], space.record_starts[record + 1]):
            if space.record_terms[entry] >= n_frequent:
                _add_due_column(space, pending, side, space.record_terms[entry], error, out)


@inline_kernel
def _add_due_column(
    space: Space, pending: Pending, side: Index, term: Index, error: float, out: Floats32
) -> None:
    amount = _take_steps(pending, side, term, error)
    if amount != 0:
        starts, column = space.term_starts, term - len(space.frequent)
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            out[np.uint32(space.term_records[entry])] += amount * space.term_values[entry]


@inline_kernel
def _take_steps(pending: Pending, side: Index, term: Index, error: float) -> np.float32:
    # Rounded to the nearest, so that what is left has no bias.
    step, weight = np.float32(error) * pending.steps[term], pending.weights[term, side]
    if 2 * abs(weight) <= step:
        return np.float32(0)
    amount = np.float32(step * np.rint(weight / step))
    pending.weights[term, side] -= amount
    return amount
