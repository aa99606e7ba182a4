"""SVMlight's default C, which all of the paper's methods use and none tunes."""

import numpy as np

from screensim.arrays import Floats, Signs
from screensim.strategies.gram import Space
from screensim.strategies.jit import vector_kernel


def record_norms(space: Space) -> Floats:
    return np.sqrt(space.diagonal, dtype=np.float64)


@vector_kernel
def default_cost(norms: Floats, signs: Signs) -> float:
    """1 / (mean norm)² over the records whose sign is not 0, or 1 if they are all empty."""
    total, n = 0.0, 0
    for record in range(len(norms)):
        total += norms[record] * (signs[record] != 0)
        n += signs[record] != 0
    return (n / total) ** 2 if total > 0 else 1.0
