"""A stable sort of records by score, several times quicker than Numba's argsort."""

import numpy as np

from screensim.arrays import Floats32, Ints32
from screensim.strategies.jit import kernel


@kernel
def sort_records(records: Ints32, scores: Floats32) -> None:
    """Put `records` in ascending order of scores[record], by radix. Ties keep their order."""
    n = len(records)
    items, spare = np.empty(n, np.int64), np.empty(n, np.int64)
    starts = np.empty(4 * 256, np.int64)
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for k in range(n):
        # Adding 0 turns -0 into 0. Flipping bits makes them sort as the numbers do.
        bits = np.int64(np.float32(scores[records[k]] + np.float32(0)).view(np.int32))
        key = (bits ^ ((bits >> 31) | 0x80000000)) & 0xFFFFFFFF
        items[k] = key << 31 | records[k]
        for digit in range(4):
            starts[np.uint32(256 * digit + (key >> 8 * digit & 255))] += 1
    for digit in range(4):
        position = 0
        for bucket in range(256 * digit, 256 * digit + 256):
            position, starts[bucket] = position + starts[bucket], position
        for k in range(n):
            slot = np.uint32(256 * digit + (items[k] >> 31 + 8 * digit & 255))
            spare[np.uint32(starts[slot])] = items[k]
            starts[slot] += 1
        items, spare = spare, items
    for k in range(n):
        records[k] = items[k] & 0x7FFFFFFF
