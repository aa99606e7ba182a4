"""Where a study's results are kept: small files that are written once and never changed.

A file is named after its own checksum. So damage always shows, two writers cannot clash, and
merging studies is copying files.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from screensim.errors import ScreensimError
from screensim.simulator.files import atomic_path
from screensim.simulator.study.store.migration import from_format_1
from screensim.simulator.study.store.parts import PLANS, Part, PlanHeader, ReviewRecord, plans_in

FORMAT = 2
PART_FILE = re.compile(r"[a-z]+(-[0-9a-f]*)?-[0-9a-f]{20}\.parquet")  # Any other file is a user's.


class StoreError(ScreensimError):
    """The study's folder cannot be used, so no job can go on."""


class Store:
    """A study that lives in memory only."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = list(parts)
        self.damaged: list[Path] = []

    def add(self, part: Part) -> None:
        self.parts.append(part)

    def read(self, folder: str = "", owner: str = "", kind: str = "") -> list[Part]:
        """The parts that match what is given. Of `owner`, the end is enough."""
        return [
            part
            for part in self.parts
            if folder in ("", part.folder)
            and part.owner.endswith(owner)
            and kind in ("", part.kind)
        ]

    def plans(self) -> list[PlanHeader]:
        return []

    def reviews(self) -> list[ReviewRecord]:
        """Those that earlier commands left results for."""
        return []


class FolderStore(Store):
    """With `repair`, damaged files are set aside, for work that will replace them."""

    def __init__(self, out: Path, repair: bool = False) -> None:
        super().__init__()
        self.folder, self.repair = out.absolute() / "store", repair

    def add(self, part: Part) -> None:
        fields = {name: getattr(part, name) for name in ("kind", "folder", "owner", "header")}
        metadata = {"screensim": json.dumps({"format": FORMAT} | fields)}
        buffer, table = pa.BufferOutputStream(), part.table.replace_schema_metadata(metadata)
        pq.write_table(table, buffer, compression="zstd", write_statistics=False)
        data = buffer.getvalue()
        path = self.folder / part.folder / f"{part.kind}-{part.owner}-{_checksum(data)}.parquet"
        try:
            with atomic_path(path) as scratch:
                scratch.write_bytes(data)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self.folder.parent}: {error.strerror}. What was finished is "
                "kept, and the same command with the same out goes on from there."
            ) from error

    def read(self, folder: str = "", owner: str = "", kind: str = "") -> list[Part]:
        return self._read_all(self._files(f"{folder or '*'}/{kind}*{owner}-*"))

    def plans(self) -> list[PlanHeader]:
        return plans_in(self.read(kind="request") + self.read(PLANS))  # Formats 1 and 2.

    def reviews(self) -> list[ReviewRecord]:
        paths = self._files("*/replays-*") + self._files("*/folds-*")
        one_each = {path.parent: path for path in paths}.values()
        return [part.header["review"] for part in self._read_all(one_each)]

    def _files(self, pattern: str) -> list[Path]:
        return sorted(path for path in self.folder.glob(pattern) if PART_FILE.fullmatch(path.name))

    def _read_all(self, paths: Iterable[Path]) -> list[Part]:
        return [part for part in map(self._read, paths) if part]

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
        fields = json.loads(table.schema.metadata[b"screensim"])
        if (version := fields.pop("format")) > FORMAT:
            raise StoreError(
                f"{self.folder.parent} has results in format {version}, and this "
                f"screensim reads up to format {FORMAT}. Upgrade screensim."
            )
        if version == 1:
            return from_format_1(fields["kind"], fields["about"], table)
        return Part(**fields, table=table)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
