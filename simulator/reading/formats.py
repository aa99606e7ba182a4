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
from screensim.simulator.reading.text import survey

OTHER_FORMATS = {
    "PDF": r"%PDF",
    "XML or a web page": r"<(\?xml|!doctype|html|xml|table)",
    "BibTeX": r"(.*\n){0,5}@\w+\s*\{",
    "JSON": r'(\[\s*)?\{\s*"',
    "RTF": r"\{\\rtf",
}


def read_table(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """The file's records, indexed by what a message should call them. Adds to `notes`."""
    try:
        if is_synergy_folder(path):
            return table_from_frame(read_synergy(path))
        if path.is_dir():
            (path,) = files_of_records(path)
        table = _read_file(path, options, notes)
        log = path.with_name(RAYYAN_LOG)
        return rayyan.with_log(table, log, notes) if log.is_file() else table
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


def _read_file(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    if not path.is_file():
        raise ScreensimError("it is not a regular file.")
    with path.open("rb") as stream:
        magic = stream.read(4)
    if magic == b"PAR1":
        return _read_parquet(path)
    if magic == b"PK\x03\x04":
        with open_archive(path) as archive:
            if not archive.is_workbook:
                return _read_archive(archive, options, notes)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from screensim.simulator.reading.workbook import read_workbook

        limits.check_size(path.stat().st_size)
        return read_workbook(path, options, notes)
    _refuse_other_formats(magic.decode("latin-1"))
    return _read_text(path, options, notes)


def _read_archive(archive: Archive, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """An ASReview project, or a zipped file of records, which Rayyan sends with its log."""

    def read_member(name: str) -> pd.DataFrame:
        with naming(name):
            return _read_file(archive.copy(name), options, notes)

    if archive.named("project.json"):
        from screensim.simulator.reading.asreview import read_project

        return read_project(archive, read_member, notes)
    names = list(filter(holds_records, archive.names))
    if len(names) != 1:
        raise ScreensimError(
            f"it is a zip archive or a document with {len(names)} files of records. Unpack it."
        )
    table = read_member(names[0])
    logs = archive.named(RAYYAN_LOG)
    return rayyan.with_log(table, archive.copy(logs[0]), notes) if logs else table


def _read_text(path: Path, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    file = survey(path, options.encoding)
    if not options.encoding and not file.encoding.lower().startswith("utf"):
        notes.append(f"Not UTF-8, so read as {file.encoding}; read.encoding names another.")
    head = file.head()
    dialect, line = find_dialect(head)
    if dialect and not has_header(head[:line], options):  # A table's cell may quote a record.
        return read_tagged(file, dialect)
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
