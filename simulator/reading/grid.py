"""From rows of cells, as in a CSV file or a sheet, to a table of records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.columns import (
    ABSTRACTS,
    LABELS,
    SURE_HEADER,
    TITLES,
    header_score,
    list_columns,
    name_key,
    title_place,
)
from screensim.simulator.reading.limits import check_shape
from screensim.simulator.reading.options import ReadOptions

NumberedRows = Iterable[tuple[int, list[str]]]


def find_header(head: Iterable[list[str]], options: ReadOptions) -> tuple[tuple[int, int], int]:
    """The score and the position of the row that is most like a header."""
    rows = list(head)
    best, position, widest = (0, 0), 0, 0
    for i, row in enumerate(rows):
        names, width = header_score(row, options)
        # Below a row as wide, a known name may be a record's value: "Title" in a column of stages.
        below_a_table = widest >= max(width, 3)
        if names and below_a_table and (names < SURE_HEADER or not _heads_titles(rows, i, options)):
            names = 0
        if names and width <= best[1] and _has_title(row, title_place(rows[position], options)):
            names = 0
        if (names, width) > best and (names or not best[1]):
            best, position = (names, width), i
        if best[0] >= SURE_HEADER and i > position:
            break
        widest = max(widest, width)
    return best, position


def _heads_titles(rows: list[list[str]], i: int, options: ReadOptions) -> bool:
    """Whether the cells below this row's "Title" are like titles: long, and different."""
    place = title_place(rows[i], options)
    below = [row for _, row in islice(without_blanks(enumerate(rows[i + 1 :])), 20)]
    whole = [row for row in below if len(row) == len(rows[i])] or below[:1]
    return 2 * len({row[place or 0] for row in whole if _has_title(row, place)}) > len(whole)


def _has_title(row: list[str], place: int | None) -> bool:
    """Whether the cell is as long as a title: three words, or eight signs of an Asian script."""
    cell = row[place] if place is not None and place < len(row) else ""
    is_long = len(cell.split()) >= 3 or (len(cell) >= 8 and max(cell) >= "\u0e00")
    return is_long and name_key(cell) not in TITLES + ABSTRACTS + LABELS


def no_header(row: Sequence[str]) -> ScreensimError:
    if not "".join(row).strip():
        return ScreensimError("the file is empty.")
    return ScreensimError(
        "it is not RIS or MEDLINE, nor a table with a title column. If it is a table, name its"
        f" columns with read.title and read.abstract. {list_columns(row)}"
    )


def table_from_rows(header: list[str], rows: NumberedRows) -> pd.DataFrame:
    """The records below a header, indexed by the row numbers that a spreadsheet shows."""
    width = len(header)
    numbers, records = [], []
    for number, row in without_blanks(rows):
        if row == header:  # Exports that were joined.
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise ScreensimError(
                    f"row {number} has {len(row)} cells and the header has {width}."
                    " A text that holds the separator must be in quotes."
                )
            row = row[:width] + [""] * (width - len(row))
        numbers.append(number)
        records.append(row)
        check_shape(len(records), width)
    index = pd.Index(numbers, name="row")
    table = pd.DataFrame(records, index, unique_names(header), dtype=object)
    unused = [c for c, name in zip(table, header, strict=True) if not (name or table[c].any())]
    return table.drop(columns=unused) if unused else table


def table_from_records(records: Sequence[dict[str, str]]) -> pd.DataFrame:
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_shape(len(records), len(names))
    columns = {name: [record.get(name, "") for record in records] for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(records) + 1, name="record"), dtype=object)


def table_from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    check_shape(*frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = {
        name: [cell_text(cell) for cell in frame.iloc[:, position].tolist()]
        for position, name in enumerate(unique_names(frame.columns))
    }
    return pd.DataFrame(columns, pd.RangeIndex(len(frame), name="position"), dtype=object)


def without_blanks(rows: NumberedRows) -> Iterator[tuple[int, list[str]]]:
    return ((number, row) for number, row in rows if any(map(str.strip, row)))


def unique_names(header: Iterable[object]) -> list[str]:
    """Names as pandas gives them: `Unnamed: 3` for none, and `notes.1` for a second `notes`."""
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(header):
        name = stem = str(cell).strip() or f"Unnamed: {position}"
        while name in names:
            copies[stem] += 1
            name = f"{stem}.{copies[stem]}"
        names[name] = None
    return list(names)


def cell_text(value: object) -> str:
    """A typed cell as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if pd.api.types.is_list_like(value):
        return "; ".join(map(cell_text, value))  # type: ignore[call-overload]
    if pd.isna(value):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
