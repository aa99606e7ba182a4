"""Names for the array types that pass between the parts."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats32: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float64]
Ints32: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.int8]
"""1 for relevant, 0 for irrelevant, -1 for unscreened."""
Signs: TypeAlias = NDArray[np.int8]
"""What a learner is told: +1 for relevant, -1 for irrelevant, 0 for a record it may not use."""
Matrix: TypeAlias = Any
"""A NumPy array or SciPy sparse matrix with one row for each record."""
Index: TypeAlias = int | np.integer
