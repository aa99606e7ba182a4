"""Products with the Gram matrix in double precision, by a pass over the features."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from screensim.arrays import Floats, Floats32, Ints, Ints32, Matrix
from screensim.strategies.jit import inner_kernel


class DoubleRows(NamedTuple):
    starts: Ints
    columns: Ints32
    values: Floats
    weights: Floats  # Scratch.


def double_rows(matrix: Matrix | None) -> DoubleRows:
    if matrix is None:
        return DoubleRows(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0), np.empty(0))
    rows = sparse.csr_array(matrix)
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
    return DoubleRows(starts, columns, rows.data.astype(np.float64), np.empty(rows.shape[1]))


@inner_kernel
def add_products(rows: DoubleRows, records: Ints32, amounts: Floats32, out: Floats) -> None:
    """out += Σ amounts[k]·K[records[k]]."""
    starts, columns, values, weights = rows
    for column in range(len(weights)):
        weights[column] = 0
    for k in range(len(records)):
        for entry in range(np.uint64(starts[records[k]]), np.uint64(starts[records[k] + 1])):
            weights[np.uint32(columns[entry])] += amounts[k] * values[entry]
    for record in range(len(out)):
        total = 0.0
        for entry in range(np.uint64(starts[record]), np.uint64(starts[record + 1])):
            total += values[entry] * weights[np.uint32(columns[entry])]
        out[record] += total
