"""Limits far above any real review, so that a wrong file is refused before it fills memory."""

from screensim.errors import ScreensimError

MAX_RECORDS = 1_000_000
MAX_BYTES = 2 * 2**30
MAX_CELLS = 100_000_000
MAX_ROWS = 5_000_000  # Blank ones included.
MAX_RECORD_LINES = 100_000
MAX_LINES = 100_000_000
MAX_LINE_BYTES = 16 * 2**20
HEADER_ROWS = 500  # How far down a header, or a first record, is looked for.


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ScreensimError(f"it is over the limit of {MAX_BYTES / 2**30:g} GiB, decompressed.")


def check_shape(n_records: int, n_columns: int = 1) -> None:
    if n_records > MAX_RECORDS:
        raise ScreensimError(f"it is over the limit of {MAX_RECORDS:,} records.")
    if n_records * n_columns > MAX_CELLS:
        raise ScreensimError(f"it is over the limit of {MAX_CELLS:,} cells.")


def check_lines(n_lines: int, longest: int) -> None:
    if n_lines > MAX_LINES:
        raise ScreensimError(f"it is over the limit of {MAX_LINES:,} lines.")
    if longest > MAX_LINE_BYTES:
        raise ScreensimError(f"a line is over the limit of {MAX_LINE_BYTES // 2**20} MiB.")
