"""Writing a table so that a spreadsheet shows its text as text."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from screensim.arrays import Floats
from screensim.simulator.files import atomic_path

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_BYTES = pa.large_binary()
_ROWS_AT_ONCE = 20_000


def write_csv(frame: pd.DataFrame, path: Path | str) -> None:
    """Write UTF-8 CSV, whole or not at all. Text that would run as a formula gets a leading '."""
    # Arrow joins the cells, as pandas would take longer than a sweep's replays.
    lines = [b",".join(map(_cell, frame.columns)) + b"\r\n"]
    nothing, comma, ending = (pa.scalar(text, _BYTES) for text in (b"", b",", b"\r\n"))
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        cells = [_cells(column) for _, column in frame[first : first + _ROWS_AT_ONCE].items()]
        rows = pc.binary_join_element_wise(*cells, comma, null_handling="replace")
        rows = pc.binary_join_element_wise(rows, nothing, ending)
        lines.append(rows.buffers()[2][: rows.total_values_length].to_pybytes())
    with atomic_path(Path(path)) as scratch, scratch.open("wb") as file:
        # Excel takes a file without a byte-order mark for the local code page.
        file.write("".encode("utf-8" if all(map(bytes.isascii, lines)) else "utf-8-sig"))
        file.writelines(lines)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == np.float64:
        return _numbers(column.to_numpy())
    if column.dtype == object:  # Not factorised, as that takes True for 1.
        return pa.array([None if pd.isna(one) is True else _cell(one) for one in column], _BYTES)
    codes, values = column.array.factorize()
    return pa.array(map(_cell, values), _BYTES).take(pa.array(codes, mask=codes < 0))


def _numbers(values: Floats) -> pa.Array:
    """Arrow spells them as Python does, but for whole numbers and those with an exponent."""
    size = np.abs(values)
    is_odd = (size < 1e-4) | (size > 1e9) | (values == np.floor(values))
    odd, codes = np.unique(values[is_odd].view(np.int64), return_inverse=True)
    spelt = pa.array(map(repr, odd.view(np.float64).tolist()), _BYTES).take(codes)
    usual = pa.array(values, mask=is_odd | np.isnan(values)).cast(pa.large_string())
    return pc.replace_with_mask(usual.view(_BYTES), is_odd, spelt)


def _cell(value: Any) -> bytes:
    text = str(_as_text(value))
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        text = '"' + text.replace('"', '""') + '"'
    return text.encode(errors="replace")


def _as_text(value: object) -> object:
    if isinstance(value, str) and FORMULA_START.match(value) and not NUMBER.fullmatch(value):
        return "'" + value
    return value
