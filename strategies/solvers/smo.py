"""Sequential minimal optimisation on a working set with a small Gram matrix of its own.

Each step moves two coefficients in opposite directions, which keeps their sum. Slot 0 holds a
record with no features. Pinned at 0 it does nothing; left free it absorbs the sum, and the same
steps then solve the problem without an intercept.

Writing a column of the small matrix misses the cache in every row. So where the whole Gram matrix
is at hand, a change of slots is only logged, and a row catches up when a step needs it.
"""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Index, Ints, Ints32
from screensim.strategies.jit import inline_kernel, vector_kernel

MAX_SLOTS = 10_000  # At most 400 MB, of which only the rows in use are ever touched.
FAR = 1e18  # Stands for infinity, which vectorised code may not meet.
_SLOT_BITS = 2**14 - 1  # A key's low bits hold its slot, so that one integer maximum finds both.
_LOG_LENGTH = 256


class WorkingSet(NamedTuple):
    """The records near the margin, side by side. Arrays are by slot, except `slots`."""

    size: Ints
    records: Ints32
    slots: Ints32  # By record; 0 for one that is outside.
    gram: Floats32
    diagonal: Floats32
    coefficients: Floats
    lower: Floats
    upper: Floats
    gradient: Floats32
    cannot_rise: Floats32  # FAR or 0.
    cannot_fall: Floats32
    log: Ints32  # A ring of the last slots to change hands.
    n_logged: Ints
    n_seen: Ints  # How much of the log each row has caught up with.


