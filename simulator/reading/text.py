"""A text file, gzipped or not, measured against the limits before any of it is kept."""

import codecs
import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits

CHUNK_BYTES = 2**20
# Given more to choose from, the library takes many an English text in cp1252 for something else.
LEGACY_ENCODINGS = ["utf_16", "cp1252"]


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_lines: int
    ends_with_newline: bool

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(_open_bytes(self.path), self.encoding, newline="") as stream:
            for line in stream:
                yield line.lstrip("\ufeff")  # Exports that were joined have a mark at each seam.

    def head(self) -> list[str]:
        return [line[:100_000] for line in islice(self.lines(), limits.HEADER_ROWS)]


def survey(path: Path, encoding: str | None) -> TextFile:
    size = n_lines = unbroken = 0
    last = b""
    utf8 = codecs.getincrementaldecoder("utf-8")()
    with _open_bytes(path) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            size, last = size + len(chunk), chunk
            breaks = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += breaks
            unbroken = 0 if breaks else unbroken + len(chunk)
            limits.check_size(size)
            limits.check_lines(n_lines, unbroken)
            try:
                if not encoding:
                    utf8.decode(chunk)
            except UnicodeDecodeError:
                encoding = _legacy_encoding(chunk)
    if not size:
        raise ScreensimError("the file is empty.")
    if last.endswith(bytes(16)):
        raise ScreensimError("it ends in zero bytes: it is binary, or was not copied whole.")
    ends_with_newline = last.rstrip(b"\0").endswith((b"\n", b"\r"))
    return TextFile(path, encoding or "utf-8", n_lines, ends_with_newline)


def _open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as stream:
        is_gzip = stream.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if is_gzip else path.open("rb")


def _legacy_encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    if match := from_bytes(sample, cp_isolation=LEGACY_ENCODINGS, threshold=0.5).best():
        return match.encoding
    raise ScreensimError(
        "it is binary, or text in an unusual encoding (name that in read.encoding, as cp1251)."
    )
