"""The two classes of a fit: what each weighs, and which of their records need a solver's work."""

import numpy as np

from screensim.arrays import Flags, Floats, Index, Ints32, Signs
from screensim.strategies.jit import inner_kernel, lean_kernel

UNWEIGHTED = 0.0  # In the place of a ratio.
_BLOCK = 256


@lean_kernel
def class_weight(sizes: Floats, side: Index, ratio: float) -> float:
    """A record's weight in class 0 or 1, if class 1 weighs `ratio` times 0 and the mean is 1."""
    if ratio == UNWEIGHTED:
        return 1.0
    share = (ratio if side else 1.0) / (1 + ratio)
    return float(share * (sizes[0] + sizes[1]) / sizes[side])


def record_weights(relevant: Flags, ratio: float | None) -> Floats:
    """The `class_weight` of each record."""
    sizes = np.bincount(relevant, minlength=2).astype(np.float64)
    low, high = (class_weight(sizes, side, float(ratio or UNWEIGHTED)) for side in (0, 1))
    return np.where(relevant, high, low)


def signed_costs(signs: Signs, C: float, ratio: float | None) -> Floats:
    """Each record's sign, times C and its weight among the records that have a sign."""
    costs = C * signs.astype(np.float64)
    costs[signs != 0] *= record_weights(signs[signs != 0] > 0, ratio)
    return costs


@inner_kernel
def list_changes(known: Signs, signs: Signs, changed: Ints32) -> int:
    """Fill `changed` with the records whose sign is not the known one, and count them."""
    n_changed = 0
    for start in range(0, len(signs), _BLOCK):
        block = range(np.uint64(start), np.uint64(min(start + _BLOCK, len(signs))))
        differences = np.int8(0)  # Most blocks have none, and this loop is vectorised.
        for record in block:
            differences = np.int8(differences | (known[record] ^ signs[record]))
        if differences:
            for record in block:
                changed[n_changed] = record
                n_changed += known[record] != signs[record]
    return n_changed


@inner_kernel
def queue_flagged(flags: Signs, signs: Signs, queue: Ints32) -> tuple[int, int]:
    """Put each class's flagged records in its row of `queue`. `flags` is padded to whole words."""
    n_relevant = n_irrelevant = 0
    words = flags.view(np.int64)
    for word in range(len(words)):
        if words[word] == 0:
            continue
        for record in range(8 * word, min(8 * word + 8, len(signs))):
            queue[0, n_irrelevant] = queue[1, n_relevant] = record
            n_irrelevant += flags[record] & (signs[record] < 0)
            n_relevant += flags[record] & (signs[record] > 0)
    return n_irrelevant, n_relevant


@inner_kernel
def shuffle(records: Ints32, seed: int) -> None:
    """On strongly correlated records, sweeps in one fixed order converge very slowly."""
    for last in range(len(records) - 1, 0, -1):
        seed = (seed * 48271 + 11) % 2147483647
        other = seed % (last + 1)
        records[last], records[other] = records[other], records[last]
