"""Where a study's results are kept: small files that are written once and never changed.

A file is named after its own checksum. So damage always shows, two writers cannot clash, and
merging studies is copying files.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from screensim.errors import ScreensimError
from screensim.simulator.files import atomic_path

FORMAT = 1


class StoreError(ScreensimError):
    """The study's folder cannot be used, so no job can go on."""


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of one kind, with all that is needed to tell what they are."""

    kind: str  # replays, stops, stragglers, folds; or, with no rows, request and outcome.
    name: str  # The review's, or "" for a request.
    about: dict[str, Any]
    table: pa.Table = field(default_factory=lambda: pa.table({}))


class Store:
    """A study that lives in memory only."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = list(parts)
        self.damaged: list[Path] = []

    def add(self, part: Part) -> None:
        self.parts.append(part)

    def read(self, name: str | None = None) -> list[Part]:
        """The parts of the reviews that are called `name`, or all parts."""
        return [part for part in self.parts if name in (None, part.name)]

    def lock(self) -> AbstractContextManager[Any]:
        return nullcontext()


class FolderStore(Store):
    """With `repair`, damaged files are set aside, for work that will replace them."""

    def __init__(self, out: Path, repair: bool = False) -> None:
        super().__init__()
        self.folder, self.repair = out.absolute() / "store", repair

    def add(self, part: Part) -> None:
        header = {"format": FORMAT, "kind": part.kind, "name": part.name, "about": part.about}
        buffer = pa.BufferOutputStream()
        table = part.table.replace_schema_metadata({"screensim": json.dumps(header)})
        pq.write_table(table, buffer, compression="zstd", write_statistics=False)
        data = buffer.getvalue()
        path = self._subfolder(part.name) / f"{part.kind}-{_checksum(data)}.parquet"
        try:
            with atomic_path(path) as scratch:
                scratch.write_bytes(data)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self.folder.parent}: {error.strerror}. What was finished is "
                "kept, and the same command with the same out goes on from there."
            ) from error

    def read(self, name: str | None = None) -> list[Part]:
        folders = self.folder.glob("*") if name is None else [self._subfolder(name)]
        paths = sorted(path for folder in folders for path in folder.glob("[!.]*.parquet"))
        return [part for part in map(self._read, paths) if part]

    def lock(self) -> AbstractContextManager[Any]:
        return FileLock(self.folder / "lock")

    def _subfolder(self, name: str) -> Path:
        if not name:
            return self.folder / "requests"
        plain = re.sub(r"[^A-Za-z0-9]+", "_", name)[:40]
        return self.folder / f"{plain}-{_checksum(name.encode(errors='replace'))[:8]}"

    def _read(self, path: Path) -> Part | None:
        try:
            data = path.read_bytes()
            if not path.stem.endswith(_checksum(data)):
                if self.repair:
                    path.replace(path.with_suffix(".damaged"))
                self.damaged.append(path)
                return None
        except FileNotFoundError:  # Another command has just set it aside.
            return None
        table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        header = json.loads(table.schema.metadata[b"screensim"])
        if header["format"] > FORMAT:
            raise StoreError(
                f"{self.folder.parent} has results in format {header['format']}, and this "
                f"screensim reads up to format {FORMAT}. Upgrade screensim."
            )
        return Part(header["kind"], header["name"], header["about"], table)


def _checksum(data: Any) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
