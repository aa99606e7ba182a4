"""Any file to a table of text. Content tells the format, as endings are often wrong."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits, rayyan
from screensim.simulator.reading.archives import Archive, open_archive
from screensim.simulator.reading.delimited import has_header, read_delimited
from screensim.simulator.reading.grid import table_from_frame
from screensim.simulator.reading.messages import naming
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import (
    RAYYAN_LOG,
    files_of_records,
    holds_records,
    is_synergy_folder,
)
from screensim.simulator.reading.synergy import read_synergy
from screensim.simulator.reading.tagged import find_dialect, read_tagged
from screensim.simulator.reading.text import open_bytes, survey

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
ENDNOTE_XML = re.compile(rb"\W{0,9}(<[?!][^>]*>\s*)*(<xml[^>]*>\s*)?<records\b")
BIBTEX_ENTRY = re.compile(r"\s*@\w+\s*\{")
Tables = dict[str, pd.DataFrame]  # By sheet. A file without sheets has one, named "".
OTHER_FORMATS = {
    "PDF": r"%PDF",
    "a web page, or XML that is not EndNote's": r"<(\?xml|!doctype|html|xml|table)",
    "JSON": r'(\[\s*)?\{\s*"',
    "RTF": r"\{\\rtf",
}


def read_tables(path: Path, options: ReadOptions, notes: list[str]) -> Tables:
    """The file's records, indexed by what a message should call them. Adds to `notes`."""
    try:
        if is_synergy_folder(path):
            options.refuse_sheet()
            return {"": table_from_frame(read_synergy(path))}
        if path.is_dir():
            (path,) = files_of_records(path)
        return _with_log(_read_file(path, options, notes), path.with_name(RAYYAN_LOG), notes)
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ScreensimError(f"the zip archive is cut short or damaged ({error}).") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ScreensimError(f"the compressed data is cut short or damaged ({error}).") from None
    except UnicodeError as error:
        raise ScreensimError(
            f"it is binary, cut short, or needs read.encoding ({error})."
        ) from None
    except OSError as error:
        raise ScreensimError(f"it cannot be read ({error.strerror or error}).") from None


def _read_file(path: Path, options: ReadOptions, notes: list[str]) -> Tables:
    if not path.is_file():
        raise ScreensimError("it is not a regular file.")
    with path.open("rb") as stream:
        magic = stream.read(4)
    if magic == ZIP:
        with open_archive(path) as archive:
            if not archive.is_workbook:
                return _read_archive(archive, options, notes)
    if options.encoding and magic in (ZIP, OLD_EXCEL, PARQUET):
        notes.append("read.encoding is for text files, and this one needs none.")
    if magic in (ZIP, OLD_EXCEL):
        from screensim.simulator.reading.workbook import read_workbook

        limits.check_size(path.stat().st_size)
        return read_workbook(path, options, notes)
    options.refuse_sheet()
    if magic == b"%PDF":  # Which is no text, and would be refused as binary.
        _refuse_other_formats("%PDF")
    return {"": _read_parquet(path) if magic == PARQUET else _read_text(path, options, notes)}


def _read_archive(archive: Archive, options: ReadOptions, notes: list[str]) -> Tables:
    """An ASReview project, or zipped files of records, as Rayyan sends them with its log."""

    def read_member(name: str) -> Tables:
        with naming(name):
            return _read_file(archive.copy(name), options, notes)

    if archive.named("project.json"):
        from screensim.simulator.reading.asreview import read_project

        options.refuse_sheet()
        table = read_project(archive, lambda name: next(iter(read_member(name).values())), notes)
        return {"": table}
    names = list(filter(holds_records, archive.names))
    if "[Content_Types].xml" in archive.names or not names:
        raise ScreensimError("it is a document or a zip archive that holds no file of records.")
    if len(names) > 1 and not options.join:
        raise ScreensimError(
            f"the zip archive holds {len(names)} files of records. Unpack it, or set"
            " read.join=true to read them as one review."
        )
    tables = {
        f"{name} {sheet}".strip(): table
        for name in names
        for sheet, table in read_member(name).items()
    }
    logs = archive.named(RAYYAN_LOG)
    return _with_log(tables, archive.copy(logs[0]), notes) if logs else tables


def _with_log(tables: Tables, log: Path, notes: list[str]) -> Tables:
    if not log.is_file():
        return tables
    return {name: rayyan.with_log(table, log, notes) for name, table in tables.items()}


def _read_text(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    with open_bytes(path) as stream:
        start = stream.read(1000).replace(b"\0", b"")
    if ENDNOTE_XML.match(start):
        from screensim.simulator.reading.endnote import read_endnote

        return read_endnote(path, options.encoding)
    file = survey(path, options.encoding)
    if not options.encoding and not file.encoding.lower().startswith(("utf", "ascii")):
        notes.append(f"Not UTF-8, so read as {file.encoding}; read.encoding names another.")
    head = file.head()
    dialect, line = find_dialect(head)
    if dialect and not has_header(head[:line], options):  # A table's cell may quote a record.
        return read_tagged(file, dialect)
    entry = next((i for i, text in enumerate(head) if BIBTEX_ENTRY.match(text)), None)
    if entry is not None and not has_header(head[:entry], options):
        from screensim.simulator.reading.bibtex import read_bibtex

        return read_bibtex(file)
    _refuse_other_formats("".join(head[:10]).lstrip())
    return read_delimited(file, head, options)


def _refuse_other_formats(start: str) -> None:
    for name, pattern in OTHER_FORMATS.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise ScreensimError(f"it is {name}. Export the records as RIS, CSV or Excel.")


def _read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
            size = 0
            for batch in file.iter_batches(256):  # Repeated text is far smaller in the file.
                limits.check_size(size := size + batch.nbytes)
            return table_from_frame(file.read().to_pandas())
    except pa.ArrowException as error:
        raise ScreensimError(f"the Parquet file is cut short or damaged ({error})") from None
