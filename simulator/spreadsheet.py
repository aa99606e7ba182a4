"""Writing a table so that a spreadsheet shows its text as text."""

import re
from pathlib import Path

import pandas as pd

from screensim.simulator.files import atomic_path

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def write_csv(frame: pd.DataFrame, path: Path | str) -> None:
    """Write UTF-8 CSV, whole or not at all. Text that would run as a formula gets a leading '."""
    safe = frame.rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":  # Objects, strings and categories.
            safe.isetitem(position, frame.iloc[:, position].map(_as_text))
    # With CRLF as the row's end, a cell that holds a lone CR is quoted too.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    with atomic_path(Path(path)) as scratch:
        # Excel takes a file without a byte-order mark for the local code page.
        scratch.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace"))


def _as_text(value: object) -> object:
    if isinstance(value, str) and FORMULA_START.match(value) and not NUMBER.fullmatch(value):
        return "'" + value
    return value
