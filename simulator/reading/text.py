"""A text file, gzipped or not, measured against the limits before any of it is kept."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits

CHUNK_BYTES = 2**20
# One code page for each script: an English text has too few accents to tell the Latin ones apart.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp1253", "cp1256", "gb18030", "cp932", "cp949"),
)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_lines: int
    ends_with_newline: bool

    def lines(self) -> Iterator[str]:
        number = 0
        with io.TextIOWrapper(open_bytes(self.path), self.encoding, newline="") as stream:
            try:
                for number, line in enumerate(stream, 1):  # noqa: B007
                    yield line.lstrip("\ufeff")  # Joined exports have a mark at each seam.
            except UnicodeDecodeError as error:
                number += error.object[: error.start].count(b"\n") + 1
                raise ScreensimError(
                    f"a byte on line {number} is not {self.encoding.upper()}. Mend that line,"
                    " unless the file is binary, was cut short, or needs read.encoding."
                ) from None

    def head(self) -> list[str]:
        return [line[:100_000] for line in islice(self.lines(), limits.HEADER_ROWS)]


def survey(path: Path, encoding: str | None) -> TextFile:
    size = n_lines = unbroken = 0
    sample = last = b""
    with open_bytes(path) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            if not size and chunk.startswith(codecs.BOM_UTF8):
                encoding = encoding or "utf-8"  # The file names its own.
            size, last = size + len(chunk), chunk
            breaks = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += breaks
            unbroken = 0 if breaks else unbroken + len(chunk)
            limits.check_size(size)
            limits.check_lines(n_lines, unbroken)
            if not sample or (sample.isascii() and not chunk.isascii()):
                sample = chunk  # Plain ASCII tells no encoding from another.
    if not size:
        raise ScreensimError("the file is empty.")
    if last.endswith(bytes(16)):
        raise ScreensimError("it ends in zero bytes: it is binary, or was not copied whole.")
    ends_with_newline = last.rstrip(b"\0").endswith((b"\n", b"\r"))
    return TextFile(path, encoding or _encoding_of(sample), n_lines, ends_with_newline)


def _encoding_of(sample: bytes) -> str:
    if b"\0" not in sample:  # As UTF-16 has.
        with suppress(UnicodeDecodeError):
            is_last = len(sample) < CHUNK_BYTES  # Any other chunk may end inside a letter.
            codecs.utf_8_decode(sample, None, is_last)
            return "utf-8"
    import chardet  # It is slow to import.

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=ENCODINGS)
    return found["encoding"] or "utf-8"


def open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as stream:
        is_gzip = stream.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if is_gzip else path.open("rb")
