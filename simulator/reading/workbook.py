"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits
from screensim.simulator.reading.columns import SURE_HEADER
from screensim.simulator.reading.grid import cell_text, find_header, no_header, table_from_rows
from screensim.simulator.reading.options import ReadOptions

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
ERROR_CELL = b' t="e"'


def read_workbook(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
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
    # A sheet with titles and abstracts holds records, whether or not it has labels.
    ranks = {name: min(score[0], SURE_HEADER) for name, (score, _) in headers.items()}
    name, *rivals = (name for name in ranks if ranks[name] == max(ranks.values()))
    score, position = headers[name]
    rows = islice(enumerate(rows_of(name), 1), position, None)
    _, header = next(rows, (0, []))
    if not score[0]:
        raise no_header(header)
    if rivals:
        raise ScreensimError(f"the sheets {[name, *rivals]} all hold records: set read.sheet.")
    if len(book.sheet_names) > 1:
        notes.append(f"Read the sheet {name!r} of {book.sheet_names}; read.sheet picks another.")
    return table_from_rows(header, rows)


def _sheet_names(book: CalamineWorkbook, options: ReadOptions) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [sheet.name for sheet in sheets if sheet.name.lower() == str(options.sheet).lower()]
    if not names:
        raise ScreensimError(f"read.sheet must name one of the sheets {book.sheet_names}.")
    return names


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
