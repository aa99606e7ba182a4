"""CSV and TSV, with the checks that tell a damaged file from an untidy one."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.columns import ABSTRACKR_ID, SURE_HEADER
from screensim.simulator.reading.grid import (
    NumberedRows,
    find_header,
    no_header,
    table_from_records,
    table_from_rows,
    without_blanks,
)
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.text import TextFile

DELIMITERS = "\t,;|"  # With none in the header, tab wins: titles alone keep their commas.


@dataclass(frozen=True)
class Layout:
    file: TextFile
    header_line: int
    delimiter: str
    spaced: bool
    quoting: Any = csv.QUOTE_MINIMAL

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            islice(self.file.lines(), self.header_line, None),
            delimiter=self.delimiter,
            skipinitialspace=self.spaced,
            quoting=self.quoting,
            strict=True,
        )
        number = self.header_line
        try:
            for number, row in enumerate(reader, self.header_line + 1):
                if number > limits.MAX_ROWS:
                    raise ScreensimError(f"it is over the limit of {limits.MAX_ROWS:,} rows.")
                yield number, row
        except csv.Error as error:
            if "end of data" in str(error):
                cause = "the file ends inside quotes: it was cut short, or a quote is not closed"
            else:
                cause = f"a quote is misplaced or not closed ({error})"
            raise ScreensimError(f"in row {number + 1}, {cause}.") from None


def read_delimited(file: TextFile, head: list[str], options: ReadOptions) -> pd.DataFrame:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    layout = _find_layout(file, head, options)
    if layout.delimiter == "\t" and _quotes_misbehave(layout):
        # Web of Science, RefWorks and EndNote separate by tabs, and a quote there is plain text.
        plain = replace(layout, quoting=csv.QUOTE_NONE)
        layout = plain if _is_whole(plain) else layout
    return _read(layout)


def has_header(lines: list[str], options: ReadOptions) -> bool:
    return _best_header(lines, options)[0][0] >= SURE_HEADER


def _best_header(head: list[str], options: ReadOptions) -> tuple[tuple[int, int], int, str]:
    """The score, the line and the delimiter."""
    best: tuple[tuple[int, int], int, str] = ((-1, 0), 0, "")
    for delimiter in sorted(DELIMITERS, key=lambda sign: sign not in "".join(head[:1])):
        # Line by line, as a search query above the header may hold any quotes.
        score, line = find_header((_split(text, delimiter) for text in head), options)
        if score > best[0]:
            best = (score, line, delimiter)
        if score[0] >= SURE_HEADER:
            break
    return best


def _find_layout(file: TextFile, head: list[str], options: ReadOptions) -> Layout:
    score, line, delimiter = _best_header(head, options)
    if not score[0]:
        raise no_header(_split(head[line], delimiter))
    spaced = 0 < head[line].count(delimiter) == head[line].count(delimiter + " ")
    return Layout(file, line, delimiter, spaced)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _read(layout: Layout) -> pd.DataFrame:
    first = [row for _, row in islice(without_blanks(layout.rows()), 4)]
    if first[0][0] == "TITLE" and any(row[0] in ("AUTHOR NAMES", "SOURCE") for row in first):
        return _read_fields_by_row(layout.rows())
    width = len(first[0])
    if layout.file.n_lines > min(limits.MAX_RECORDS, limits.MAX_CELLS / width):
        for n_records, _ in enumerate(without_blanks(layout.rows())):  # Count, keeping nothing.
            limits.check_shape(n_records, width)
    rows = islice(layout.rows(), 1, None)
    return table_from_rows(first[0], _check_short_rows(rows, first[0], layout.file))


def _quotes_misbehave(layout: Layout) -> bool:
    """Whether a quote is out of place, or seems to run from one record into another."""
    rows = islice(layout.rows(), limits.MAX_RECORDS)
    try:
        return any("\t" in cell and "\n" in cell for _, row in rows for cell in row)
    except ScreensimError:
        return True


def _is_whole(layout: Layout) -> bool:
    """Whether every line is a full record, and the last does not stop inside a quote."""
    rows = islice(without_blanks(layout.rows()), limits.MAX_RECORDS)
    _, header = next(rows)
    widths, last = set(), header
    for _, last in rows:
        widths.add(len(last))
    cut = last[-1].startswith('"') and not layout.file.ends_with_newline
    return widths in ({len(header)}, {len(header) + 1}) and not cut


def _check_short_rows(rows: NumberedRows, header: list[str], file: TextFile) -> NumberedRows:
    """Some tools leave out empty cells at a row's end. A broken or cut record looks different."""
    width = len(header) - (not header[-1])
    run: list[tuple[int, int]] = []  # The number and length of each of the latest short rows.
    for number, row in without_blanks(rows):
        if header[0] == ABSTRACKR_ID and row[0].startswith("citations that") and not any(row[1:]):
            continue  # Abstrackr's divider, which is the last line if nothing is unscreened.
        if len(row) < width:
            run.append((number, len(row)))
        elif run:
            _check_not_split(run, width)
            run = []
        yield number, row
    _check_not_split(run, width)
    if run and not file.ends_with_newline and all(run[-1][1] < n for _, n in run[-2:-1]):
        number, length = run[-1]
        raise ScreensimError(
            f"it was cut short: row {number} ends after {length} of {width} cells."
        )


def _check_not_split(run: list[tuple[int, int]], width: int) -> None:
    if run and sum(length - 1 for _, length in run) + 1 == width:
        raise ScreensimError(
            f"rows {run[0][0]} to {run[-1][0]} look like one record, broken over lines."
            " A text that holds a line break must be in quotes."
        )


def _read_fields_by_row(rows: NumberedRows) -> pd.DataFrame:
    """Embase's default CSV, which has a row for each field of a record."""
    records: list[dict[str, str]] = []
    for _, (field, *values) in without_blanks(rows):
        if field == "TITLE":
            records.append({})
            limits.check_shape(len(records))
        records[-1][field] = "; ".join(filter(None, values))
    return table_from_records(records)