def empty_working_set(n_records: int) -> WorkingSet:
    n_slots = min(n_records + 1, MAX_SLOTS)
    width = (-(-n_slots // 16) | 1) * 16  # An odd number of cache lines spreads columns in cache.
    memory = np.empty(n_slots * width + 16, np.float32)
    aligned = memory[-memory.ctypes.data % 64 // 4 :][: n_slots * width]
    aligned[0] = 0
    return WorkingSet(
        size=np.ones(1, np.int64),
        records=np.zeros(n_slots, np.int32),
        slots=np.zeros(n_records, np.int32),
        gram=aligned.reshape(n_slots, width),
        diagonal=np.zeros(width, np.float32),
        coefficients=np.zeros(width),
        lower=np.zeros(width),
        upper=np.zeros(width),
        gradient=np.zeros(width, np.float32),
        cannot_rise=np.zeros(width, np.float32),
        cannot_fall=np.zeros(width, np.float32),
        log=np.zeros(_LOG_LENGTH, np.int32),
        n_logged=np.zeros(1, np.int64),
        n_seen=np.zeros(n_slots, np.int64),
    )


@inline_kernel
def admit(working: WorkingSet, record: Index, products: Floats32, lazily: bool) -> None:
    """Give a slot to a record, whose row of the whole Gram matrix is `products`."""
    gram, records, slot = working.gram, working.records, working.size[0]
    working.size[0] += 1
    records[slot], working.slots[record] = record, slot
    working.diagonal[slot] = products[record]
    gram[slot, 0] = gram[0, slot] = 0
    if lazily:
        _log_change(working, slot)
        return
    for other in range(1, slot + 1):
        gram[slot, other] = gram[other, slot] = products[np.uint32(records[other])]


@inline_kernel
def evict(working: WorkingSet, slot: int, lazily: bool) -> None:
    """Free a slot, and move the last record into it."""
    gram, records, last = working.gram, working.records, working.size[0] - 1
    working.size[0] = last
    working.slots[records[last]] = slot
    working.slots[records[slot]] = 0
    records[slot], working.diagonal[slot] = records[last], working.diagonal[last]
    if lazily:
        _log_change(working, slot)
        return
    for other in range(last):
        gram[slot, other] = gram[other, slot] = gram[last, other]
    gram[slot, slot] = working.diagonal[slot]


@inline_kernel
def _log_change(working: WorkingSet, slot: Index) -> None:
    working.log[working.n_logged[0] % _LOG_LENGTH] = slot
    working.n_logged[0] += 1
    working.n_seen[slot] = -_LOG_LENGTH


@inline_kernel
def _catch_up(working: WorkingSet, slot: np.uint32, whole: Floats32) -> None:
    gram, records, size = working.gram, working.records, working.size[0]
    n_seen, n_logged = working.n_seen[slot], working.n_logged[0]
    if n_seen == n_logged or slot == 0:
        return
    record = np.uint32(records[slot])
    if n_logged - n_seen < min(_LOG_LENGTH, size // 2):
        for entry in range(n_seen, n_logged):
            other = np.uint32(working.log[entry % _LOG_LENGTH])
            gram[slot, other] = whole[record, np.uint32(records[other])]
    else:
        for k in range(np.uint32(1), np.uint32(size)):
            gram[slot, k] = whole[record, np.uint32(records[k])]
    working.n_seen[slot] = n_logged


@vector_kernel
def optimise(working: WorkingSet, whole: Floats32, gap: float, max_steps: int) -> int:
    """Step until no pair's gradients differ by more than `gap`, and count the steps.

    One of a pair is the worst violator, and the other is the partner that gains most with it
    (Fan, Chen and Lin's second-order rule). `whole` is read only if slots have changed lazily.
    """
    size, gram, diagonal = working.size[0], working.gram, working.diagonal
    coefficients, lower, upper = working.coefficients, working.lower, working.upper
    gradient, cannot_rise, cannot_fall = working.gradient, working.cannot_rise, working.cannot_fall
    for k in range(size):
        cannot_rise[k] = FAR * (coefficients[k] >= upper[k])
        cannot_fall[k] = FAR * (coefficients[k] <= lower[k])
    zero = np.float32(0)
    i = j = np.uint32(0)
    moved = level = zero
    for n_steps in range(max_steps):
        best = np.int32(-(2**31))
        for k in range(size):
            gradient[k] -= moved * (gram[i, k] - gram[j, k])
            bits = np.float32(gradient[k] - level - cannot_rise[k]).view(np.int32)
            ordered = bits ^ (bits >> 31 & 0x7FFFFFFF)
            best = max(best, np.int32(ordered & ~_SLOT_BITS | k))
        i = np.uint32(best & _SLOT_BITS)
        _catch_up(working, i, whole)

        top, own = gradient[i] - cannot_rise[i], diagonal[i]
        flat = np.float32(1e-7 * own + 1e-20)  # Equal records have no curvature between them.
        best = widest = np.int32(0)
        for k in range(size):
            slope = max(top - gradient[k] - cannot_fall[k], zero)
            gain = slope * slope / max(own + diagonal[k] - gram[i, k] - gram[i, k], flat)
            widest = max(widest, np.float32(slope).view(np.int32))
            best = max(best, np.int32(np.float32(gain).view(np.int32) & ~_SLOT_BITS | k))
        if np.int32(widest).view(np.float32) <= gap:
            return n_steps
        j = np.uint32(best & _SLOT_BITS)
        _catch_up(working, j, whole)

        curvature = max(own + diagonal[j] - gram[i, j] - gram[i, j], flat)
        room_i, room_j = upper[i] - coefficients[i], coefficients[j] - lower[j]
        step = min(np.float64((top - gradient[j]) / curvature), min(room_i, room_j))
        # A coefficient within rounding of its bound goes onto it, or it would pin the intercept.
        stops_i, stops_j = step >= room_i * (1 - 1e-9), step >= room_j * (1 - 1e-9)
        coefficients[i] = upper[i] if stops_i else coefficients[i] + step
        coefficients[j] = lower[j] if stops_j else coefficients[j] - step
        cannot_rise[i], cannot_fall[i] = FAR * stops_i, 0
        cannot_fall[j], cannot_rise[j] = FAR * stops_j, 0
        moved = np.float32(step)
        level = top - moved * (own - gram[i, j])
    return max_steps
