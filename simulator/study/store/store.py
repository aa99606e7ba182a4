"""Where a study's results are kept: small files that are written once and never changed.

A file is named after its own checksum. So damage always shows, two writers cannot clash, and
merging studies is copying files.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from screensim.errors import ScreensimError
from screensim.simulator.files import atomic_path
from screensim.simulator.study.store.migration import from_format_1
from screensim.simulator.study.store.parts import (
    PLANS,
    Part,
    PlanHeader,
    ReviewRecord,
    pack,
    plans_in,
    unpack,
)

FORMAT = 2
# Any other file is a user's.
PART_FILE = re.compile(r"([a-z]+)(?:-([0-9a-f]*))?-([0-9a-f]{20})\.(?:arrows\.zst|parquet)")
type Owners = str | tuple[str, ...]


class StoreError(ScreensimError):
    """The study's folder cannot be used, so no job can go on."""


class Store:
    """A study that lives in memory only."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = list(parts)
        self.damaged: list[Path] = []

    def add(self, part: Part) -> Part:
        """Gives the part as it is kept."""
        self.parts.append(part)
        return part

    def read(self, folder: str = "", owner: Owners = "", kind: str = "") -> list[Part]:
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

    def sound_files(self, folder: str) -> list[str]:
        """The names of a folder's files that are undamaged."""
        return []


class FolderStore(Store):
    """With `repair`, damaged files are set aside, for work that will replace them."""

    def __init__(self, out: Path, repair: bool = False) -> None:
        super().__init__()
        self.out, self.folder, self.repair = out, out.absolute() / "store", repair
        self._known: dict[tuple[str, str], Part] = {}  # By folder and name, as files never change.

    def __reduce__(self) -> tuple[Any, ...]:
        return FolderStore, (self.folder.parent, self.repair)

    def for_reading(self) -> FolderStore:
        """One that changes nothing, and need not read again what this one has."""
        store = FolderStore(self.out)
        store._known = self._known
        return store

    def add(self, part: Part) -> Part:
        fields = {name: getattr(part, name) for name in ("kind", "folder", "owner", "header")}
        metadata = {"screensim": json.dumps({"format": FORMAT} | fields)}
        table = part.table.replace_schema_metadata(metadata)
        if part.kind == "plan":  # Where earlier releases look, so that they ask to be upgraded.
            pq.write_table(table, buffer := pa.BufferOutputStream())
            data, ending = buffer.getvalue().to_pybytes(), "parquet"
        else:  # For one row of fifty columns, Parquet takes twenty times as long.
            data, ending = pack(table), "arrows.zst"
        name = f"{part.kind}-{part.owner}-{_checksum(data)}.{ending}"
        try:
            with atomic_path(self.folder / part.folder / name) as scratch:
                scratch.write_bytes(data)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self.folder.parent}: {error.strerror}. What was finished is "
                "kept, and the same command with the same out goes on from there."
            ) from error
        return self._known.setdefault((part.folder, name), part.lightened(data))

    def read(self, folder: str = "", owner: Owners = "", kind: str = "") -> list[Part]:
        return [part for file in self._files(folder, owner, kind) if (part := self._read(*file))]

    def plans(self) -> list[PlanHeader]:
        return plans_in(self.read("requests", kind="request") + self.read(PLANS))

    def reviews(self) -> list[ReviewRecord]:
        one_each = dict(self._files(kind="replays") + self._files(kind="folds"))
        return [part.header["review"] for file in one_each.items() if (part := self._read(*file))]

    def sound_files(self, folder: str) -> list[str]:
        return [name for _, name in self._files(folder) if self._read(folder, name)]

    def _files(self, folder: str = "", owner: Owners = "", kind: str = "") -> list[tuple[str, str]]:
        return [
            (inner, name)
            for inner in ([folder] if folder else _names(self.folder))
            for name in _names(f"{self.folder}/{inner}")
            if name.startswith(kind)
            and (found := PART_FILE.fullmatch(name))
            and kind in ("", found[1])
            and (found[2] or "").endswith(owner)
        ]

    def _read(self, folder: str, name: str) -> Part | None:
        if (folder, name) in self._known:
            return self._known[folder, name]
        path = self.folder / folder / name
        try:
            data = path.read_bytes()
            if f"-{_checksum(data)}." not in name:
                if self.repair:
                    path.replace(path.with_suffix(".damaged"))
                self.damaged.append(path)
                return None
        except FileNotFoundError:  # Another command has just set it aside.
            return None
        if is_parquet := name.endswith("parquet"):
            table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        else:
            table = unpack(data)
        fields = json.loads(table.schema.metadata[b"screensim"])
        if (version := fields.pop("format")) > FORMAT:
            raise StoreError(
                f"{self.folder.parent} has results in format {version}, and this "
                f"screensim reads up to format {FORMAT}. Upgrade screensim."
            )
        if version == 1:
            part = from_format_1(fields["kind"], fields["about"], table)
        else:
            part = Part(**fields, table=table)
        self._known[folder, name] = part = part if is_parquet else part.lightened(data)
        return part


def _names(folder: str | Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 (paths take longer to make than to list)
    except OSError:
        return []


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
