"""A column of scores that were made elsewhere, where higher means more likely relevant."""

import numpy as np
import pandas as pd

from screensim.arrays import Floats
from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import column_cells, find_column
from screensim.simulator.reading.messages import naming
from screensim.simulator.review import Review


def column_scores(review: Review, name: str) -> Floats:
    """Each record's score: the highest of its copies', if they were merged."""
    table = (review.unmerged or review).table
    with naming(review.origin):
        column = find_column(table, name)
        if column == review.label_source:
            raise ScreensimError(f"column {column!r} holds the labels, so it cannot be the scores.")
        cells = column_cells(table, column)
        numbers = pd.to_numeric(cells.str.replace(r"^(-?0),", r"\1.", regex=True), errors="coerce")
        by_row = pd.Series(numbers.to_numpy(float, na_value=np.nan))
        scores = by_row.groupby(review.row_records).max().to_numpy()[: len(review)]
        if len(lacking := review.rows[np.flatnonzero(np.isnan(scores))]):
            raise ScreensimError(
                f"column {column!r} must give every record a number, but {len(lacking):,} have "
                f"none: row {lacking[0]} has {cells.iloc[lacking[0]][:60]!r}."
            )
        if scores.min() == scores.max():
            raise ScreensimError(f"column {column!r} gives every record the same score.")
    return scores
