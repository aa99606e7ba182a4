"""The records that may be picked next, and picking the best of them."""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats32, Ints, Ints32
from screensim.strategies.jit import inner_kernel, lean_kernel

CLOSED = -1
_BLOCK = 128
_NO_KEY = np.iinfo(np.int64).min


class Pool(NamedTuple):
    """Equal priorities go to the higher ticket. Tickets are a shuffle made by the seed."""

    tickets: Ints32  # CLOSED for a record that is screened or held back.
    holders: Ints32  # The record that holds each ticket.
    keys: Ints  # Scratch.


def shuffled_pool(n_records: int, rng: np.random.Generator) -> Pool:
    holders = rng.permutation(n_records).astype(np.int32)
    tickets = np.empty_like(holders)
    tickets[holders] = np.arange(n_records)
    return Pool(tickets, holders, np.empty(n_records, np.int64))


@lean_kernel
def take_best(pool: Pool, priorities: Floats32, picks: Ints32) -> None:
    """Fill `picks` with the open records of highest priority, best first, and close them."""
    best, last = pool.keys, len(picks) - 1
    for place in range(len(picks)):
        best[place] = _NO_KEY
    bits, tickets = priorities.view(np.int32), pool.tickets
    for start in range(0, len(bits), _BLOCK):
        block = range(np.uint64(start), np.uint64(min(start + _BLOCK, len(bits))))
        # Most blocks hold no contender, and a vectorised maximum shows that quickly.
        top = _NO_KEY
        for record in block:
            top = max(top, _key(bits[record], tickets[record]))
        if top <= best[last]:
            continue
        if last == 0:
            best[0] = top
            continue
        for record in block:
            key, place = _key(bits[record], tickets[record]), last
            if key > best[last]:
                while place > 0 and best[place - 1] < key:
                    best[place] = best[place - 1]
                    place -= 1
                best[place] = key
    for place in range(len(picks)):
        picks[place] = pool.holders[best[place] & 0xFFFFFFFF]
        tickets[picks[place]] = CLOSED


@inner_kernel
def _key(bits: np.int32, ticket: np.int32) -> int:
    """An integer that sorts as (the float with these bits, ticket) does."""
    magnitude = np.int64(bits & 0x7FFFFFFF)
    ordered = -magnitude if bits < 0 else magnitude
    return _NO_KEY if ticket == CLOSED else int((ordered << 32) | ticket)
