"""What has been screened so far: all that a query or a stopping rule may know of the labels."""

from typing import NamedTuple

import numpy as np

from screensim.arrays import Floats, Floats32, Ints, Ints32, Labels
from screensim.strategies.stopping.model_sums import N_MODEL_SUMS


class Progress(NamedTuple):
    """Arrays as long as the review, in screening order. After n records, [:n] is filled."""

    n_start: int  # The first records, picked by hand: they are not draws.
    order: Ints32  # Rows of the review.
    labels: Labels  # As the screener gave them.
    pick_scores: Floats32  # The model's score of each record when it was picked, else NaN.
    n_found: Ints  # n_found[n] is the number of relevant labels among the first n.
    found_at: Ints  # found_at[k] is the 1-based position of the k-th of those; found_at[0] is 0.
    model_sums: Floats  # Row n sums up the model fitted to n records; NaN or absent if not watched.


def empty_progress(n_records: int, n_start: int, watch_model: bool = False) -> Progress:
    return Progress(
        n_start=n_start,
        order=np.full(n_records, -1, np.int32),
        labels=np.full(n_records, -1, np.int8),
        pick_scores=np.full(n_records, np.nan, np.float32),
        n_found=np.zeros(n_records + 1, np.int64),
        found_at=np.zeros(n_records + 1, np.int64),
        model_sums=np.full((n_records + 1 if watch_model else 0, N_MODEL_SUMS), np.nan),
    )
