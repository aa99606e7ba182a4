"""DataFrames from Arrow columns. pandas' constructor would take longer than a small replay."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

from screensim.arrays import Ints

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_TEXTS = (pa.string(), pa.large_string())
_MOST_STACKED = 100_000  # Rows. Longer columns are not copied into one block.
_arrays: dict[str, Any] = {}


def spread(values: Sequence[Any], places: Ints, categories: bool) -> Any:
    """A column that has values[place] for each place."""
    if len(values) == 1 and isinstance(values[0], str) and not categories:
        return pd.arrays.ArrowStringArray(pa.repeat(_text(values[0]), len(places)), dtype=_TEXT)
    return _as_array(values, categories).take(places)


@lru_cache(1000)
def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def _as_array(values: Sequence[Any], categories: bool = False) -> Any:
    """Of the type that pandas gives these values. It may be shared, so only `take` from it."""
    if (key := repr([values, categories])) in _arrays:
        return _arrays[key]
    array: Any = pd.Series(values).array
    if categories and array.dtype.kind == "O":
        array = pd.Categorical(array)
    elif type(array) is pd.arrays.NumpyExtensionArray:
        array = array.to_numpy()
    if len(values) < 100 and len(_arrays) < 10_000:
        _arrays[key] = array
    return array


def columns_of(table: pa.Table) -> dict[str, Any]:
    return dict(zip(table.column_names, map(_column, table.columns), strict=True))


def _column(column: pa.ChunkedArray) -> Any:
    if (kind := column.type) in _TEXTS:
        return pd.array(column, _TEXT)
    if pa.types.is_list(kind):  # Chunk by chunk, the lists are not copied.
        return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in column.chunks])
    return column.to_numpy()


def frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """From arrays of one length, which it may keep as they are."""
    if not columns:
        return pd.DataFrame()
    arrays = list(columns.values())
    n_rows, blocks, alike = len(arrays[0]), [], defaultdict(list)
    for place, array in enumerate(arrays):
        if isinstance(array, np.ndarray):
            alike[array.dtype, place * (n_rows > _MOST_STACKED)].append(place)
        else:
            blocks.append((array, np.array([place])))
    for places in alike.values():
        block = [arrays[place] for place in places]
        kept = len(block) == 1 and block[0].flags.writeable
        blocks.append((block[0][np.newaxis] if kept else np.array(block), np.array(places)))
    names = pd.Index(_as_array(list(columns)), copy=True)
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(n_rows), names)
