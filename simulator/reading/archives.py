"""Zip archives, read within the limits and never to a path that they name."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from screensim.errors import ScreensimError
from screensim.simulator.reading import limits

SCRATCH = "screensim-archive-"


@dataclass
class Archive:
    file: zipfile.ZipFile
    scratch: Path
    n_bytes: int = 0  # Copied out so far.

    @property
    def names(self) -> list[str]:
        return self.file.namelist()

    @property
    def is_workbook(self) -> bool:
        return any(name == "content.xml" or name.startswith("xl/") for name in self.names)

    def named(self, file_name: str) -> list[str]:
        """The members of this name, in whichever folder."""
        return [name for name in self.names if PurePosixPath(name).name == file_name]

    def copy(self, name: str) -> Path:
        """A temporary copy of a member. zipfile gives no more bytes than the member declares."""
        member = self.file.getinfo(name)
        if member.flag_bits & 1:
            raise ScreensimError("the zip archive is under a password. Unpack it.")
        self.n_bytes += member.file_size
        limits.check_size(self.n_bytes)
        path = self.scratch / str(self.names.index(name))
        with self.file.open(member) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        return path


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with zipfile.ZipFile(path) as file, TemporaryDirectory(prefix=SCRATCH) as scratch:
        archive = Archive(file, Path(scratch))
        if path.parent.name.startswith(SCRATCH) and not archive.is_workbook:
            raise ScreensimError("it is an archive within an archive. Unpack it.")
        yield archive
