"""The two classes of a fit: which records have changed theirs, and what each class weighs."""

import numpy as np

from screensim.arrays import Floats, Index, Ints32, Signs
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
