"""Names for the array types that pass between the parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats32 = NDArray[np.float32]
type Floats = NDArray[np.float64]
type Ints32 = NDArray[np.int32]
type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]
type Labels = NDArray[np.int8]
"""1 for relevant, 0 for irrelevant, -1 for unscreened."""
type Signs = NDArray[np.int8]
"""What a learner is told: +1 for relevant, -1 for irrelevant, 0 for a record it may not use."""
type Matrix = Any
"""A NumPy array or SciPy sparse matrix with one row for each record."""
type Index = int | np.integer
