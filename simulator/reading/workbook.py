"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.columns import SURE_HEADER, title_place
from screensim.simulator.reading.grid import (
    NumberedRows,
    cell_text,
    find_header,
    no_header,
    table_from_rows,
    without_blanks,
)
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions, listed

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
COVER_FIELD = re.compile(
    r"\s*(authors?|date|created|version|protocol|reviewers?)\W*", re.IGNORECASE
)
COVER_ROWS = 30
ERROR_CELL = b' t="e"'


def read_workbook(path: Path, options: ReadOptions, notes: list[str]) -> dict[str, pd.DataFrame]:
    """The sheet that holds the records, or with `options.join` each that does."""
    try:
        with _prepared(path) as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in _sheet_names(book, options)
        }
    except (CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise ScreensimError(
            f"it is not a readable workbook: cut short, damaged or under a password ({error})."
        ) from None

    def rows_of(name: str) -> Iterator[list[str]]:
        rows = sheets[name].iter_rows() if sheets[name].height else []
        return ([cell_text(cell) for cell in row] for row in rows)

    headers = {
        name: find_header(islice(rows_of(name), limits.HEADER_ROWS), options) for name in sheets
    }

    def records_of(name: str) -> NumberedRows:
        return without_blanks(islice(enumerate(rows_of(name), 1), headers[name][1] + 1, None))

    def header_of(name: str) -> list[str]:
        return next(islice(rows_of(name), headers[name][1], None), [])

    def holds_records(name: str) -> bool:
        """A cover sheet has "Title" too, above a few words such as "Author" and "Date"."""
        place = title_place(header_of(name), options)
        if place is None:
            return False
        cells = [row[place] for _, row in islice(records_of(name), COVER_ROWS + 1)]
        if headers[name][0][0] >= SURE_HEADER or len(cells) > COVER_ROWS:
            return bool(cells)
        return any(cells) and not any(map(COVER_FIELD.fullmatch, cells))

    names = list(sheets) if options.sheet is not None else list(filter(holds_records, sheets))
    names = names or [max(sheets, key=lambda name: headers[name][0][0])]
    if len(names) > 1 and not options.join:
        raise ScreensimError(
            f"several sheets hold records: {names}. Name one in read.sheet (a list's in"
            " read.included_sheet or read.excluded_sheet), or set read.join=true to read them all."
        )
    if options.sheet is None and (others := [n for n in book.sheet_names if n not in names]):
        notes.append(f"Read {names}, and not the sheets {others}; read.sheet picks another.")
    tables = {}
    for name in names:
        with naming(f"sheet {name!r}") if len(names) > 1 else nullcontext():
            if not headers[name][0][0]:
                raise no_header(header_of(name))
            tables[name] = table_from_rows(header_of(name), records_of(name))
    return tables


def _sheet_names(book: CalamineWorkbook, options: ReadOptions) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    known = {sheet.name.strip().lower(): sheet.name for sheet in sheets}
    if wanted := [name.strip().lower() for name in listed(options.sheet)]:
        if unknown := [name for name in wanted if name not in known]:
            raise ScreensimError(f"it has no sheet {unknown[0]!r}, only {book.sheet_names}.")
        return [known[name] for name in wanted]
    if not (shown := [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]):
        raise ScreensimError(f"read.sheet must name one of the sheets {book.sheet_names}.")
    return shown


def _prepared(path: Path) -> io.BufferedIOBase:
    """The workbook, checked against the limits, with error cells such as #N/A turned into text.

    calamine would read those as empty, and an empty label means unscreened.
    """
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        limits.check_size(sum(member.file_size for member in archive.infolist()))
        sheets = [name for name in names if "worksheets/" in name and name.endswith(".xml")]
        with_errors = [name for name in sheets if _scan_sheet(archive, name)]
        if not with_errors:
            return path.open("rb")
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as target:
            for name in names:
                part = archive.read(name)
                target.writestr(
                    name, part.replace(ERROR_CELL, b' t="str"') if name in with_errors else part
                )
        copy.seek(0)
        return copy


def _scan_sheet(archive: zipfile.ZipFile, name: str) -> bool:
    """Whether the sheet has error cells. calamine makes room for every cell up to the last."""
    has_errors, n_columns, tail = False, 1, b""
    with archive.open(name) as stream:
        while chunk := stream.read(2**20):
            text, tail = tail + chunk, chunk[-200:]
            has_errors |= ERROR_CELL in text
            if cells := FILLED_CELL.findall(text):
                n_columns = max(n_columns, *map(_column_number, {column for column, _ in cells}))
                limits.check_shape(int(cells[-1][1]) - 1, n_columns)
    return has_errors


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))
